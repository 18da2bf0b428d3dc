#ifndef WEEBILL_FORMATS_TOSA_LOWERINGS_SOFTMAX_H_
#define WEEBILL_FORMATS_TOSA_LOWERINGS_SOFTMAX_H_

#include <optional>

#include "formats/tosa/lowering.h"

namespace weebill::formats::tosa {

// TOSA has no softmax, so converters spell it in six operators. If this MUL is
// the last of them, adds one node for all. The others' nodes are left unused.
std::optional<Term> AddIfSoftmax(const LowerContext& op);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_LOWERINGS_SOFTMAX_H_
