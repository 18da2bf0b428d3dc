#ifndef WEEBILL_OPS_PRODUCT_HALF_HALF_PRODUCT_H_
#define WEEBILL_OPS_PRODUCT_HALF_HALF_PRODUCT_H_

// Float products on fp16 multiply-adds. Their tensors stay float32.

#include "ops/product/conv.h"
#include "ops/product/matmul.h"

namespace weebill::ops {

// Whether the node has a `half_gemm`, would gain by it, and has constant
// weights within fp16's range.
bool SuitsHalf(const Conv& conv, const PrepareContext& in);
bool SuitsHalf(const MatMul& product, const PrepareContext& in);

KernelOr PrepareHalf(const Conv& conv, const PrepareContext& in);
KernelOr PrepareHalf(const MatMul& product, const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_HALF_HALF_PRODUCT_H_
