#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_MATMUL_KERNEL_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_MATMUL_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "ops/product/quantized/packed_weights.h"
#include "ops/product/quantized/tuned_kernels.h"

namespace weebill::ops {

struct MatMulGeometry {
  MatMulShape shape;
  ProductTiles tiles;
  int64_t depth;  // As the microkernel wants it.
  int64_t rows_per_call;
  size_t rows_at;  // In scratch, after the microkernel's own.
};

// What the integer MatMul kernels share: they cut the result into tiles, and
// bring each tile's rows of the left operand to `Multiply`.
class QuantizedMatMulKernel : public PackedKernel<MatMulGeometry> {
 public:
  QuantizedMatMulKernel(const schema::MatMulT& attrs, OutputStage stage)
      : PackedKernel(std::move(stage)), attrs_(attrs) {}

  Steps Plan(const PlanContext& in) const override {
    return PlanProduct(in, NewGeometry(in));
  }
  absl::Status Run(const RunContext& in, TileRange tiles) const override;

 protected:
  // With its `shape` filled in.
  MatMulGeometry& NewGeometry(const PlanContext& in) const;
  Step PlanProduct(const PlanContext& in, MatMulGeometry& geometry) const;

 private:
  virtual int tile_rows() const = 0;
  virtual int64_t PaddedDepth(int64_t depth) const { return GemmDepth(depth); }
  virtual size_t ScratchBytes(int64_t rows, int64_t padded_depth) const = 0;
  // Makes `tile` from the columns of matrix `b` that start at `first`.
  virtual void Multiply(const RunContext& in, InputRows rows, int64_t b,
                        int64_t first, const SumTile& tile) const = 0;

  schema::MatMulT attrs_;
};

// A constant right operand that is one matrix.
WeightMatrix RightOperand(const NodeView& in, bool transposed);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_MATMUL_KERNEL_H_
