#ifndef WEEBILL_OPS_REFERENCE_PRODUCT_LOOPS_H_
#define WEEBILL_OPS_REFERENCE_PRODUCT_LOOPS_H_

// Which elements meet in each product, whatever their type. For each element of
// the result, these loops add up `term(input index, weight index)`, and call
// `store(output index, output channel, sum)`.

#include <cstdint>

#include "ops/reference/product/shapes.h"
#include "ops/reference/watch.h"

namespace weebill::ops::reference {

// The input position that a tap brings to an output position, or -1.
inline int64_t SourceOf(const ConvAxis& axis, bool transposed, int64_t position,
                        int64_t tap) {
  int64_t source = axis.At(position, tap);
  if (transposed) {
    const int64_t spread = position + axis.pad - tap * axis.dilation;
    source = spread % axis.stride == 0 ? spread / axis.stride : -1;
  }
  return source >= 0 && source < axis.input ? source : -1;
}

template <typename Term, typename Store>
void SumConv(const ConvShape& shape, bool transposed, Watch watch, Term term,
             Store store) {
  const ConvAxis& height = shape.height;
  const ConvAxis& width = shape.width;
  const int64_t run = shape.group_inputs();
  for (int64_t pixel = 0; pixel < shape.output_pixels(); ++pixel) {
    const int64_t x = pixel % width.output;
    const int64_t y = pixel / width.output % height.output;
    const int64_t image = pixel / width.output / height.output;
    for (int64_t channel = 0; channel < shape.output_channels; ++channel) {
      if (watch.MustStop(shape.depth())) return;
      const int64_t first_input = channel / shape.group_outputs() * run;
      decltype(term(0, 0)) sum = 0;
      for (int64_t dy = 0; run > 0 && dy < height.taps; ++dy) {
        const int64_t row = SourceOf(height, transposed, y, dy);
        for (int64_t dx = 0; row >= 0 && dx < width.taps; ++dx) {
          const int64_t column = SourceOf(width, transposed, x, dx);
          if (column < 0) continue;
          const int64_t source =
              (image * height.input + row) * width.input + column;
          const int64_t input = source * shape.input_channels + first_input;
          const int64_t weight =
              ((channel * height.taps + dy) * width.taps + dx) * run;
          for (int64_t i = 0; i < run; ++i) sum += term(input + i, weight + i);
        }
      }
      store(pixel * shape.output_channels + channel, channel, sum);
    }
  }
}

template <typename Term, typename Store>
void SumMatMul(const MatMulShape& shape, Watch watch, Term term, Store store) {
  int64_t output = 0;
  for (int64_t matrix = 0; matrix < shape.matrices; ++matrix) {
    const MatMulShape::Operands operands = shape.OperandsOf(matrix);
    for (int64_t row = 0; row < shape.rows; ++row) {
      const int64_t a =
          operands.a * shape.rows * shape.depth + row * shape.a_row_stride();
      for (int64_t column = 0; column < shape.columns; ++column) {
        if (watch.MustStop(shape.depth)) return;
        const int64_t b = operands.b * shape.depth * shape.columns +
                          column * shape.b_column_stride();
        decltype(term(0, 0)) sum = 0;
        for (int64_t i = 0; i < shape.depth; ++i) {
          sum += term(a + i * shape.a_depth_stride(),
                      b + i * shape.b_depth_stride());
        }
        store(output++, column, sum);
      }
    }
  }
}

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_PRODUCT_LOOPS_H_
