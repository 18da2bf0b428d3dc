#ifndef WEEBILL_OPS_PRODUCT_FLOAT_PREPARE_H_
#define WEEBILL_OPS_PRODUCT_FLOAT_PREPARE_H_

// The tuned kernels for float operands.

#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/transpose_conv.h"

namespace weebill::ops {

KernelOr PrepareFloatConv(const Conv& conv, const PrepareContext& in);
KernelOr PrepareFloatMatMul(const MatMul& product, const PrepareContext& in);
KernelOr PrepareFloatTransposeConv(const TransposeConv& conv,
                                   const PrepareContext& in);

// The special cases that `PrepareFloatConv` turns to.
KernelOr PrepareFloatDepthwise(const Conv& conv, const PrepareContext& in);
bool SuitsWinograd(const Conv& conv, const PrepareContext& in);
KernelOr PrepareFloatWinograd(const Conv& conv, const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_FLOAT_PREPARE_H_
