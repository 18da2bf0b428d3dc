#ifndef WEEBILL_FORMATS_TOSA_CHECKS_CHECK_H_
#define WEEBILL_FORMATS_TOSA_CHECKS_CHECK_H_

#include "formats/tosa/block.h"
#include "formats/tosa/checks/needs.h"

namespace weebill::formats::tosa {

// Checks an operator against its signature, the specification's error
// conditions and level 8K, apart from the blocks that it calls.
absl::StatusOr<Needs> CheckOperator(const Operator& op);

// Checks that a control flow operator and its blocks agree. The blocks need
// not have been checked.
absl::Status CheckCallees(const Operator& op);

// Checks a tensor that no signature describes, such as a block's input.
absl::StatusOr<Needs> CheckTensor(const Tensor& tensor);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_CHECKS_CHECK_H_
