// Operators that read or write by index.

#include <algorithm>
#include <numeric>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/indexing/lookup.h"
#include "ops/indexing/scatter.h"

namespace weebill::formats::onnx {
namespace {

using schema::ScatterReduction;

absl::Status LowerGatherElements(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, op.rank(0)));
  Formula f(op);
  const Expr indices = f.input(1);
  const int last = indices.rank() - 1;
  Expr x = f.input(0);
  for (int i = 0; i <= last; ++i) {
    if (i != axis) x = x.Slice(i, 0, indices.extent(i));
  }
  return f.SetOutput(x.SwapAxes(axis, last)
                         .Gather(indices.SwapAxes(axis, last), last, last)
                         .SwapAxes(axis, last));
}

absl::Status LowerGatherNd(LowerContext& op) {
  const int64_t batch_dims = op.opset() >= 12 ? op.Int("batch_dims") : 0;
  const int limit = std::min(op.rank(0), op.rank(1));
  if (batch_dims < 0 || batch_dims >= limit) {
    return Invalid("batch_dims is ", batch_dims, ", but must be from 0 to ",
                   limit - 1);
  }
  const auto axis = static_cast<int>(batch_dims);
  WEEBILL_ASSIGN_OR_RETURN(
      const ops::FlatAccess flat,
      ops::AddFlatAccess(op.builder(), op.input(0), op.input(1),
                         {.negative_indices = true}, axis));
  Formula f(op);
  return f.SetOutput(
      Expr(f, flat.tensor).Gather({f, flat.indices}, axis, axis));
}

absl::StatusOr<ScatterReduction> ReadScatterReduction(LowerContext& op) {
  if (op.opset() < 16) return ScatterReduction::kReplace;
  // In the order of our own.
  WEEBILL_ASSIGN_OR_RETURN(
      const int choice,
      op.Choice("reduction", {"none", "add", "mul", "min", "max"}));
  return static_cast<ScatterReduction>(choice);
}

Expr ScatterAt(Expr base, Expr positions, Expr updates,
               ScatterReduction reduction, bool negative_indices = true) {
  Formula& f = base.formula();
  if (!f.ok()) return base;
  return f.Keep(ops::AddScatterNd(f.builder(), base.id(), positions.id(),
                                  updates.id(), reduction,
                                  {.negative_indices = negative_indices}));
}

// The position of each of `indices`, with its value as the coordinate on
// `axis`.
Expr PositionsAlong(Expr indices, int axis) {
  const Expr own = indices.Cast(ElementType::kInt64).AddAxis();
  std::vector<Expr> coordinates(indices.rank(), own);
  for (int i = 0; i < indices.rank(); ++i) {
    if (i == axis) continue;
    coordinates[i] =
        indices.formula()
            .Count(indices.extent(i), ElementType::kInt64, indices.rank() - i)
            .Broadcast(own.shape());
  }
  return coordinates.empty() ? own : Join(coordinates, indices.rank());
}

absl::Status LowerScatterElements(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(const ScatterReduction reduction,
                           ReadScatterReduction(op));
  Formula f(op);
  return f.SetOutput(ScatterAt(f.input(0), PositionsAlong(f.input(1), axis),
                               f.input(2), reduction));
}

absl::Status LowerScatterNd(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ScatterReduction reduction,
                           ReadScatterReduction(op));
  Formula f(op);
  return f.SetOutput(ScatterAt(f.input(0), f.input(1), f.input(2), reduction));
}

absl::Status LowerTensorScatter(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", -2, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(const int circular,
                           op.Choice("mode", {"linear", "circular"}));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, op.rank(0)));
  if (axis == 0) return Invalid("the axis is 0, but must come after the batch");
  Formula f(op);
  Shape leading = op.shape(1);
  leading.resize(axis + 1);
  Expr places = f.Count(leading.back());
  if (op.has_input(2)) {
    Shape column(axis + 1, 1);
    column[0] = leading[0];
    places = places + f.input(2).Reshape(column);
  }
  if (circular != 0) {
    places = places.Apply(schema::BinaryFunction::kFloorModulo,
                          f.Size(op.shape(0)[axis]));
  }
  return f.SetOutput(ScatterAt(
      f.input(0), PositionsAlong(places.Broadcast(leading), axis), f.input(1),
      ScatterReduction::kReplace, /*negative_indices=*/false));
}

absl::Status LowerOneHot(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", -1, op.rank(0) + 1));
  op.SetDataType(op.data_type(2));
  Formula f(op);
  const Dim depth = f.SizeInput(1, "the depth");
  const Expr values = f.input(2).Reshape({2});
  return f.SetOutput(
      f.Add(ops::OneHot{{.axis = axis}},
            {WrapNegative(f.input(0).Cast(ElementType::kInt64), depth),
             values.Slice(0, 1, 1), values.Slice(0, 0, 1)},
            {.dims = {depth}}));
}

absl::Status LowerReverseSequence(LowerContext& op) {
  ops::ReverseSequence reverse;
  WEEBILL_ASSIGN_OR_RETURN(reverse.attrs.batch_axis,
                           op.Axis("batch_axis", 1, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(reverse.attrs.sequence_axis,
                           op.Axis("time_axis", 0, op.rank(0)));
  return op.SetOutput(op.builder().Add(reverse, op.inputs()));
}

absl::Status LowerTrilu(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  Formula f(op);
  const Expr x = f.input(0);
  const Expr columns = f.Count(x.extent(-1));
  // The column of each row's element on the diagonal.
  Expr diagonal = f.Count(x.extent(-2), ElementType::kInt64, 1);
  if (op.has_input(1))
    diagonal =
        diagonal + Minimum(f.ScalarInput(1, "k"), f.Size(graph::kMaxElements));
  const Expr stays = op.Flag("upper", true) ? LessEqual(diagonal, columns)
                                            : LessEqual(columns, diagonal);
  return f.SetOutput(Where(stays, x, x.Like(0)));
}

absl::Status LowerEyeLike(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element,
                           OutputElement(op, "dtype", op.data_type(0)));
  Formula f(op);
  const Shape& shape = op.shape(0);
  const Expr offsets =
      f.Count(shape[1]) - f.Count(shape[0], ElementType::kInt64, 1);
  return f.SetOutput(Equal(offsets, f.Size(op.Int("k"))).Cast(element));
}

absl::Status LowerCenterCropPad(LowerContext& op) {
  std::vector<int64_t> all(op.rank(0));
  std::iota(all.begin(), all.end(), 0);
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int> axes,
                           ResolveAxes(op.Ints("axes", all), op.rank(0)));
  Formula f(op);
  const Dims sizes = f.DimsOf(f.input(1), static_cast<int>(axes.size()));
  Expr x = f.input(0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim kept = Min(x.extent(axes[i]), sizes[i]);
    const Dim before = FloorDiv(sizes[i] - kept, 2);
    x = x.Slice(axes[i], FloorDiv(x.extent(axes[i]) - kept, 2), kept)
            .Pad(axes[i], before, sizes[i] - kept - before);
  }
  return f.SetOutput(x);
}

constexpr DocText kScatterNote =
    "Reductions take float, int8, uint8, int32 and int64.";

constexpr Lowering kIndexingRows[] = {
    {"CenterCropPad", LowerCenterCropPad, {18}, {2}, "axes"},
    {"EyeLike", LowerEyeLike, {9}, {1}, "dtype k"},
    {"GatherElements", LowerGatherElements, {11}, {2}, "axis"},
    {"GatherND", LowerGatherNd, {11}, {2}, "batch_dims"},
    {"OneHot", LowerOneHot, {9}, {3}, "axis"},
    {"ReverseSequence",
     LowerReverseSequence,
     {10},
     {2},
     "batch_axis time_axis"},
    {"Scatter", LowerScatterElements, {9, 10}, {3}, "axis"},
    {"ScatterElements",
     LowerScatterElements,
     {11},
     {3},
     "axis reduction",
     kScatterNote},
    {"ScatterND", LowerScatterNd, {11}, {3}, "reduction", kScatterNote},
    {"TensorScatter", LowerTensorScatter, {24}, {2, 1}, "axis mode"},
    {"Trilu", LowerTrilu, {14}, {1, 1}, "upper"},
};

}  // namespace

std::span<const Lowering> IndexingLowerings() { return kIndexingRows; }

}  // namespace weebill::formats::onnx
