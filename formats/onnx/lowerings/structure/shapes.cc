// Operators that read or change a shape, and move no data.

#include <algorithm>
#include <numeric>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/arguments.h"
#include "formats/onnx/sizes.h"
#include "ops/movement/gather.h"
#include "ops/movement/long_extents.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"

namespace weebill::formats::onnx {
namespace {

absl::Status SetShape(LowerContext& op, const Shape& shape) {
  return op.SetOutput(Reshaped(op.builder(), op.input(0), shape));
}

absl::Status LowerShape(LowerContext& op) {
  const Shape& shape = op.shape(0);
  ops::AxisSlice part = {0, op.rank(0)};
  if (op.opset() >= 15) {
    part = ops::ResolveSlice(op.rank(0), op.Int("start"),
                             op.Int("end", op.rank(0)), 1);
  }
  const auto first = shape.begin() + part.start.value();
  return op.SetOutput(AddList(op, {first, first + part.size.value()}));
}

absl::Status LowerSize(LowerContext& op) {
  return op.SetOutput(op.builder().AddDims(ElementType::kInt64, {},
                                           {ElementCount(op.shape(0))}));
}

// Replaces each 0 by the input's extent on that axis. An extent that shapes
// give is left as it is: if it is 0, that is because a tensor is empty.
absl::Status CopyZeroExtents(const LowerContext& op, Dims& requested) {
  const Shape& input = op.shape(0);
  std::vector<int> from_data;
  for (int axis = 0; axis < requested.size(); ++axis) {
    Dim& extent = requested[axis];
    if (extent == 0 && axis >= input.size()) {
      return Invalid("extent ", axis, " of the new shape is 0, but the input ",
                     ToString(input), " has none there to copy");
    }
    if (extent == 0) {
      extent = input[axis];
    } else if (axis < input.size() && extent.AsSymbol() &&
               ProveAtLeast(extent, 0) != graph::Proof::kYes) {
      extent += input[axis] * (1 - Min(Max(extent, -extent), 1));
      from_data.push_back(axis);
    }
  }
  return ops::NameExtents(op.builder(), from_data, requested,
                          /*may_be_negative=*/true);
}

absl::Status LowerReshape(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId list, ListInput(op, 1, "the shape"));
  WEEBILL_ASSIGN_OR_RETURN(Dims requested, SizesOf(op.builder(), list));
  if (op.opset() < 14 || !op.Flag("allowzero")) {
    WEEBILL_RETURN_IF_ERROR(CopyZeroExtents(op, requested));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      Shape shape, ops::ResolveShape(op.builder(), op.shape(0), requested));
  return SetShape(op, shape);
}

absl::Status LowerFlatten(LowerContext& op) {
  const Shape& shape = op.shape(0);
  const int rank = op.rank(0);
  const int64_t axis = op.Int("axis", 1);
  if (axis < -rank || axis > rank) {
    return Invalid("the axis is ", axis, ", but must be ", -rank, " to ", rank);
  }
  const size_t outer = axis < 0 ? axis + rank : axis;
  return SetShape(op, {ElementCount(std::span(shape).first(outer)),
                       ElementCount(std::span(shape).subspan(outer))});
}

// The axes of Squeeze or Unsqueeze, if they come from data. Else `kNoValue`.
Term ComputedAxes(const LowerContext& op) {
  if (op.opset() < 13 || !op.has_input(1)) return kNoValue;
  WEEBILL_ASSIGN_OR_RETURN(const ValueId list, ListInput(op, 1, "the axes"));
  return StaticList(op, list) ? kNoValue : list;
}

// For each element of `limits`, how many elements of `list` are no greater.
Term CountUpTo(const LowerContext& op, ValueId list, const Term& limits) {
  using enum schema::BinaryFunction;
  const Arithmetic math = op.math();
  Term count = math.Scalar(0, ElementType::kInt64);
  for (int64_t i = 0; i < ExtentOf(op.builder(), list, 0).value(); ++i) {
    const Term is_up_to =
        math.Apply(kLessEqual, ListElement(op, list, i), limits);
    count = math.Apply(kAdd, count, math.Cast(is_up_to, ElementType::kInt64));
  }
  return count;
}

Term AddCountingList(const LowerContext& op, int64_t first, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return AddList(op, graph::ToDims(numbers));
}

// Gives the result the input's extents at `places`. The place past the last
// stands for 1.
absl::Status SetPickedExtents(LowerContext& op, const Term& places) {
  WEEBILL_RETURN_IF_ERROR(places.status());
  Dims choices = op.shape(0);
  choices.emplace_back(1);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId table, AddList(op, choices));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId extents,
                           op.builder().Add(ops::Gather{}, {table, *places}));
  WEEBILL_ASSIGN_OR_RETURN(
      Shape shape, op.builder().DimsOf(extents, /*may_be_negative=*/false));
  return SetShape(op, shape);
}

absl::Status SqueezeComputedAxes(LowerContext& op, ValueId list) {
  const int rank = op.rank(0);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId axes, AddResolvedAxes(op, list, rank));
  const int64_t kept = rank - ExtentOf(op.builder(), axes, 0).value();
  // How many axes stay, up to and including each.
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId staying,
      op.math().Apply(schema::BinaryFunction::kSubtract,
                      AddCountingList(op, 1, rank),
                      CountUpTo(op, axes, AddCountingList(op, 0, rank))));
  return SetPickedExtents(op,
                          CountUpTo(op, staying, AddCountingList(op, 0, kept)));
}

absl::Status UnsqueezeComputedAxes(LowerContext& op, ValueId list) {
  using enum schema::BinaryFunction;
  const int rank =
      op.rank(0) + static_cast<int>(ExtentOf(op.builder(), list, 0).value());
  if (rank > graph::kMaxRank) {
    return Unsupported("the result has rank ", rank, ", but at most ",
                       graph::kMaxRank, " is supported");
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId axes, AddResolvedAxes(op, list, rank));
  const Arithmetic math = op.math();
  const Term places = AddCountingList(op, 0, rank);
  const Term new_so_far = CountUpTo(op, axes, places);
  const Term is_new =
      math.Apply(kNotEqual, new_so_far,
                 CountUpTo(op, axes, AddCountingList(op, -1, rank)));
  const Term past_last = AddList(op, {op.rank(0)});
  return SetPickedExtents(
      op, math.Select(is_new, past_last,
                      math.Apply(kSubtract, places, new_so_far)));
}

absl::StatusOr<std::vector<int64_t>> StatedAxes(LowerContext& op) {
  if (op.opset() >= 13 && op.has_input(1) && ElementCount(op.shape(1)) == 0) {
    return std::vector<int64_t>();
  }
  WEEBILL_ASSIGN_OR_RETURN(const auto axes, op.IntsOrInput("axes", 1, 13));
  return axes.value_or(std::vector<int64_t>());
}

absl::Status LowerSqueeze(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId computed, ComputedAxes(op));
  if (computed != kNoValue) return SqueezeComputedAxes(op, computed);
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> stated, StatedAxes(op));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int> axes,
                           ResolveAxes(stated, op.rank(0)));
  const Shape& input = op.shape(0);
  Shape shape;
  for (int axis = 0; axis < input.size(); ++axis) {
    const Dim& extent = input[axis];
    if (std::ranges::count(axes, axis) > 0) {
      WEEBILL_RETURN_IF_ERROR(
          op.builder().RequireEqual(extent, 1, "a squeezed extent"));
    } else if (!axes.empty() || extent != 1) {
      shape.push_back(extent);
    }
  }
  return SetShape(op, shape);
}

absl::Status LowerUnsqueeze(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId computed, ComputedAxes(op));
  if (computed != kNoValue) return UnsqueezeComputedAxes(op, computed);
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> stated, StatedAxes(op));
  const int64_t rank = op.rank(0) + std::ssize(stated);
  if (rank > graph::kMaxRank) {
    return Unsupported("the result has rank ", rank, ", but at most ",
                       graph::kMaxRank, " is supported");
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int> axes,
                           ResolveAxes(stated, static_cast<int>(rank)));
  Shape shape = op.shape(0);
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(axes, axis) > 0)
      shape.insert(shape.begin() + axis, 1);
  }
  return SetShape(op, shape);
}

constexpr DocText kSqueezeNotes =
    "Without axes, a dynamic dimension stays even when it turns out to be 1.";

constexpr Lowering kShapeRows[] = {
    {"Flatten", LowerFlatten, {1}, {1}, "axis"},
    {"Reshape", LowerReshape, {5}, {2}, "allowzero"},
    {"Shape", LowerShape, {1}, {1}, "start end"},
    {"Size", LowerSize, {1}, {1}},
    {"Squeeze", LowerSqueeze, {1}, {1, 1}, "axes", kSqueezeNotes},
    {"Unsqueeze", LowerUnsqueeze, {1, 12}, {1}, "axes!"},
    {"Unsqueeze", LowerUnsqueeze, {13}, {2}},
};

}  // namespace

std::span<const Lowering> ShapeLowerings() { return kShapeRows; }

}  // namespace weebill::formats::onnx
