// Slice, whose bounds, axes and steps may each come from shapes or from data.

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/arguments.h"
#include "formats/onnx/sizes.h"
#include "ops/indexing/range.h"
#include "ops/movement/gather.h"
#include "ops/movement/slice.h"

namespace weebill::formats::onnx {
namespace {

// Beyond any extent, and far from overflow.
constexpr int64_t kFarBound = 2 * graph::kMaxElements;

ops::AxisSlice ResolveOnnxSlice(const Dim& extent, Dim start, const Dim& end,
                                int64_t step) {
  if (step > 0) return ops::ResolveSlice(extent, start, end, step);
  // Unlike Python, ONNX moves a start before the axis onto its first element.
  if (start != -1) start = Max(start, -Max(extent, 1));
  // ONNX Runtime takes these to mean "to the end" in either direction.
  const bool endless = end == std::numeric_limits<int64_t>::max() ||
                       end == std::numeric_limits<int32_t>::max();
  return ops::ResolveSlice(extent, start,
                           endless ? std::nullopt : std::optional(end), step);
}

absl::Status SetSlice(LowerContext& op, const Dims& starts, const Dims& ends,
                      const std::vector<int64_t>& stated_axes,
                      const std::vector<int64_t>& steps) {
  if (ends.size() != starts.size() || stated_axes.size() != starts.size()) {
    return Invalid("it has ", starts.size(), " starts, ", ends.size(),
                   " ends and ", stated_axes.size(), " axes");
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int> axes,
                           ResolveAxes(stated_axes, op.rank(0)));
  std::vector<ops::AxisSlice> slices;
  for (const Dim& extent : op.shape(0)) slices.push_back({0, extent});
  for (size_t i = 0; i < axes.size(); ++i) {
    if (steps[i] == 0) return Invalid("the step on axis ", axes[i], " is 0");
    ops::AxisSlice& slice = slices[axes[i]];
    slice = ResolveOnnxSlice(slice.size, starts[i], ends[i], steps[i]);
  }
  return op.SetOutput(
      ops::AddSlice(op.builder(), op.input(0), std::move(slices)));
}

std::vector<int64_t> LeadingAxes(size_t count) {
  std::vector<int64_t> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

absl::Status LowerSliceByAttributes(LowerContext& op) {
  const Dims starts = graph::ToDims(op.Ints("starts"));
  return SetSlice(op, starts, graph::ToDims(op.Ints("ends")),
                  op.Ints("axes", LeadingAxes(starts.size())),
                  std::vector<int64_t>(starts.size(), 1));
}

Term ClampList(const LowerContext& op, const Term& list, const Term& low,
               const Term& high) {
  using enum schema::BinaryFunction;
  const Arithmetic math = op.math();
  return math.Apply(kMinimum, math.Apply(kMaximum, list, low), high);
}

// Data may hold the type's limits, on which expressions would overflow.
Term NearBounds(const LowerContext& op, ValueId list) {
  const Term low = AddList(op, {-kFarBound});
  return ClampList(op, list, low, AddList(op, {kFarBound}));
}

absl::StatusOr<Dims> SliceBounds(const LowerContext& op, ValueId list) {
  if (auto known = TraceIntegers(op.builder().graph(), list, /*round=*/false)) {
    return *std::move(known);
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId near, NearBounds(op, list));
  return op.builder().DimsOf(near);
}

// A list with an element for each of the input's axes: that of `list` for each
// of `axes`, and `fallback` for the others.
Term SpreadOverAxes(const LowerContext& op, ValueId list, ValueId axes,
                    int64_t fallback) {
  const Arithmetic math = op.math();
  const Term near = NearBounds(op, list);
  const Term all = AddList(op, graph::ToDims(LeadingAxes(op.rank(0))));
  Term spread = AddList(op, Dims(op.rank(0), fallback));
  for (int64_t i = 0; i < ExtentOf(op.builder(), axes, 0).value(); ++i) {
    const Term here = math.Apply(schema::BinaryFunction::kEqual, all,
                                 ListElement(op, axes, i));
    spread = math.Select(here, ListElement(op, near, i), spread);
  }
  return spread;
}

// Our Slice has fixed steps, so this gathers a range of indices on each axis.
absl::Status SetComputedSlice(LowerContext& op, ValueId starts, ValueId ends,
                              ValueId stated_axes, ValueId stated_steps) {
  using enum schema::BinaryFunction;
  const Arithmetic math = op.math();
  WEEBILL_ASSIGN_OR_RETURN(const ValueId axes,
                           AddResolvedAxes(op, stated_axes, op.rank(0)));
  const Term zero = AddList(op, {0});
  const Term extents = AddList(op, op.shape(0));
  const Term steps = SpreadOverAxes(op, stated_steps, axes, 1);
  const Term backwards =
      math.Cast(math.Apply(kLess, steps, zero), ElementType::kInt64);
  const Term highest = math.Apply(kSubtract, extents, backwards);
  const auto resolve = [&](const Term& bounds, const Term& lowest) {
    const Term from_end = math.Apply(kAdd, bounds, extents);
    const Term index =
        math.Select(math.Apply(kLess, bounds, zero), from_end, bounds);
    return ClampList(op, index, lowest, highest);
  };
  const Term firsts = resolve(SpreadOverAxes(op, starts, axes, 0), zero);
  const Term before_first = math.Apply(kSubtract, zero, backwards);
  const Term limits =
      resolve(SpreadOverAxes(op, ends, axes, kFarBound), before_first);

  ops::GraphBuilder& builder = op.builder();
  ValueId value = op.input(0);
  for (int axis = 0; axis < op.rank(0); ++axis) {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId from, ListElement(op, firsts, axis));
    WEEBILL_ASSIGN_OR_RETURN(const ValueId to, ListElement(op, limits, axis));
    WEEBILL_ASSIGN_OR_RETURN(const ValueId by, ListElement(op, steps, axis));
    WEEBILL_ASSIGN_OR_RETURN(const ValueId indices,
                             ops::AddRange(builder, from, to, by));
    WEEBILL_ASSIGN_OR_RETURN(
        value, builder.Add(ops::Gather{{.axis = axis}}, {value, indices}));
  }
  return op.SetOutput(value);
}

absl::Status LowerSlice(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId starts,
                           ListInput(op, 1, "the starts"));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId ends, ListInput(op, 2, "the ends"));
  const int64_t count = ExtentOf(op.builder(), starts, 0).value();
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId axes, op.has_input(3)
                              ? ListInput(op, 3, "the axes")
                              : AddList(op, graph::ToDims(LeadingAxes(count))));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId steps,
                           op.has_input(4) ? ListInput(op, 4, "the steps")
                                           : AddList(op, Dims(count, 1)));
  for (const ValueId list : {ends, axes, steps}) {
    WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
        ExtentOf(op.builder(), list, 0), count,
        "the number of ends, axes or steps, like that of the starts,"));
  }
  const auto known_axes = StaticList(op, axes);
  const auto known_steps = StaticList(op, steps);
  if (!known_axes || !known_steps) {
    return SetComputedSlice(op, starts, ends, axes, steps);
  }
  WEEBILL_ASSIGN_OR_RETURN(const Dims firsts, SliceBounds(op, starts));
  WEEBILL_ASSIGN_OR_RETURN(const Dims limits, SliceBounds(op, ends));
  return SetSlice(op, firsts, limits, *known_axes, *known_steps);
}

constexpr Lowering kSlicingRows[] = {
    {"Slice", LowerSliceByAttributes, {1, 9}, {1}, "starts! ends! axes"},
    {"Slice", LowerSlice, {10}, {3, 2}},
};

}  // namespace

std::span<const Lowering> SlicingLowerings() { return kSlicingRows; }

}  // namespace weebill::formats::onnx
