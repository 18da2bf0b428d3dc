#ifndef WEEBILL_OPS_REFERENCE_TRANSFORMER_LAYER_NORM_H_
#define WEEBILL_OPS_REFERENCE_TRANSFORMER_LAYER_NORM_H_

#include <cstdint>

#include "schema/ops/transformer_generated.h"

namespace weebill::ops::reference {

// One row. The residual, the scale and the bias may be null.
void LayerNorm(const schema::LayerNormT& attrs, int64_t count,
               const float* input, const float* residual, const float* scale,
               const float* bias, float* output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_TRANSFORMER_LAYER_NORM_H_
