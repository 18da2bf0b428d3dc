#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_OUTPUT_STAGE_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_OUTPUT_STAGE_H_

// What becomes of the sums of a tuned integer product.

#include <cstddef>
#include <cstdint>

#include "ops/elementwise/prepared_epilogue.h"
#include "ops/kernels/int8/dynamic_range.h"
#include "ops/kernels/int8/output.h"
#include "ops/operator.h"

namespace weebill::ops {

// A rectangle of sums: a microkernel's share of the output.
struct SumTile {
  int64_t corner;  // The index in the output of its first element.
  int64_t stride;
  int64_t rows;
  int64_t channels;
  // For an input quantized during the run: the image or row that the first of
  // `rows` comes from, and how far each further one moves on, 0 or 1.
  int64_t source = 0;
  int64_t source_step = 0;
};

// Numbers for each channel, from some channel on. Only sums that `Finish` works
// on have `weight_sums` and `bias`. Those scaled in fixed point have the last
// two, and no `scales`.
struct ChannelTables {
  int32_t* offsets;
  float* scales;
  int32_t* weight_sums;
  float* bias;
  int32_t* multipliers;
  int32_t* shifts;
};

class OutputStage {
 public:
  // Whether the tuned kernels can finish the node's sums, of `depth` terms.
  static bool Suits(const PrepareContext& in, const Dim& depth);
  static absl::StatusOr<OutputStage> Make(const Epilogue& epilogue,
                                          const PrepareContext& in);

  int8_t weight_zero_point() const {
    return static_cast<int8_t>(weights_.zero_point());
  }
  bool has_input_scales() const { return has_input_scales_; }
  // What stands for zero in an image or row of the input.
  int8_t InputZeroPoint(const RunContext& in, int64_t source) const;

  // The tables of `channels` channels lie in one block, a multiple of 64 bytes.
  size_t TableBytes(int64_t channels) const;
  ChannelTables Tables(const void* block, int64_t channels,
                       int64_t from = 0) const;
  // Fills the tables of the output channels from `first` on. Their `offsets`
  // must hold the sums of the weights. `bias` is the node's own, or null.
  void Fill(const ChannelTables& tables, int64_t first, int64_t channels,
            const void* bias, int input_shift) const;

  // Where a microkernel puts the tile. `Finish` must follow it.
  Int8Output OutputOf(const RunContext& in, const ChannelTables& tables,
                      const SumTile& tile) const;
  void Finish(const RunContext& in, const ChannelTables& tables,
              const SumTile& tile) const {
    if (is_float()) return ToFloats(in, tables, tile);
    if (has_input_scales_) TakeOffZeroPoints(in, tables, tile);
  }
  // For last, once all of a rectangle is finished.
  const PreparedEpilogue& epilogue() const { return epilogue_; }

 private:
  bool is_float() const { return result_.element == ElementType::kFloat32; }
  // Whether the input's zero point is left for `Finish`.
  bool finishes() const { return is_float() || has_input_scales_; }
  void TakeOffZeroPoints(const RunContext& in, const ChannelTables& tables,
                         const SumTile& tile) const;
  void ToFloats(const RunContext& in, const ChannelTables& tables,
                const SumTile& tile) const;

  Encoding weights_;
  Encoding result_;
  float input_scale_ = 1;
  int32_t input_zero_point_ = 0;
  bool has_input_scales_ = false;
  bool has_float_bias_ = false;
  std::shared_ptr<const Op> rescale_;  // Null, or the `LeadingRescale`.
  Int8Output limits_;  // What all tiles of an int8 result have in common.
  PreparedEpilogue epilogue_;
  const DynamicRangeKernel* loops_ = nullptr;
};

// The elements of the node's constant bias, or null if it has none.
const void* ConstantBias(const NodeView& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_OUTPUT_STAGE_H_
