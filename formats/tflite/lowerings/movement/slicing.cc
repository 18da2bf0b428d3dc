// Operators that take regular parts of a tensor.

#include <algorithm>

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/movement/slice.h"

namespace weebill::formats::tflite {
namespace {

using ops::AxisSlice;

// `size`, or `rest` if that turns out to be -1.
absl::StatusOr<Dim> SizeOrRest(ops::GraphBuilder& builder, const Dim& size,
                               const Dim& rest) {
  WEEBILL_RETURN_IF_ERROR(builder.RequireAtLeast(size, -1, "a size"));
  return size - (rest + 1) * Min(size, 0);
}

absl::Status LowerSlice(LowerContext& op) {
  const Shape& shape = op.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims starts,
      CountedDims(op, 1, shape.size(), "begin", /*may_be_negative=*/false));
  WEEBILL_ASSIGN_OR_RETURN(const Dims sizes,
                           CountedDims(op, 2, shape.size(), "size"));
  std::vector<AxisSlice> axes(shape.size());
  for (size_t i = 0; i < shape.size(); ++i) {
    axes[i].start = starts[i];
    WEEBILL_ASSIGN_OR_RETURN(
        axes[i].size, SizeOrRest(op.builder(), sizes[i], shape[i] - starts[i]));
  }
  return op.SetOutput(
      ops::AddSlice(op.builder(), op.input(0), std::move(axes)));
}

// One entry of a subscript such as `x[1:, ..., None, -1]`.
struct Subscript {
  enum class Kind { kRange, kIndex, kNewAxis, kEllipsis };

  Kind kind;
  std::optional<Dim> begin;
  std::optional<Dim> end;
  int64_t step;
};

absl::StatusOr<std::vector<Subscript>> ReadSubscripts(const LowerContext& op) {
  constexpr size_t kMaskBits = 32;
  const auto& options = op.options<fb::StridedSliceOptions>();
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> steps,
      op.builder().StaticValuesOf(op.input(3), "the strides"));
  if (steps.size() > kMaskBits) {
    return Invalid("there are ", steps.size(), " strides, but at most ",
                   kMaskBits, " are accepted");
  }
  WEEBILL_ASSIGN_OR_RETURN(const Dims begins,
                           CountedDims(op, 1, steps.size(), "begin"));
  WEEBILL_ASSIGN_OR_RETURN(const Dims ends,
                           CountedDims(op, 2, steps.size(), "end"));
  std::vector<Subscript> subscripts;
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto in = [i](uint32_t mask) { return (mask >> i & 1) != 0; };
    using enum Subscript::Kind;
    const Subscript::Kind kind = in(options.ellipsis_mask())      ? kEllipsis
                                 : in(options.new_axis_mask())    ? kNewAxis
                                 : in(options.shrink_axis_mask()) ? kIndex
                                                                  : kRange;
    if (steps[i] == 0 && (kind == kRange || kind == kIndex)) {
      return Invalid("stride ", i, " is 0, but may be any other number");
    }
    Subscript subscript = {kind, begins[i], ends[i], steps[i]};
    if (in(options.begin_mask())) subscript.begin.reset();
    if (in(options.end_mask())) subscript.end.reset();
    subscripts.push_back(std::move(subscript));
  }
  return subscripts;
}

// With `offset`, the end is a distance from the beginning. It then gives the
// size alone, which so stays static when the beginning comes from data.
AxisSlice ResolveRange(const Subscript& range, const Dim& extent, bool offset) {
  if (!offset || !range.end) {
    return ops::ResolveSlice(extent, range.begin, range.end, range.step);
  }
  AxisSlice slice =
      ops::ResolveSlice(extent, range.begin, std::nullopt, range.step);
  const Dim distance = slice.step > 0 ? *range.end : -*range.end;
  slice.size = CeilDiv(Max(distance, 0), std::abs(slice.step));
  return slice;
}

absl::Status LowerStridedSlice(LowerContext& op) {
  using enum Subscript::Kind;
  WEEBILL_ASSIGN_OR_RETURN(std::vector<Subscript> subscripts,
                           ReadSubscripts(op));
  const auto count = [&](Subscript::Kind kind) {
    return std::ranges::count(subscripts, kind, &Subscript::kind);
  };
  const Shape& input = op.shape(0);
  const int64_t named_axes = count(kRange) + count(kIndex);
  if (named_axes > op.rank(0) || count(kEllipsis) > 1) {
    return Invalid("the slice names ", named_axes, " axes and has ",
                   count(kEllipsis), " ellipses, but at most ", op.rank(0),
                   " and 1 are accepted");
  }
  if (count(kEllipsis) == 0) subscripts.push_back({kEllipsis});

  const bool offset = op.options<fb::StridedSliceOptions>().offset();
  std::vector<AxisSlice> axes;
  Shape output;
  for (const Subscript& subscript : subscripts) {
    if (subscript.kind == kNewAxis) {
      output.emplace_back(1);
    } else if (subscript.kind == kEllipsis) {
      for (int64_t i = named_axes; i < op.rank(0); ++i) {
        output.push_back(input[axes.size()]);
        axes.push_back({0, output.back()});
      }
    } else if (subscript.kind == kIndex) {
      const Dim index = subscript.begin.value_or(subscript.step > 0 ? 0 : -1);
      axes.push_back({ops::CountFromEnd(index, input[axes.size()]), 1});
    } else {
      axes.push_back(ResolveRange(subscript, input[axes.size()], offset));
      output.push_back(axes.back().size);
    }
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId slice,
      ops::AddSlice(op.builder(), op.input(0), std::move(axes)));
  return op.SetOutput(Reshaped(op.builder(), slice, output));
}

absl::Status ExpectParts(const LowerContext& op, int parts) {
  if (parts > 0 && parts == op.output_count()) return absl::OkStatus();
  return Invalid("the options name ", parts, " parts and there are ",
                 op.output_count(),
                 " outputs, but these must be equal and positive");
}

absl::Status LowerSplit(LowerContext& op) {
  const int parts = op.options<fb::SplitOptions>().num_splits();
  WEEBILL_RETURN_IF_ERROR(ExpectParts(op, parts));
  WEEBILL_ASSIGN_OR_RETURN(const int axis, AxisArgument(op, 0, op.rank(1)));
  const Dims sizes(parts, FloorDiv(op.shape(1)[axis], parts));
  return op.SetOutputs(SplitAxis(op.builder(), op.input(1), axis, sizes));
}

absl::Status LowerSplitV(LowerContext& op) {
  const int parts = op.options<fb::SplitVOptions>().num_splits();
  WEEBILL_RETURN_IF_ERROR(ExpectParts(op, parts));
  WEEBILL_ASSIGN_OR_RETURN(const int axis, AxisArgument(op, 2, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(Dims sizes,
                           CountedDims(op, 1, parts, "size_splits"));
  Dim rest = op.shape(0)[axis];
  for (const Dim& size : sizes) rest += -Max(size, 0);
  for (Dim& size : sizes) {
    WEEBILL_ASSIGN_OR_RETURN(size, SizeOrRest(op.builder(), size, rest));
  }
  return op.SetOutputs(SplitAxis(op.builder(), op.input(0), axis, sizes));
}

absl::Status LowerUnpack(LowerContext& op) {
  const auto& options = op.options<fb::UnpackOptions>();
  WEEBILL_RETURN_IF_ERROR(ExpectParts(op, options.num()));
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(options.axis(), op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds parts,
      SplitAxis(op.builder(), op.input(0), axis, Dims(options.num(), 1)));
  Shape shape = op.shape(0);
  shape.erase(shape.begin() + axis);
  for (int i = 0; i < op.output_count(); ++i) {
    WEEBILL_RETURN_IF_ERROR(
        op.SetOutput(Reshaped(op.builder(), parts[i], shape), i));
  }
  return absl::OkStatus();
}

absl::Status LowerReverse(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> reversed,
      op.builder().StaticValuesOf(op.input(1), "the axes"));
  std::vector<AxisSlice> axes;
  for (const Dim& extent : op.shape(0)) axes.push_back({0, extent});
  for (const int64_t given : reversed) {
    WEEBILL_ASSIGN_OR_RETURN(const int axis,
                             graph::ResolveAxis(given, op.rank(0)));
    if (axes[axis].step < 0) {
      return Invalid("axis ", axis, " is named twice, but may be named once");
    }
    axes[axis] = {axes[axis].size - 1, axes[axis].size, -1};
  }
  return op.SetOutput(
      ops::AddSlice(op.builder(), op.input(0), std::move(axes)));
}

constexpr DocText kStaticAxis = "Axes must be known at load.";

constexpr Lowering kSlicingRows[] = {
    {Builtin::SLICE, LowerSlice, {3}, "all"},
    {Builtin::STRIDED_SLICE,
     LowerStridedSlice,
     {4},
     "all",
     "Strides must be known at load."},
    {Builtin::SPLIT, LowerSplit, {2, 0, kAnyCount}, "all", kStaticAxis},
    {Builtin::SPLIT_V, LowerSplitV, {3, 0, kAnyCount}, "all", kStaticAxis},
    {Builtin::UNPACK, LowerUnpack, {1, 0, kAnyCount}, "all"},
    {Builtin::REVERSE_V2, LowerReverse, {2}, "all", kStaticAxis},
};

}  // namespace

std::span<const Lowering> SlicingLowerings() { return kSlicingRows; }

}  // namespace weebill::formats::tflite
