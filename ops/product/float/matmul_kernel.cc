#include <algorithm>

#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/float/product_kernel.h"
#include "ops/product/operands.h"

namespace weebill::ops {
namespace {

FloatWeightLayout LayoutOf(Extents b, bool transposed) {
  const int64_t channels = b[b.size() - (transposed ? 2 : 1)];
  const int64_t depth = b[b.size() - (transposed ? 1 : 2)];
  return {.form = FloatWeightLayout::GemmForm(channels, depth),
          .matrices = ElementCount(b.first(b.size() - 2)),
          .channels = channels,
          .depth = depth,
          .channels_first = transposed};
}

// Its rows are those of all the result's matrices, one after the other.
class FloatMatMulKernel final : public FloatProductKernel {
 public:
  FloatMatMulKernel(Parts parts, const schema::MatMulT& attrs)
      : FloatProductKernel(std::move(parts)), attrs_(attrs) {}

  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<Geometry>();
    MatMulShape& shape = geometry.shape = BindShape(attrs_, in);
    const int64_t rows = shape.matrices * shape.rows;
    if (shape.b_matrices == 1 && !shape.transpose_a) {
      shape.rows = rows;  // The whole batch is one tall matrix.
      shape.batch_rank = 0;
    }
    geometry.layout =
        LayoutOf(in.input(kProductWeights).shape, shape.transpose_b);
    SplitGemm(geometry, rows, shape.depth, /*groups=*/1, in.threads);
    const int64_t copied_rows =
        shape.transpose_a ? std::min(geometry.most_rows, shape.rows) : 0;
    return StepsOf(geometry, copied_rows * shape.depth * sizeof(float));
  }

 private:
  struct Geometry : Pieces {
    MatMulShape shape;
  };

  void Compute(const RunContext& in, const OutputTile& piece) const override {
    const MatMulShape& shape = in.geometry<Geometry>().shape;
    ForEachBlock(piece.first_row, piece.rows, shape.rows,
                 [&](int64_t matrix, int64_t first, int64_t count) {
                   const MatMulShape::Operands operands =
                       shape.OperandsOf(matrix);
                   FloatGemm gemm = {
                       .runs = 1,
                       .run_length = shape.depth,
                       .input = RowsOf(in, shape, operands.a, first, count),
                       .input_stride = shape.depth};
                   OutputTile part = piece;
                   part.first_row = matrix * shape.rows + first;
                   part.rows = count;
                   Multiply(in, gemm, part, {operands.b, part.first_channel});
                 });
  }

  // Some rows of a left operand, copied to the scratch if it is transposed.
  static const float* RowsOf(const RunContext& in, const MatMulShape& shape,
                             int64_t matrix, int64_t first, int64_t count) {
    if (shape.depth == 0) return nullptr;
    const float* rows = in.input(kProductInput).as<float>() +
                        matrix * shape.rows * shape.depth +
                        first * shape.a_row_stride();
    if (!shape.transpose_a) return rows;
    auto* copy = static_cast<float*>(in.scratch);
    CopyFloatMatrix({rows, count, shape.depth, 1, shape.rows}, copy,
                    shape.depth);
    return copy;
  }

  schema::MatMulT attrs_;
};

}  // namespace

KernelOr PrepareFloatMatMul(const MatMul& product, const PrepareContext& in) {
  FloatWeightLayout layout;
  if (const auto shape = graph::StaticValues(in.shape(kProductWeights))) {
    layout = LayoutOf(*shape, product.attrs.transpose_b);
  }
  WEEBILL_ASSIGN_OR_RETURN(
      auto parts, FloatProductKernel::Parts::Make(
                      in, product.epilogue, FloatWeights::Make(in, layout)));
  return std::make_unique<FloatMatMulKernel>(std::move(parts), product.attrs);
}

}  // namespace weebill::ops
