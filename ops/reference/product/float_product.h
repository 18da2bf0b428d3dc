#ifndef WEEBILL_OPS_REFERENCE_PRODUCT_FLOAT_PRODUCT_H_
#define WEEBILL_OPS_REFERENCE_PRODUCT_FLOAT_PRODUCT_H_

#include "ops/reference/product/shapes.h"
#include "ops/reference/watch.h"

namespace weebill::ops::reference {

// Row-major tensors, as the operators describe them.
struct FloatOperands {
  const float* input;
  const float* weights;
  const float* bias;  // May be null.
  float* output;
  const Stopper* stopper = nullptr;
};

// These sum in double precision, and round once.
void FloatConv(const ConvShape& shape, bool transposed,
               const FloatOperands& operands);
void FloatMatMul(const MatMulShape& shape, const FloatOperands& operands);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_PRODUCT_FLOAT_PRODUCT_H_
