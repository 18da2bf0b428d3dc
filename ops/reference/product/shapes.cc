#include "ops/reference/product/shapes.h"

#include <algorithm>

namespace weebill::ops {
namespace {

// Counts from the last axis. Missing axes have an extent of 1.
int64_t ExtentFromEnd(Extents shape, size_t index) {
  return index < shape.size() ? shape[shape.size() - 1 - index] : 1;
}

}  // namespace

MatMulShape MatMulShape::Of(Extents a, Extents b, bool transpose_a,
                            bool transpose_b) {
  MatMulShape shape = {.rows = ExtentFromEnd(a, transpose_a ? 0 : 1),
                       .depth = ExtentFromEnd(a, transpose_a ? 1 : 0),
                       .columns = ExtentFromEnd(b, transpose_b ? 1 : 0),
                       .transpose_a = transpose_a,
                       .transpose_b = transpose_b};
  for (size_t i = 2; i < std::max(a.size(), b.size()); ++i) {
    const int64_t a_extent = ExtentFromEnd(a, i);
    const int64_t b_extent = ExtentFromEnd(b, i);
    const int64_t extent = a_extent == 1 ? b_extent : a_extent;
    if (extent == 1) continue;
    shape.batch_axes[shape.batch_rank++] = {
        extent, a_extent == 1 ? 0 : shape.a_matrices,
        b_extent == 1 ? 0 : shape.b_matrices};
    shape.matrices *= extent;
    shape.a_matrices *= a_extent;
    shape.b_matrices *= b_extent;
  }
  return shape;
}

MatMulShape::Operands MatMulShape::OperandsOf(int64_t matrix) const {
  Operands operands = {0, 0};
  for (int i = 0; i < batch_rank; ++i) {
    const BatchAxis& axis = batch_axes[i];
    const int64_t index = matrix % axis.extent;
    operands.a += index * axis.a_stride;
    operands.b += index * axis.b_stride;
    matrix /= axis.extent;
  }
  return operands;
}

}  // namespace weebill::ops
