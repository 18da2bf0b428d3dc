#ifndef WEEBILL_OPS_PRODUCT_FLOAT_PRODUCT_KERNEL_H_
#define WEEBILL_OPS_PRODUCT_FLOAT_PRODUCT_KERNEL_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "ops/elementwise/prepared_epilogue.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/operator.h"
#include "ops/product/float/weights.h"
#include "ops/product/tiling.h"
#include "ops/reference/product/shapes.h"

namespace weebill::ops {

// What the tuned float products share. It packs the weights, walks each
// thread's part of the output in pieces that fit in the cache, and runs the
// epilogue on each. A subclass plans, and computes one piece.
class FloatProductKernel : public Kernel {
 public:
  struct Parts {
    static absl::StatusOr<Parts> Make(
        const PrepareContext& in, const Epilogue& epilogue,
        absl::StatusOr<FloatWeights> weights,
        MicrokernelStages able = MicrokernelStages::kFloatGemm);

    FloatWeights weights;
    PreparedEpilogue epilogue;
    const FloatGemmKernel* gemm;
  };

  explicit FloatProductKernel(Parts parts) : parts_(std::move(parts)) {}

  std::string_view name() const override { return parts_.gemm->name; }
  absl::Status Run(const RunContext& in, TileRange tiles) const final;
  Aliasing aliasing() const final;
  bool ReadsInput(int input) const final {
    return parts_.weights.ReadsInput(input);
  }

 protected:
  // The base of each subclass's geometry.
  struct Pieces {
    FloatWeightLayout layout;
    ProductTiles tiles;
    int64_t most_rows = 0;
  };

  virtual void Compute(const RunContext& in, const OutputTile& piece) const = 0;
  // A subclass whose rows are not pixels must find those of the piece.
  virtual void ApplyEpilogue(const RunContext& in,
                             const OutputTile& piece) const {
    epilogue().Apply(in, piece);
  }

  // Fills in `pieces`, whose layout is set, for matrix products with this many
  // rows in all. `groups` of the layout's matrices lie side by side.
  void SplitGemm(Pieces& pieces, int64_t rows, int64_t depth, int64_t groups,
                 int threads) const;
  Steps StepsOf(const Pieces& pieces, size_t scratch_per_thread) const {
    return parts_.weights.PlanBefore(pieces.tiles.step(scratch_per_thread),
                                     pieces.layout);
  }

  // Which weights make a part of the output.
  struct WeightsCorner {
    int64_t matrix;
    int64_t channel;
    int64_t index = 0;  // Along the depth.
  };
  // Completes `gemm`, which describes the input, and runs it. The output's rows
  // are `row_step` apart.
  void Multiply(const RunContext& in, FloatGemm& gemm, const OutputTile& part,
                const WeightsCorner& corner, int64_t row_step = 1) const;
  // The same for each group of a convolution that has channels in `part`.
  void MultiplyGroups(const RunContext& in, FloatGemm& gemm,
                      const OutputTile& part, int64_t index = 0,
                      int64_t row_step = 1) const;

  const FloatGemmKernel& gemm_kernel() const { return *parts_.gemm; }
  const FloatWeights& weights() const { return parts_.weights; }
  const PreparedEpilogue& epilogue() const { return parts_.epilogue; }

 private:
  Parts parts_;
};

// The layout of a convolution's weights, one matrix for each group.
FloatWeightLayout ConvWeightLayout(const PrepareContext& in, int64_t groups,
                                   int64_t run_length);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_FLOAT_PRODUCT_KERNEL_H_
