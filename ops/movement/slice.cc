#include "ops/movement/slice.h"

#include <algorithm>

#include "ops/movement/checks.h"
#include "ops/movement/view_kernel.h"

namespace weebill::ops {
namespace {

using graph::Proof;

AxisSlice SliceOf(const NodeView& in, const schema::SliceT& attrs, int axis) {
  return {in.dims()[axis], in.dims()[in.rank(0) + axis], attrs.steps[axis]};
}

bool IsWhole(const AxisSlice& slice, const Dim& extent) {
  return slice.start == 0 && slice.size == extent &&
         (slice.step == 1 || extent == 1);
}

// An empty slice passes if it starts within one place of the axis.
absl::Status CheckBounds(InferContext& in, int axis, const AxisSlice& slice) {
  if (slice.step == 0) {
    return Invalid("the step on axis ", axis, " is 0; it may be any other");
  }
  const std::string where = absl::StrCat(" on axis ", axis);
  const Dim last = slice.start + (slice.size - 1) * slice.step;
  const Dim& lowest = slice.step > 0 ? slice.start : last;
  const Dim& highest = slice.step > 0 ? last : slice.start;
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(slice.size, 0, "the slice's size" + where));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(lowest, 0, "the slice's lowest index" + where));
  return in.RequireAtLeast(in.shape(0)[axis], highest + 1,
                           "the input's extent" + where);
}

absl::StatusOr<Encoding> SliceScales(const NodeView& in,
                                     const schema::SliceT& attrs) {
  const Encoding& encoding = in.type(0);
  if (!HasManyScales(encoding)) return encoding;
  const graph::Quantization& all = *encoding.quantization;
  const AxisSlice slice = SliceOf(in, attrs, all.axis);
  if (!slice.start.is_static() || !slice.size.is_static()) {
    return Unsupported("axis ", all.axis,
                       " has a scale for each index, so its bounds must be "
                       "known at load");
  }
  auto kept = std::make_shared<graph::Quantization>();
  kept->axis = all.axis;
  for (int64_t i = 0; i < slice.size.value(); ++i) {
    const int64_t index = slice.start.value() + i * slice.step;
    kept->scales.push_back(all.scales[index]);
    kept->zero_points.push_back(all.zero_points[index]);
  }
  return Encoding{encoding.element, std::move(kept)};
}

// A slice is contiguous if single indices come first, then at most one range,
// and then whole axes.
std::optional<Dim> ContiguousOffset(const NodeView& in,
                                    const schema::SliceT& attrs) {
  Dim offset = 0;
  Dim stride = static_cast<int64_t>(ElementSize(in.type(0).element));
  bool inner_axes_whole = true;
  for (int axis = in.rank(0) - 1; axis >= 0; --axis) {
    const AxisSlice slice = SliceOf(in, attrs, axis);
    if (slice.size != 1 && (!inner_axes_whole || slice.step != 1)) {
      return std::nullopt;
    }
    inner_axes_whole = inner_axes_whole && IsWhole(slice, in.shape(0)[axis]);
    offset += slice.start * stride;
    stride *= in.shape(0)[axis];
  }
  if (!offset.valid()) return std::nullopt;
  return offset;
}

// A bound as a place in 0..extent. For a negative step, `shift` is 1, and the
// place is one past the index.
Dim ResolveBound(const Dim& bound, const Dim& extent, int64_t shift) {
  // Exporters write the type's limits for "to the end".
  constexpr int64_t kFar = std::numeric_limits<int32_t>::max();
  if (bound.is_static() && !extent.is_static()) {
    if (bound.value() >= kFar) return extent;
    if (bound.value() <= -kFar) return 0;
  }
  const Dim near = bound.is_static()
                       ? Dim(std::clamp(bound.value(), -2 * graph::kMaxElements,
                                        2 * graph::kMaxElements))
                       : bound;
  const Dim place = CountFromEnd(near, extent) + shift;
  const Proof forward = ProveAtLeast(near, 0);
  if (forward == Proof::kYes) return Min(place, extent);
  if (forward == Proof::kNo) return Max(place, 0);
  return Min(Max(place, 0), extent);
}

}  // namespace

absl::StatusOr<TensorTypes> Slice::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectNoBlocks(in, 0));
  const int rank = in.rank(0);
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(2 * rank));
  if (attrs.steps.size() != rank) {
    return Invalid("there are ", attrs.steps.size(),
                   " steps; there must be one for each of ", rank, " axes");
  }
  for (int axis = 0; axis < rank; ++axis) {
    WEEBILL_RETURN_IF_ERROR(CheckBounds(in, axis, SliceOf(in, attrs, axis)));
  }
  WEEBILL_ASSIGN_OR_RETURN(Encoding encoding, SliceScales(in, attrs));
  return TensorTypes{
      {std::move(encoding), Shape(in.dims().begin() + rank, in.dims().end())}};
}

KernelOr Slice::Prepare(const PrepareContext& in) const {
  const auto rule = [steps = attrs.steps](const BoundNode& node) {
    StridedView view = {0, reference::RowMajorStrides(node.input(0).shape)};
    for (size_t axis = 0; axis < steps.size(); ++axis) {
      view.offset += node.dims[axis] * view.strides[axis];
      // A step that is never taken may be too large to multiply.
      if (node.output().shape[axis] > 1) view.strides[axis] *= steps[axis];
    }
    return view;
  };
  return MakeViewKernel(in, rule, ContiguousOffset(in, attrs));
}

Dim CountFromEnd(const Dim& index, const Dim& extent) {
  const Proof forward = ProveAtLeast(index, 0);
  if (forward == Proof::kYes) return index;
  if (forward == Proof::kNo) return index + extent;
  return index - extent * Max(Min(index, 0), -1);
}

AxisSlice ResolveSlice(const Dim& extent, const std::optional<Dim>& begin,
                       const std::optional<Dim>& end, int64_t step) {
  step = std::clamp(step, -graph::kMaxElements, graph::kMaxElements);
  if (step > 0) {
    const Dim first = begin ? ResolveBound(*begin, extent, 0) : 0;
    const Dim limit = end ? ResolveBound(*end, extent, 0) : extent;
    const bool ordered = first == 0 || limit == extent;
    const Dim span = ordered ? limit - first : Max(limit - first, 0);
    return {first, CeilDiv(span, step), step};
  }
  const Dim first = begin ? ResolveBound(*begin, extent, 1) : extent;
  const Dim limit = end ? ResolveBound(*end, extent, 1) : 0;
  const bool ordered = limit == 0 || first == extent;
  const Dim span = ordered ? first - limit : Max(first - limit, 0);
  return {first - 1, CeilDiv(span, -step), step};
}

absl::StatusOr<ValueId> AddSlice(GraphBuilder& builder, ValueId input,
                                 std::vector<AxisSlice> axes) {
  const Shape shape = builder.shape(input);
  while (axes.size() < shape.size()) axes.push_back({0, shape[axes.size()]});
  if (std::ranges::equal(axes, shape, IsWhole)) return input;
  Slice slice;
  Dims dims;
  for (const AxisSlice& axis : axes) {
    slice.attrs.steps.push_back(axis.step);
    dims.push_back(axis.start);
  }
  for (const AxisSlice& axis : axes) dims.push_back(axis.size);
  return builder.Add(std::move(slice), {input}, {.dims = std::move(dims)});
}

absl::StatusOr<ValueId> AddSlice(GraphBuilder& builder, ValueId input, int axis,
                                 AxisSlice part) {
  const Shape shape = builder.shape(input);
  std::vector<AxisSlice> axes(axis + 1);
  for (int i = 0; i < axis; ++i) axes[i].size = shape[i];
  axes[axis] = std::move(part);
  return AddSlice(builder, input, std::move(axes));
}

}  // namespace weebill::ops
