#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_SELECT_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_SELECT_H_

#include "ops/tensor.h"

namespace weebill::ops::reference {

// All three broadcast to the output.
void Select(const Tensor& condition, const Tensor& if_true,
            const Tensor& if_false, const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_SELECT_H_
