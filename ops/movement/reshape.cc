#include "ops/movement/reshape.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "ops/movement/long_extents.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

// The quantization of `input`'s elements under a new shape. Scales along an
// axis survive where that axis does: same extent, same elements before it.
absl::StatusOr<Encoding> Reshaped(const TensorType& input, const Shape& shape) {
  if (!input.quantized() || input.quantization->per_tensor() ||
      input.quantization->block_size > 0) {
    return input.encoding();
  }
  const int old_axis = input.quantization->axis;
  const Dim before = ElementCount(std::span(input.shape).first(old_axis));
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == input.shape[old_axis] &&
        ElementCount(std::span(shape).first(axis)) == before) {
      auto moved = std::make_shared<graph::Quantization>(*input.quantization);
      moved->axis = axis;
      return Encoding{input.element, std::move(moved)};
    }
  }
  return Unsupported("the shape ", ToString(shape), " splits or merges axis ",
                     old_axis, " of ", ToString(input),
                     ", which has a scale for each index");
}

absl::StatusOr<Shape> FillShapeGap(const Shape& input, Dims requested) {
  if (requested.size() > kMaxRank) {
    return Unsupported("the new shape has rank ", requested.size(),
                       ", but at most ", kMaxRank, " is supported");
  }
  const auto static_gaps = std::count(requested.begin(), requested.end(), -1);
  const bool too_negative = std::any_of(
      requested.begin(), requested.end(),
      [](const Dim& dim) { return dim.is_static() && dim.value() < -1; });
  if (static_gaps > 1 || too_negative) {
    return Invalid("the new shape is ", ToString(requested),
                   ", but only one extent may be negative, and that -1");
  }
  // `is_gap` is 1 for the entry that is -1, else 0. Without a static -1, any
  // entry that comes from data may turn out to be that one.
  const Dim total = ElementCount(input);
  Dims is_gap;
  Dim known = 1;
  for (const Dim& dim : requested) {
    const bool settled = static_gaps == 1 && dim != -1;
    is_gap.push_back(settled ? Dim(0) : -Min(dim, 0));
    known *= is_gap.back() == 0 ? dim : Max(dim, -dim);
  }
  if (static_gaps == 1 && known == 0 && total != 0) {
    return Invalid("the new shape ", ToString(requested), " cannot hold ",
                   ToString(input));
  }
  const Dim filler = FloorDiv(total, known);
  for (size_t i = 0; i < requested.size(); ++i) {
    if (is_gap[i] == 0) continue;
    requested[i] = Max(requested[i], 0) + is_gap[i] * filler;
  }
  return requested;
}

}  // namespace

absl::StatusOr<TensorTypes> Reshape::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  const Shape& shape = in.dims();
  WEEBILL_RETURN_IF_ERROR(Validate(TensorType(in.type(0).element, shape)));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireEqual(ElementCount(in.shape(0)), ElementCount(shape),
                      "to become " + ToString(shape) +
                          ", the element count of " + ToString(in.shape(0)))
          .status());
  if (!in.node().result) {
    WEEBILL_ASSIGN_OR_RETURN(Encoding encoding, Reshaped(in.type(0), shape));
    return TensorTypes{{std::move(encoding), shape}};
  }
  if (graph::ByteSize(in.result().element, 2) !=
      graph::ByteSize(in.type(0).element, 2)) {
    return Invalid("the input is ", ToString(in.type(0)),
                   ", but the result is ",
                   graph::ElementName(in.result().element));
  }
  return TensorTypes{{in.result(), shape}};
}

KernelOr Reshape::Prepare(const PrepareContext& in) const {
  const auto copy = [](const RunContext& run) {
    std::memmove(run.output().data, run.input(0).data, run.output().bytes());
    return absl::OkStatus();
  };
  if (in.wants_reference()) return MakeSerialKernel(copy);
  return MakeSerialKernel(copy,
                          {.name = "copy", .aliasing = {.view_offset = 0}});
}

absl::StatusOr<ValueId> AddReshape(GraphBuilder& builder, ValueId input,
                                   Shape shape) {
  if (builder.shape(input) == shape) return input;
  return builder.Add(Reshape{}, {input}, {.dims = std::move(shape)});
}

absl::StatusOr<Shape> ResolveShape(GraphBuilder& builder, const Shape& input,
                                   Dims requested) {
  WEEBILL_RETURN_IF_ERROR(
      ShortenShape(builder, requested, /*may_be_negative=*/true));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, FillShapeGap(input, requested));
  for (const Dim& extent : requested) {
    WEEBILL_RETURN_IF_ERROR(
        builder.RequireAtLeast(extent, -1, "an extent of the new shape"));
  }
  // An extent from data may be the -1, which takes a long expression to
  // resolve.
  std::vector<int> from_data;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (requested[axis].AsSymbol() && shape[axis] != requested[axis]) {
      from_data.push_back(axis);
    }
  }
  WEEBILL_RETURN_IF_ERROR(NameExtents(builder, from_data, shape));
  WEEBILL_RETURN_IF_ERROR(ShortenShape(builder, shape));
  return shape;
}

}  // namespace weebill::ops
