#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_QUANTIZED_PRODUCT_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_QUANTIZED_PRODUCT_H_

// The integer side of Conv, TransposeConv and MatMul.
//
//   input    int8 or int16, with one scale
//   weights  int4, int8 or int16, with one scale or one for each output
//   channel;
//            for a float result, a matrix may have one for each block of a row
//   bias     int32 in steps of the input's scale times the weights'; int64 too
//            for an int16 input; float32 too for a float result
//   result   int8 or int16 with one scale, the int32 sums, or float32; the
//            int64 sums too for an int16 input
//
// An epilogue may begin with a `Rescale`, which makes int8 of the int32 sums of
// int8 operands.
//
// For a float or int32 result, two more inputs may give the scales and zero
// points of a plain int8 input, as `DynamicQuantize` makes them: one for each
// image of a convolution, one for each row of a matrix, or a scalar.

#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/transpose_conv.h"

namespace weebill::ops {

inline constexpr int kProductInputScales = 3;
inline constexpr int kProductInputZeroPoints = 4;

// Output channels lie along `channel_axis` of the weights. `scaled_axes`
// leading axes of the input may have scales of their own.
absl::Status CheckQuantizedOperands(InferContext& in, int channel_axis,
                                    int scaled_axes);

KernelOr PrepareQuantized(const Conv& op, const PrepareContext& in);
KernelOr PrepareQuantized(const TransposeConv& op, const PrepareContext& in);
KernelOr PrepareQuantized(const MatMul& op, const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_QUANTIZED_PRODUCT_H_
