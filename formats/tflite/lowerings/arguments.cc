#include "formats/tflite/lowerings/arguments.h"

#include "ops/elementwise/unary.h"
#include "ops/movement/reshape.h"

namespace weebill::formats::tflite {
namespace {

// Other differences are left for the operator, or `SetOutput`, to refuse.
bool DiffersOnlyInScale(const Encoding& a, const Encoding& b) {
  return a.element == b.element && !SameEncoding(a, b);
}

}  // namespace

absl::StatusOr<Dims> CountedDims(const LowerContext& op, int i, size_t count,
                                 std::string_view what, bool may_be_negative) {
  WEEBILL_ASSIGN_OR_RETURN(Dims dims,
                           op.builder().DimsOf(op.input(i), may_be_negative));
  if (dims.size() != count) {
    return Invalid(what, " has ", dims.size(), " elements, but must have ",
                   count);
  }
  if (!may_be_negative) {
    for (const Dim& dim : dims) {
      WEEBILL_RETURN_IF_ERROR(op.builder().RequireAtLeast(dim, 0, what));
    }
  }
  return dims;
}

absl::StatusOr<Shape> ShapeArgument(const LowerContext& op, int i) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, 1));
  return op.builder().DimsOf(op.input(i), /*may_be_negative=*/false);
}

absl::StatusOr<int> AxisArgument(const LowerContext& op, int i, int rank) {
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> axes,
      op.builder().StaticValuesOf(op.input(i), "the axis"));
  if (axes.size() != 1) {
    return Invalid("there are ", axes.size(), " axes, but there must be one");
  }
  return graph::ResolveAxis(axes[0], rank);
}

absl::StatusOr<Dims> PairsArgument(const LowerContext& op, int i, size_t axes,
                                   std::string_view what) {
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims pairs,
      CountedDims(op, i, 2 * axes, what, /*may_be_negative=*/false));
  Dims counts(2 * axes);
  for (size_t axis = 0; axis < axes; ++axis) {
    counts[axis] = pairs[2 * axis];
    counts[axes + axis] = pairs[2 * axis + 1];
  }
  return counts;
}

absl::StatusOr<ValueId> ConvertedInput(const LowerContext& op, int i) {
  const Encoding& wanted = op.output_encoding();
  const TensorType type = op.type(i);
  if (!type.quantized() || !wanted.quantized() ||
      !DiffersOnlyInScale(type, wanted)) {
    return RelabelledInput(op, i);
  }
  ops::Unary convert;
  convert.attrs.function = schema::UnaryFunction::kConvert;
  return op.builder().Add(convert, {op.input(i)}, {.result = wanted});
}

absl::StatusOr<ValueId> RelabelledInput(const LowerContext& op, int i) {
  if (!DiffersOnlyInScale(op.type(i), op.output_encoding())) return op.input(i);
  return op.builder().Add(
      ops::Reshape{}, {op.input(i)},
      {.dims = op.shape(i), .result = op.output_encoding()});
}

}  // namespace weebill::formats::tflite
