// Operators that move elements.

#include <utility>
#include <vector>

#include "formats/tosa/lowering.h"
#include "ops/indexing/range.h"
#include "ops/indexing/scatter.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/tile.h"
#include "ops/movement/transpose.h"

namespace weebill::formats::tosa {
namespace {

absl::Status LowerIdentity(LowerContext& op) {
  return op.SetOutput(op.value(0));
}

absl::Status LowerConcat(LowerContext& op) {
  return op.SetOutput(ops::AddConcat(op.builder(), op.values(),
                                     op.attribute<fb::AlongAxis>().axis()));
}

absl::Status LowerPad(LowerContext& op) {
  const std::vector<int64_t> pairs = op.input(1).Integers();
  const size_t rank = pairs.size() / 2;
  graph::Dims counts(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i)
    counts[i % 2 * rank + i / 2] = pairs[i];
  ValueIds inputs = {op.value(0)};
  // Without a fill of its own, a pad can join a convolution.
  if (op.input(2).Integer() != 0) inputs.push_back(op.value(2));
  return op.SetOutput(
      op.builder().Add(ops::Pad{}, inputs, {.dims = std::move(counts)}));
}

absl::Status LowerReshape(LowerContext& op) {
  return op.SetOutput(
      ops::AddReshape(op.builder(), op.value(0), op.output_type().shape));
}

absl::Status LowerReverse(LowerContext& op) {
  const int axis = op.attribute<fb::AlongAxis>().axis();
  const int64_t extent = op.input(0).shape[axis];
  return op.SetOutput(
      ops::AddSlice(op.builder(), op.value(0), axis, {extent - 1, extent, -1}));
}

absl::Status LowerSlice(LowerContext& op) {
  std::vector<ops::AxisSlice> axes(op.output().rank());
  for (int axis = 0; axis < op.output().rank(); ++axis) {
    axes[axis] = {op.input(1).Integer(axis), op.output().shape[axis]};
  }
  return op.SetOutput(
      ops::AddSlice(op.builder(), op.value(0), std::move(axes)));
}

absl::Status LowerTile(LowerContext& op) {
  return op.SetOutput(ops::AddTile(op.builder(), op.value(0),
                                   graph::ToDims(op.input(1).Integers())));
}

absl::Status LowerTranspose(LowerContext& op) {
  const auto& permutation = *op.attribute<fb::Transpose>().perms();
  return op.SetOutput(ops::AddTranspose(
      op.builder(), op.value(0),
      std::vector<int>(permutation.begin(), permutation.end())));
}

absl::Status LowerGather(LowerContext& op) {
  return op.SetOutput(
      op.builder().Add(ops::Gather{{.axis = 1, .batch_dims = 1}}, op.values()));
}

// Each index is paired with its batch, so that one out of range is an error,
// and does not reach another batch.
absl::Status LowerScatter(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  const int64_t batches = op.input(1).shape[0];
  const graph::Shape column = {batches, op.input(1).shape[1], 1};
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId batch, op.math().Cast(ops::AddIndexRange(builder, 0, 1, batches),
                                    ElementType::kInt32));
  WEEBILL_ASSIGN_OR_RETURN(batch,
                           ops::AddReshape(builder, batch, {batches, 1, 1}));
  WEEBILL_ASSIGN_OR_RETURN(batch, ops::AddBroadcast(builder, batch, column));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId index,
                           ops::AddReshape(builder, op.value(1), column));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId positions,
                           ops::AddConcat(builder, {batch, index}, 2));
  return op.SetOutput(ops::AddScatterNd(builder, op.value(0), positions,
                                        op.value(2),
                                        schema::ScatterReduction::kReplace));
}

constexpr Lowering kMovementRows[] = {
    {fb::Op::CONCAT, LowerConcat},
    {fb::Op::GATHER, LowerGather},
    {fb::Op::IDENTITY, LowerIdentity},
    {fb::Op::PAD, LowerPad},
    {fb::Op::RESHAPE, LowerReshape},
    {fb::Op::REVERSE, LowerReverse},
    {fb::Op::SCATTER, LowerScatter},
    {fb::Op::SLICE, LowerSlice},
    {fb::Op::TILE, LowerTile},
    {fb::Op::TRANSPOSE, LowerTranspose},
    // Any operator may read or write a variable's tensor.
    {fb::Op::VARIABLE_READ, LowerIdentity},
    {fb::Op::VARIABLE_WRITE, LowerIdentity},
};

}  // namespace

std::span<const Lowering> MovementLowerings() { return kMovementRows; }

}  // namespace weebill::formats::tosa
