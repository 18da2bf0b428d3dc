#ifndef WEEBILL_OPS_REFERENCE_QUANTIZED_QUANTIZED_PRODUCT_H_
#define WEEBILL_OPS_REFERENCE_QUANTIZED_QUANTIZED_PRODUCT_H_

#include <cstdint>

#include "ops/reference/product/shapes.h"
#include "ops/reference/watch.h"
#include "ops/tensor.h"

namespace weebill::schema {
struct RescaleT;
}  // namespace weebill::schema

namespace weebill::ops::reference {

// An integer product's tensors. Those with a default may be null.
struct QuantizedOperands {
  const Tensor* input;
  const Tensor* weights;
  // With the encoding of the product's own result, before any epilogue.
  Tensor output;
  const Tensor* bias = nullptr;
  // In place of the input's own: one for each image or row, or one for all.
  const Tensor* input_scales = nullptr;
  const Tensor* input_zero_points = nullptr;
  // If set, the output holds the int8 that this makes of the int32 result.
  const schema::RescaleT* rescale = nullptr;
  const Stopper* stopper = nullptr;
};

// What takes a sum of products to steps of the output. It is always finite.
float RequantizationScale(float input, float weights, float output);

// Zero points come off both operands, and an integer bias joins the sum, which
// for an int8 input wraps around at 32 bits. The result is that sum (int32 or
// int64), its real value plus any float bias (float32), or else
// `lrintf(float(sum) * RequantizationScale(...)) + zero point`, saturated.
void QuantizedConv(const ConvShape& shape, bool transposed,
                   const QuantizedOperands& operands);
void QuantizedMatMul(const MatMulShape& shape,
                     const QuantizedOperands& operands);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_QUANTIZED_QUANTIZED_PRODUCT_H_
