#ifndef WEEBILL_OPS_PRODUCT_FLOAT_PREPARE_H_
#define WEEBILL_OPS_PRODUCT_FLOAT_PREPARE_H_

// The tuned kernels for float operands.

#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/transpose_conv.h"

namespace weebill::ops {

// `PrepareFloatConv` turns to this where each filter reads one channel.
KernelOr PrepareFloatDepthwise(const Conv& conv, const PrepareContext& in);
KernelOr PrepareFloatConv(const Conv& conv, const PrepareContext& in);
KernelOr PrepareFloatMatMul(const MatMul& product, const PrepareContext& in);
KernelOr PrepareFloatTransposeConv(const TransposeConv& conv,
                                   const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_FLOAT_PREPARE_H_
