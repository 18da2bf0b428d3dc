// Operators that write by index.

#include "ops/indexing/scatter.h"

#include <limits>

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/indexing/range.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/slice.h"

namespace weebill::formats::tflite {
namespace {

using schema::ScatterReduction;

absl::Status LowerOneHot(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Dims depth, SizeArgument(op, 1, "the depth"));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId on, ConvertedInput(op, 2));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId off, ConvertedInput(op, 3));
  ops::OneHot one_hot;
  one_hot.attrs.axis = op.options<fb::OneHotOptions>().axis();
  return op.SetOutput(op.builder().Add(one_hot, {op.input(0), on, off},
                                       {.dims = std::move(depth)}));
}

absl::Status LowerDynamicUpdateSlice(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId base, RelabelledInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId update, RelabelledInput(op, 1));
  return op.SetOutput(
      op.builder().Add(ops::UpdateSlice{}, {base, update, op.input(2)}));
}

absl::Status LowerScatterNd(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId updates, op.StoredInput(1));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, ShapeArgument(op, 2));
  const ElementType element = ElementOf(op.builder(), updates);
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId zeros,
      ops::AddZeros(op.builder(), {element, std::move(shape)}));
  return op.SetOutput(ops::AddScatterNd(
      op.builder(), zeros, op.input(0), updates,
      element == ElementType::kBool ? ScatterReduction::kMaximum
                                    : ScatterReduction::kAdd));
}

absl::Status LowerSparseToDense(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 0, 2));
  WEEBILL_ASSIGN_OR_RETURN(const Shape shape, ShapeArgument(op, 1));
  const Dim count = op.rank(0) == 0 ? 1 : op.shape(0)[0];
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId positions,
      Reshaped(builder, op.input(0), {count, std::ssize(shape)}));
  WEEBILL_ASSIGN_OR_RETURN(ValueId values, RelabelledInput(op, 2));
  WEEBILL_ASSIGN_OR_RETURN(values, ops::AddBroadcast(builder, values, {count}));
  WEEBILL_ASSIGN_OR_RETURN(ValueId base, RelabelledInput(op, 3));
  WEEBILL_ASSIGN_OR_RETURN(base, Reshaped(builder, base, {}));
  WEEBILL_ASSIGN_OR_RETURN(base, ops::AddBroadcast(builder, base, shape));
  return op.SetOutput(ops::AddScatterNd(builder, base, positions, values,
                                        ScatterReduction::kReplace));
}

// Replaces the main diagonal of the last two axes.
absl::StatusOr<ValueId> AddSetDiagonal(ops::GraphBuilder& builder,
                                       ValueId matrices, ValueId diagonals) {
  const Shape shape = builder.shape(matrices);
  const Dim& rows = shape[shape.size() - 2];
  const Dim& columns = shape.back();
  Shape flat(shape.begin(), shape.end() - 1);
  flat.back() = rows * columns;
  WEEBILL_ASSIGN_OR_RETURN(ValueId value, Reshaped(builder, matrices, flat));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId places,
      ops::AddIndexRange(builder, 0, columns + 1, Min(rows, columns)));
  ops::Scatter scatter;
  scatter.attrs.axis = -1;
  WEEBILL_ASSIGN_OR_RETURN(value,
                           builder.Add(scatter, {value, places, diagonals}));
  return Reshaped(builder, value, shape);
}

absl::Status LowerMatrixDiag(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 1, graph::kMaxRank - 1));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId diagonals, op.StoredInput(0));
  TensorType type = op.builder().type(diagonals);
  type.shape.push_back(op.shape(0).back());
  WEEBILL_ASSIGN_OR_RETURN(const ValueId zeros,
                           ops::AddZeros(op.builder(), type));
  return op.SetOutput(AddSetDiagonal(op.builder(), zeros, diagonals));
}

absl::Status LowerMatrixSetDiag(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId matrices, RelabelledInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId diagonals, RelabelledInput(op, 1));
  return op.SetOutput(AddSetDiagonal(op.builder(), matrices, diagonals));
}

absl::Status LowerDilate(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims dilations, ShapeArgument(op, 1));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId input, RelabelledInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId fill, RelabelledInput(op, 2));
  return op.SetOutput(ops::AddDilate(op.builder(), input, dilations, fill));
}

// What an empty segment holds.
template <typename T>
graph::Constant Identity(ScatterReduction reduction) {
  using Limits = std::numeric_limits<T>;
  return graph::Constant::From<T>(
      {reduction == ScatterReduction::kMaximum    ? Limits::lowest()
       : reduction == ScatterReduction::kMinimum  ? Limits::max()
       : reduction == ScatterReduction::kMultiply ? T{1}
                                                  : T{0}});
}

// Reduces the slices of input 0 that input 1 gives the same number.
absl::Status LowerSegments(LowerContext& op, ScatterReduction reduction,
                           const Dim& segments) {
  const TensorType& data = op.type(0);
  const bool is_float = data.element == ElementType::kFloat32;
  if (!is_float && data.element != ElementType::kInt32) {
    return Unsupported("the data is ", ToString(data),
                       "; accepted: float32, int32");
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 0, data.rank()));
  Shape shape = {segments};
  shape.insert(shape.end(), data.shape.begin() + op.rank(1), data.shape.end());
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId base,
      op.builder().AddConstant({data.element, {}},
                               is_float ? Identity<float>(reduction)
                                        : Identity<int32_t>(reduction)));
  WEEBILL_ASSIGN_OR_RETURN(base, ops::AddBroadcast(op.builder(), base, shape));
  ops::Scatter scatter;
  scatter.attrs.reduction = reduction;
  scatter.attrs.skip_negative = op.builtin() != Builtin::SEGMENT_SUM;
  return op.SetOutput(
      op.builder().Add(scatter, {base, op.input(1), op.input(0)}));
}

absl::Status LowerUnsortedSegments(LowerContext& op) {
  using enum ScatterReduction;
  WEEBILL_ASSIGN_OR_RETURN(const Dims segments,
                           SizeArgument(op, 2, "num_segments"));
  const Builtin code = op.builtin();
  return LowerSegments(op,
                       code == Builtin::UNSORTED_SEGMENT_SUM    ? kAdd
                       : code == Builtin::UNSORTED_SEGMENT_PROD ? kMultiply
                       : code == Builtin::UNSORTED_SEGMENT_MIN  ? kMinimum
                                                                : kMaximum,
                       segments[0]);
}

// The last number gives the count. A -1 is put first, in case there are none.
absl::Status LowerSegmentSum(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 1));
  WEEBILL_ASSIGN_OR_RETURN(ValueId ids,
                           builder.AddDims(op.element(1), {1}, {-1}));
  WEEBILL_ASSIGN_OR_RETURN(ids, ops::AddConcat(builder, {ids, op.input(1)}, 0));
  WEEBILL_ASSIGN_OR_RETURN(ids, SliceAxis(builder, ids, 0, op.shape(1)[0], 1));
  WEEBILL_ASSIGN_OR_RETURN(const Dims last, builder.DimsOf(ids));
  return LowerSegments(op, ScatterReduction::kAdd, last[0] + 1);
}

constexpr DocText kSegmentTypes = "float32, int32";

constexpr Lowering kScatterRows[] = {
    {Builtin::ONE_HOT, LowerOneHot, {4}, "all"},
    {Builtin::DYNAMIC_UPDATE_SLICE, LowerDynamicUpdateSlice, {3}, "all"},
    {Builtin::SCATTER_ND,
     LowerScatterNd,
     {3},
     "float32, int8, uint8, int32, int64, bool"},
    {Builtin::SPARSE_TO_DENSE,
     LowerSparseToDense,
     {4},
     "all",
     "Indices are checked for range, and not for order, as in LiteRT."},
    {Builtin::MATRIX_DIAG, LowerMatrixDiag, {1}, "all"},
    {Builtin::MATRIX_SET_DIAG, LowerMatrixSetDiag, {2}, "all"},
    {Builtin::DILATE, LowerDilate, {3}, "all"},
    {Builtin::SEGMENT_SUM, LowerSegmentSum, {2}, kSegmentTypes},
    {Builtin::UNSORTED_SEGMENT_SUM, LowerUnsortedSegments, {3}, kSegmentTypes},
    {Builtin::UNSORTED_SEGMENT_PROD, LowerUnsortedSegments, {3}, kSegmentTypes},
    {Builtin::UNSORTED_SEGMENT_MIN, LowerUnsortedSegments, {3}, kSegmentTypes},
    {Builtin::UNSORTED_SEGMENT_MAX, LowerUnsortedSegments, {3}, kSegmentTypes},
};

}  // namespace

std::span<const Lowering> ScatterLowerings() { return kScatterRows; }

}  // namespace weebill::formats::tflite
