#include "formats/tflite/lowerings/movement/arguments.h"

#include "formats/tflite/encoding.h"

namespace weebill::formats::tflite {
namespace {

// Other differences are left for the operator, or `SetOutput`, to refuse.
bool DiffersOnlyInScale(const Encoding& a, const Encoding& b) {
  return a.element == b.element && !SameEncoding(a, b);
}

// `DimsOf`, for vectors of any static length.
absl::StatusOr<Dims> ManyDimsOf(ops::GraphBuilder& builder, ValueId value,
                                int64_t count, bool may_be_negative) {
  constexpr int64_t kChunk = graph::kMaxSymbolicElements;
  if (count <= kChunk || builder.shape(value) != Shape{count}) {
    return builder.DimsOf(value, may_be_negative);
  }
  Dims dims;
  for (int64_t first = 0; first < count; first += kChunk) {
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId part,
        SliceAxis(builder, value, 0, first, std::min(kChunk, count - first)));
    WEEBILL_ASSIGN_OR_RETURN(const Dims more,
                             builder.DimsOf(part, may_be_negative));
    dims.insert(dims.end(), more.begin(), more.end());
  }
  return dims;
}

}  // namespace

absl::StatusOr<Dims> CountedDims(const LowerContext& op, int i, size_t count,
                                 std::string_view what, bool may_be_negative) {
  WEEBILL_ASSIGN_OR_RETURN(
      Dims dims, ManyDimsOf(op.builder(), op.input(i), count, may_be_negative));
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

Dims UnzipPairs(const Dims& pairs) {
  const size_t axes = pairs.size() / 2;
  Dims counts(pairs.size());
  for (size_t axis = 0; axis < axes; ++axis) {
    counts[axis] = pairs[2 * axis];
    counts[axes + axis] = pairs[2 * axis + 1];
  }
  return counts;
}

absl::StatusOr<Dims> PairsArgument(const LowerContext& op, int i, size_t axes,
                                   std::string_view what) {
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims pairs,
      CountedDims(op, i, 2 * axes, what, /*may_be_negative=*/false));
  return UnzipPairs(pairs);
}

absl::StatusOr<ValueId> ConvertedInput(const LowerContext& op, int i) {
  const Encoding& wanted = op.output_encoding();
  const TensorType& type = op.type(i);
  if (!type.quantized() || !wanted.quantized() ||
      !DiffersOnlyInScale(type, wanted)) {
    return RelabelledInput(op, i);
  }
  return op.math().Convert(op.input(i), wanted);
}

absl::StatusOr<ValueId> RelabelledInput(const LowerContext& op, int i) {
  if (!DiffersOnlyInScale(op.type(i), op.output_encoding())) return op.input(i);
  return Reinterpret(op.builder(), op.input(i), op.output_encoding());
}

absl::StatusOr<ValueId> IndexInput(const LowerContext& op, int i) {
  const ElementType element = op.element(i);
  if (!graph::IsInteger(element) || graph::ElementSize(element) >= 4) {
    return op.input(i);
  }
  return op.math().Cast(op.StoredInput(i), ElementType::kInt32);
}

}  // namespace weebill::formats::tflite
