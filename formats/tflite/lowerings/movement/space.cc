// Operators that trade an image's height and width for channels or batches.

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "formats/tflite/lowerings/movement/dilated_conv.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"

namespace weebill::formats::tflite {
namespace {

absl::StatusOr<Dim> DivideExactly(ops::GraphBuilder& builder, const Dim& extent,
                                  const Dim& block, std::string_view what) {
  Dim quotient = FloorDiv(extent, block);
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(
      extent - quotient * block, 0,
      Joined({"the remainder of ", what, ", ", extent.ToString(),
              ", divided by ", block.ToString()})));
  return quotient;
}

absl::Status CheckImageBlock(const LowerContext& op, const Dim& block) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  return op.builder().RequireAtLeast(block, 1, "the block size");
}

absl::Status LowerDepthToSpace(LowerContext& op) {
  const Dim block = op.options<fb::DepthToSpaceOptions>().block_size();
  WEEBILL_RETURN_IF_ERROR(CheckImageBlock(op, block));
  const Shape& in = op.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      const Dim channels,
      DivideExactly(op.builder(), in[3], block * block, "the channel count"));
  return op.SetOutput(
      Shuffled(op.builder(), op.input(0),
               MakeDims({in[0], in[1], in[2], block, block, channels}),
               {0, 1, 3, 2, 4, 5},
               MakeDims({in[0], in[1] * block, in[2] * block, channels})));
}

absl::Status LowerSpaceToDepth(LowerContext& op) {
  const Dim block = op.options<fb::SpaceToDepthOptions>().block_size();
  WEEBILL_RETURN_IF_ERROR(CheckImageBlock(op, block));
  const Shape& in = op.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      const Dim height,
      DivideExactly(op.builder(), in[1], block, "the height"));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dim width, DivideExactly(op.builder(), in[2], block, "the width"));
  return op.SetOutput(Shuffled(
      op.builder(), op.input(0),
      MakeDims({in[0], height, block, width, block, in[3]}), {0, 1, 3, 2, 4, 5},
      MakeDims({in[0], height, width, block * block * in[3]})));
}

// The block's extent on each of the axes that follow the batch.
absl::StatusOr<Dims> ReadBlocks(const LowerContext& op) {
  constexpr size_t kMaxSpatialAxes = (graph::kMaxRank - 2) / 2;
  WEEBILL_ASSIGN_OR_RETURN(Dims blocks, ShapeArgument(op, 1));
  if (blocks.size() > kMaxSpatialAxes) {
    return Unsupported("the block has ", blocks.size(), " axes, but at most ",
                       kMaxSpatialAxes, " are accepted");
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, blocks.size() + 1, graph::kMaxRank));
  for (const Dim& block : blocks) {
    WEEBILL_RETURN_IF_ERROR(
        op.builder().RequireAtLeast(block, 1, "a block size"));
  }
  return blocks;
}

// The elements at one place in space.
Dim Depth(const Shape& shape, int spatial_axes) {
  return graph::ElementCount(std::span(shape).subspan(1 + spatial_axes));
}

absl::StatusOr<ValueId> PadSpace(const LowerContext& op, int spatial_axes) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims pads,
                           PairsArgument(op, 2, spatial_axes, "the padding"));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId input, RelabelledInput(op, 0));
  if (pads == Dims(pads.size(), 0)) return input;
  Dims counts(2 * op.rank(0), 0);
  for (int i = 0; i < spatial_axes; ++i) {
    counts[1 + i] = pads[i];
    counts[op.rank(0) + 1 + i] = pads[spatial_axes + i];
  }
  return op.builder().Add(ops::Pad{}, {input}, {.dims = std::move(counts)});
}

// [n, h, bh, w, bw, depth] becomes [bh, bw, n, h, w, depth].
absl::Status LowerSpaceToBatch(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims blocks, ReadBlocks(op));
  const int axes = static_cast<int>(blocks.size());
  WEEBILL_ASSIGN_OR_RETURN(const ValueId padded, PadSpace(op, axes));
  Shape merged = op.builder().shape(padded);
  Shape split = {merged[0]};
  std::vector<int> permutation(2 * axes + 2, 0);
  for (int i = 0; i < axes; ++i) {
    WEEBILL_ASSIGN_OR_RETURN(
        merged[1 + i], DivideExactly(op.builder(), merged[1 + i], blocks[i],
                                     "a padded extent"));
    merged[0] *= blocks[i];
    split.insert(split.end(), {merged[1 + i], blocks[i]});
    permutation[i] = 2 + 2 * i;
    permutation[axes + 1 + i] = 1 + 2 * i;
  }
  split.push_back(Depth(merged, axes));
  permutation.back() = 2 * axes + 1;
  return op.SetOutput(
      Shuffled(op.builder(), padded, split, std::move(permutation), merged));
}

// [bh, bw, n, h, w, depth] becomes [n, h, bh, w, bw, depth].
absl::Status LowerBatchToSpace(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims blocks, ReadBlocks(op));
  const int axes = static_cast<int>(blocks.size());
  WEEBILL_ASSIGN_OR_RETURN(const Dims crops,
                           PairsArgument(op, 2, axes, "the cropping"));
  const absl::StatusOr<ValueId> dilated =
      AddDilatedConv(op.builder(), op.input(0), blocks, crops);
  if (!dilated.ok() || *dilated != kNoValue) return op.SetOutput(dilated);
  Shape merged = op.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      merged[0], DivideExactly(op.builder(), merged[0],
                               graph::ElementCount(blocks), "the batch size"));
  Shape split = blocks;
  split.push_back(merged[0]);
  std::vector<int> permutation = {axes};
  std::vector<ops::AxisSlice> kept = {{0, merged[0]}};
  for (int i = 0; i < axes; ++i) {
    split.push_back(merged[1 + i]);
    merged[1 + i] *= blocks[i];
    permutation.insert(permutation.end(), {axes + 1 + i, i});
    kept.push_back({crops[i], merged[1 + i] - crops[i] - crops[axes + i]});
  }
  split.push_back(Depth(merged, axes));
  permutation.push_back(2 * axes + 1);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId whole,
                           Shuffled(op.builder(), op.input(0), split,
                                    std::move(permutation), merged));
  return op.SetOutput(ops::AddSlice(op.builder(), whole, std::move(kept)));
}

constexpr DocText kThreeAxes = "Up to three spatial axes.";

constexpr Lowering kSpaceRows[] = {
    {Builtin::DEPTH_TO_SPACE, LowerDepthToSpace, {1}, "all"},
    {Builtin::SPACE_TO_DEPTH, LowerSpaceToDepth, {1}, "all"},
    {Builtin::SPACE_TO_BATCH_ND, LowerSpaceToBatch, {3}, "all", kThreeAxes},
    {Builtin::BATCH_TO_SPACE_ND, LowerBatchToSpace, {3}, "all", kThreeAxes},
};

}  // namespace

std::span<const Lowering> SpaceLowerings() { return kSpaceRows; }

}  // namespace weebill::formats::tflite
