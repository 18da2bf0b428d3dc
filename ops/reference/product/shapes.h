#ifndef WEEBILL_OPS_REFERENCE_PRODUCT_SHAPES_H_
#define WEEBILL_OPS_REFERENCE_PRODUCT_SHAPES_H_

#include <array>
#include <cstdint>

#include "ops/tensor.h"

namespace weebill::ops {

// How a filter slides along one axis, once shapes are bound.
struct ConvAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;  // Before the first pixel.

  int64_t reach() const { return (taps - 1) * dilation + 1; }
  // Where a tap of the window at `position` falls, perhaps in the padding.
  int64_t At(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - pad;
  }
};

// The sizes of a convolution, or of a transposed one.
struct ConvShape {
  int64_t batch = 1;
  ConvAxis height;
  ConvAxis width;
  int64_t input_channels = 1;
  int64_t output_channels = 1;
  int64_t groups = 1;

  int64_t group_inputs() const { return input_channels / groups; }
  int64_t group_outputs() const { return output_channels / groups; }
  int64_t taps() const { return height.taps * width.taps; }
  // The weights of one output channel.
  int64_t depth() const { return taps() * group_inputs(); }
  int64_t output_pixels() const { return batch * height.output * width.output; }
};

// The sizes of a batch of matrix products.
struct MatMulShape {
  static MatMulShape Of(Extents a, Extents b, bool transpose_a,
                        bool transpose_b);

  // The indices of the two matrices that make one of the result's.
  struct Operands {
    int64_t a;
    int64_t b;
  };
  Operands OperandsOf(int64_t matrix) const;

  // Steps between elements, with the transposes taken into account.
  int64_t a_row_stride() const { return transpose_a ? 1 : depth; }
  int64_t a_depth_stride() const { return transpose_a ? rows : 1; }
  int64_t b_depth_stride() const { return transpose_b ? 1 : columns; }
  int64_t b_column_stride() const { return transpose_b ? depth : 1; }

  int64_t rows = 1;
  int64_t depth = 1;
  int64_t columns = 1;
  bool transpose_a = false;
  bool transpose_b = false;

  int64_t matrices = 1;  // In the result.
  int64_t a_matrices = 1;
  int64_t b_matrices = 1;

  // The leading axes, innermost first. Strides count matrices, and are 0 where
  // an operand repeats.
  struct BatchAxis {
    int64_t extent;
    int64_t a_stride;
    int64_t b_stride;
  };
  int batch_rank = 0;
  std::array<BatchAxis, kMaxRank - 2> batch_axes = {};
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REFERENCE_PRODUCT_SHAPES_H_
