#ifndef WEEBILL_OPS_ELEMENTWISE_OPERAND_TYPES_H_
#define WEEBILL_OPS_ELEMENTWISE_OPERAND_TYPES_H_

// Checks that the arithmetic operators share.

#include <string>
#include <string_view>

#include "ops/tensor.h"

namespace weebill::ops {

// Such as "int8 with one scale".
std::string Describe(const Encoding& encoding);

// Refuses int4, which only a file's constants may have.
absl::Status ExpectStorable(const Encoding& result);
// Demands a float, or an integer with one scale. `what` is such as "the input".
absl::Status ExpectReal(const Encoding& encoding, std::string_view what);
absl::Status ExpectSameEncoding(const Encoding& input, const Encoding& result);
// Demands int16 with one scale on both sides, and a result centred on zero.
absl::Status ExpectInterpolable(const Encoding& input, const Encoding& result);
absl::Status ExpectAxis(int axis, int rank);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_OPERAND_TYPES_H_
