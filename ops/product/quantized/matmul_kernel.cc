#include "ops/product/quantized/matmul_kernel.h"

#include <algorithm>

#include "ops/product/bind_shapes.h"

namespace weebill::ops {
namespace {

bool ReadsInPlace(const MatMulGeometry& g) {
  return !g.shape.transpose_a && g.depth == g.shape.depth;
}

// `count` rows of the left operand, from `row` on, counted through its batch.
InputRows LeftRows(const RunContext& in, int64_t row, int64_t count) {
  const auto& g = in.geometry<MatMulGeometry>();
  const MatMulShape& shape = g.shape;
  const int8_t* a = in.input(kProductInput).as<int8_t>();
  if (ReadsInPlace(g)) return {a + row * shape.depth, shape.depth};
  int8_t* copies = static_cast<int8_t*>(in.scratch) + g.rows_at;
  for (int64_t i = 0; i < count; ++i, ++row) {
    int8_t* to = copies + i * g.depth;
    if (!shape.transpose_a) {
      std::copy_n(a + row * shape.depth, shape.depth, to);
      continue;
    }
    const int64_t first =
        row / shape.rows * shape.rows * shape.depth + row % shape.rows;
    for (int64_t k = 0; k < shape.depth; ++k) to[k] = a[first + k * shape.rows];
  }
  return {copies, g.depth};
}

}  // namespace

WeightMatrix RightOperand(const NodeView& in, bool transposed) {
  const int8_t* values = in.constant(kProductWeights)->as<int8_t>().data();
  const Shape& shape = in.shape(kProductWeights);
  const int64_t outer = shape[shape.size() - 2].value();
  const int64_t inner = shape.back().value();
  if (transposed) return {values, outer, inner, inner, 1};
  return {values, inner, outer, 1, inner};
}

MatMulGeometry& QuantizedMatMulKernel::NewGeometry(
    const PlanContext& in) const {
  auto& geometry = in.NewGeometry<MatMulGeometry>();
  geometry.shape = BindShape(attrs_, in);
  return geometry;
}

Step QuantizedMatMulKernel::PlanProduct(const PlanContext& in,
                                        MatMulGeometry& g) const {
  const int64_t all_rows = g.shape.matrices * g.shape.rows;
  g.depth = PaddedDepth(g.shape.depth);
  g.rows_per_call = std::min(RowsPerCall(g.depth), all_rows);
  g.tiles = {GemmWork(tile_rows(), all_rows, g.shape.columns, g.depth),
             in.threads};
  g.rows_at = ScratchBytes(g.rows_per_call, g.depth);
  return g.tiles.step(g.rows_at +
                      (ReadsInPlace(g) ? 0 : g.rows_per_call * g.depth));
}

absl::Status QuantizedMatMulKernel::Run(const RunContext& in,
                                        TileRange tiles) const {
  const auto& g = in.geometry<MatMulGeometry>();
  const MatMulShape& shape = g.shape;
  // With one right operand, the left one's batch is just more rows.
  const bool shares_b = shape.b_matrices == 1;
  const int64_t matrix_rows =
      shares_b ? shape.matrices * shape.rows : shape.rows;
  g.tiles.ForEach(tiles, g.rows_per_call, [&](const OutputTile& tile) {
    ForEachBlock(
        tile.first_row, tile.rows, matrix_rows,
        [&](int64_t matrix, int64_t first, int64_t count) {
          const auto [a, b] =
              shares_b ? MatMulShape::Operands{} : shape.OperandsOf(matrix);
          const int64_t source = a * matrix_rows + first;
          const int64_t corner =
              (matrix * matrix_rows + first) * shape.columns +
              tile.first_channel;
          Multiply(in, LeftRows(in, source, count), b, tile.first_channel,
                   {corner, shape.columns, count, tile.channels, source, 1});
        });
    stage().epilogue().Apply(in, tile);
  });
  return absl::OkStatus();
}

}  // namespace weebill::ops
