// Operators that join, split, pick, reorder or repeat.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/arguments.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/long_extents.h"
#include "ops/movement/tile.h"
#include "ops/movement/transpose.h"

namespace weebill::formats::onnx {
namespace {

absl::Status LowerConcat(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
  return op.SetOutput(ops::AddConcat(op.builder(), op.inputs(), axis));
}

absl::StatusOr<Dims> SplitSizes(LowerContext& op, const Dim& extent) {
  if (op.opset() >= 13 && op.has_input(1) && !op.is_constant(1)) {
    return ExtentsInput(op, 1, "the sizes");
  }
  WEEBILL_ASSIGN_OR_RETURN(const auto stated, op.IntsOrInput("split", 1, 13));
  if (stated && !stated->empty()) return graph::ToDims(*stated);
  const int count = op.output_count();
  if (op.opset() < 18) return Dims(count, FloorDiv(extent, count));
  if (const int64_t parts = op.Int("num_outputs", count); parts != count) {
    return Invalid("num_outputs is ", parts, ", but it has ", count);
  }
  // The last part takes what is left.
  Dims sizes(count, CeilDiv(extent, count));
  sizes.back() = extent - sizes[0] * (count - 1);
  return sizes;
}

absl::Status LowerSplit(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(const Dims sizes, SplitSizes(op, op.shape(0)[axis]));
  if (sizes.size() != op.output_count()) {
    return Invalid("it is given ", sizes.size(), " sizes for ",
                   op.output_count(), " outputs");
  }
  return op.SetOutputs(SplitAxis(op.builder(), op.input(0), axis, sizes));
}

absl::Status LowerGather(LowerContext& op) {
  ops::Gather gather;
  gather.attrs.negative_indices = true;
  WEEBILL_ASSIGN_OR_RETURN(gather.attrs.axis, op.Axis("axis", 0, op.rank(0)));
  return op.SetOutput(op.builder().Add(gather, op.inputs()));
}

absl::Status LowerTranspose(LowerContext& op) {
  std::vector<int64_t> reversed(op.rank(0));
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  WEEBILL_ASSIGN_OR_RETURN(std::vector<int> permutation,
                           ResolveAxes(op.Ints("perm", reversed), op.rank(0)));
  return op.SetOutput(
      ops::AddTranspose(op.builder(), op.input(0), std::move(permutation)));
}

// Unlike our Broadcast, it also lets the input's extent win over a 1.
absl::Status LowerExpand(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Dims requested, ExtentsInput(op, 1, "the shape"));
  // The check below squares each expression.
  WEEBILL_RETURN_IF_ERROR(ops::ShortenShape(op.builder(), requested));
  Shape shape = op.shape(0);
  if (requested.size() > shape.size()) {
    shape.insert(shape.begin(), requested.size() - shape.size(), 1);
  }
  for (size_t i = 0; i < requested.size(); ++i) {
    const Dim& wanted = requested[i];
    Dim& extent = shape[shape.size() - requested.size() + i];
    extent = Broadcast(extent, wanted);
    if (wanted == 1 || wanted == extent) continue;
    if (wanted.is_static()) {
      return Invalid(ToString(op.shape(0)), " cannot be expanded to ",
                     ToString(requested));
    }
    WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
        (wanted - 1) * (wanted - extent), 0,
        "the mismatch between an extent and the one it is expanded to"));
  }
  return op.SetOutput(
      ops::AddBroadcast(op.builder(), op.input(0), std::move(shape)));
}

absl::Status LowerTile(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims repeats,
                           ExtentsInput(op, 1, "the repeats"));
  if (repeats.size() != op.rank(0)) {
    return Invalid("it is given ", repeats.size(), " repeats for ", op.rank(0),
                   " axes");
  }
  return op.SetOutput(ops::AddTile(op.builder(), op.input(0), repeats));
}

constexpr Lowering kMovementRows[] = {
    {"Concat", LowerConcat, {4}, {1, kAnyCount}, "axis!"},
    {"Expand", LowerExpand, {8}, {2}},
    {"Gather", LowerGather, {1}, {2}, "axis"},
    {"Split", LowerSplit, {2}, {1, 1, kAnyCount}, "axis split num_outputs"},
    {"Tile", LowerTile, {6}, {2}},
    {"Transpose", LowerTranspose, {1}, {1}, "perm"},
};

}  // namespace

std::span<const Lowering> MovementLowerings() { return kMovementRows; }

}  // namespace weebill::formats::onnx
