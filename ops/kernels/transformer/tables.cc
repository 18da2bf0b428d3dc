#include "ops/kernels/simd_table.h"
#include "ops/kernels/transformer/attention.h"
#include "ops/kernels/transformer/layer_norm.h"

namespace weebill::ops {

WEEBILL_DEFINE_SIMD_TABLE(AttentionKernels, AttentionKernelTable,
                          kAttentionKernels)
WEEBILL_DEFINE_SIMD_TABLE(LayerNormKernels, LayerNormKernelTable,
                          kLayerNormKernels)

}  // namespace weebill::ops
