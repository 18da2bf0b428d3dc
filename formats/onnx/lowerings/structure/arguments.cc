#include "formats/onnx/lowerings/structure/arguments.h"

#include <utility>

#include "formats/onnx/sizes.h"
#include "ops/movement/slice.h"

namespace weebill::formats::onnx {

Term ListInput(const LowerContext& op, int i, std::string_view what) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, 0, 1));
  const TensorType& type = op.type(i);
  const Dim length = ElementCount(type.shape);
  if (type.element != ElementType::kInt64 &&
      type.element != ElementType::kInt32) {
    return Invalid(what, " must be int64 or int32, but is ", ToString(type));
  }
  if (!length.is_static() || length.value() > graph::kMaxSymbolicElements) {
    return Unsupported(what, " must have a static length of ",
                       graph::kMaxSymbolicElements, " or less, but is ",
                       ToString(type));
  }
  return op.math().Cast(Reshaped(op.builder(), op.input(i), {length}),
                        ElementType::kInt64);
}

absl::StatusOr<Dims> ExtentsInput(const LowerContext& op, int i,
                                  std::string_view what) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId list, ListInput(op, i, what));
  WEEBILL_ASSIGN_OR_RETURN(
      Dims extents, SizesOf(op.builder(), list, /*may_be_negative=*/false));
  for (const Dim& extent : extents) {
    WEEBILL_RETURN_IF_ERROR(op.builder().RequireAtLeast(
        extent, 0, Joined({"an element of ", what})));
  }
  return extents;
}

std::optional<std::vector<int64_t>> StaticList(const LowerContext& op,
                                               ValueId list) {
  if (ExtentOf(op.builder(), list, 0) == 0) return std::vector<int64_t>();
  const std::optional<Dims> known =
      KnownElements(op.builder().graph().values[list]);
  return known ? graph::StaticValues(*known) : std::nullopt;
}

Term AddList(const LowerContext& op, Dims elements) {
  const Shape shape = {std::ssize(elements)};
  return op.builder().AddDims(ElementType::kInt64, shape, std::move(elements));
}

Term ListElement(const LowerContext& op, TermRef list, int64_t i) {
  return SliceAxis(op.builder(), list, 0, i, 1);
}

Term AddResolvedAxes(const LowerContext& op, ValueId axes, int rank) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const Dims stated, builder.DimsOf(axes));
  if (stated.size() > rank) {
    return Invalid("it names ", stated.size(), " axes, but the rank is ", rank);
  }
  Dims resolved;
  for (const Dim& axis : stated) {
    WEEBILL_RETURN_IF_ERROR(builder.RequireAtLeast(axis, -rank, "an axis"));
    WEEBILL_RETURN_IF_ERROR(
        builder.RequireAtLeast(rank - 1, axis, "the highest axis there is"));
    const Dim place = ops::CountFromEnd(axis, rank);
    for (const Dim& other : resolved) {
      WEEBILL_RETURN_IF_ERROR(
          builder.RequireAtLeast(Max(place - other, other - place), 1,
                                 "the distance between two axes"));
    }
    resolved.push_back(place);
  }
  return AddList(op, std::move(resolved));
}

}  // namespace weebill::formats::onnx
