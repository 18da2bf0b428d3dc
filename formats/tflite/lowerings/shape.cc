// Operators that read or change a shape, and move no data.

#include <vector>

#include "formats/tflite/encoding.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "graph/infer_context.h"
#include "ops/movement/reshape.h"

namespace weebill::formats::tflite {
namespace {

absl::Status SetReshaped(LowerContext& op, const Shape& shape) {
  return op.SetOutput(Reshaped(op.builder(), op.input(0), shape));
}

absl::StatusOr<Dims> RequestedShape(LowerContext& op) {
  if (op.has_input(1) && op.rank(1) == 1 &&
      (op.element(1) == ElementType::kInt32 ||
       op.element(1) == ElementType::kInt64)) {
    return op.builder().DimsOf(op.input(1));
  }
  const auto* stated = op.options<fb::ReshapeOptions>().new_shape();
  if (stated != nullptr && stated->size() > graph::kMaxRank) {
    return Unsupported("the new shape has rank ", stated->size(),
                       ", but at most ", graph::kMaxRank, " is supported");
  }
  const std::vector<int> extents = ToVector(stated);
  if (extents == std::vector{0}) return Dims();  // How old files say "scalar".
  return Dims(extents.begin(), extents.end());
}

absl::Status LowerReshape(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims requested, RequestedShape(op));
  WEEBILL_ASSIGN_OR_RETURN(
      Shape shape, ops::ResolveShape(op.builder(), op.shape(0), requested));
  return SetReshaped(op, shape);
}

absl::Status LowerSqueeze(LowerContext& op) {
  const Shape& input = op.shape(0);
  const std::vector<int> axes =
      ToVector(op.options<fb::SqueezeOptions>().squeeze_dims());
  if (axes.size() > graph::kMaxRank) {
    return Invalid("it names ", axes.size(), " axes, but the rank is ",
                   input.size());
  }
  std::vector<bool> dropped(input.size());
  for (const int stated : axes) {
    WEEBILL_ASSIGN_OR_RETURN(const int axis,
                             graph::ResolveAxis(stated, op.rank(0)));
    WEEBILL_RETURN_IF_ERROR(
        op.builder().RequireEqual(input[axis], 1, "a squeezed extent"));
    dropped[axis] = true;
  }
  Shape shape;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    // Rank is static, so an extent that only may be 1 stays.
    if (axes.empty() ? input[axis] != 1 : !dropped[axis]) {
      shape.push_back(input[axis]);
    }
  }
  return SetReshaped(op, shape);
}

absl::Status LowerExpandDims(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, AxisArgument(op, 1, op.rank(0) + 1));
  return op.SetOutput(InsertUnitAxis(op.builder(), op.input(0), axis));
}

absl::Status SetDims(LowerContext& op, Shape shape, Dims elements) {
  const ElementType element = op.output_encoding().element;
  if (element != ElementType::kInt32 && element != ElementType::kInt64) {
    return Invalid("the result is ", graph::ElementName(element),
                   ", but must be int32 or int64");
  }
  return op.SetOutput(
      op.builder().AddDims(element, std::move(shape), std::move(elements)));
}

absl::Status LowerShape(LowerContext& op) {
  return SetDims(op, {op.rank(0)}, op.shape(0));
}

absl::Status LowerRank(LowerContext& op) {
  return SetDims(op, {}, {op.rank(0)});
}

absl::Status LowerBroadcastArgs(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 1));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 1));
  WEEBILL_ASSIGN_OR_RETURN(Dims longer,
                           op.builder().DimsOf(op.input(0), false));
  WEEBILL_ASSIGN_OR_RETURN(Dims shorter,
                           op.builder().DimsOf(op.input(1), false));
  if (longer.size() < shorter.size()) longer.swap(shorter);
  for (size_t i = 0; i < shorter.size(); ++i) {
    Dim& extent = longer[longer.size() - shorter.size() + i];
    const Dim& other = shorter[i];
    WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
        (extent - 1) * (other - 1) * (extent - other), 0,
        "the mismatch between two extents that must broadcast"));
    extent = Broadcast(extent, other);
  }
  return SetDims(op, {std::ssize(longer)}, longer);
}

// The reader has expanded the constant already.
absl::Status LowerDensify(LowerContext& op) {
  return op.SetOutput(op.input(0));
}

constexpr Lowering kShapeRows[] = {
    {Builtin::BROADCAST_ARGS, LowerBroadcastArgs, {2}, "int32, int64"},
    {Builtin::DENSIFY, LowerDensify, {1}, "all but int4", "Expanded at load."},
    {Builtin::EXPAND_DIMS,
     LowerExpandDims,
     {2},
     "all",
     "The axis is a constant."},
    {Builtin::RANK, LowerRank, {1}, "all"},
    {Builtin::RESHAPE, LowerReshape, {1, 1}, "all"},
    {Builtin::SHAPE, LowerShape, {1}, "all"},
    {Builtin::SQUEEZE,
     LowerSqueeze,
     {1},
     "all",
     "Without axes, a dynamic dimension stays even when it turns out to be 1."},
};

}  // namespace

std::span<const Lowering> ShapeLowerings() { return kShapeRows; }

}  // namespace weebill::formats::tflite
