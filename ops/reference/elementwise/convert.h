#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_CONVERT_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_CONVERT_H_

#include "ops/tensor.h"

namespace weebill::ops::reference {

// Stores the input's real numbers in the output's encoding. Either may have
// scales for each index of an axis, or for each block.
void Convert(const Tensor& input, const Tensor& output);

// Converts the stored values. Integers wrap into narrower integers; floats
// round towards zero and saturate.
void Cast(const Tensor& input, const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_CONVERT_H_
