// Operators that sort elements, or pick some by their values.

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/detection/detect.h"
#include "ops/indexing/ranking.h"
#include "ops/indexing/scatter.h"

namespace weebill::formats::onnx {
namespace {

// Reverses the order of values, and undoes itself.
Expr Mirrored(Expr x) {
  return x.Apply(graph::IsFloat(x.element()) ? schema::UnaryFunction::kNegate
                                             : schema::UnaryFunction::kNot);
}

// The `k` greatest along the last axis, and their indices.
std::vector<Expr> TopOf(Expr x, const Dim& k) {
  return x.formula().AddNode(ops::MakeOp(ops::TopK{}), {x},
                             {{k}, Encoding{ElementType::kInt64}}, 2);
}

absl::Status LowerTopK(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", -1, op.rank(0)));
  Formula f(op);
  const Dim k = op.opset() < 10 ? op.Int("k") : f.SizeInput(1, "k");
  const bool largest = op.opset() < 11 || op.Flag("largest", true);
  op.Ignore("sorted");
  const int last = op.rank(0) - 1;
  const Expr rows = f.input(0).SwapAxes(axis, last);
  const std::vector<Expr> top = TopOf(largest ? rows : Mirrored(rows), k);
  return f.SetOutputs(
      {(largest ? top[0] : Mirrored(top[0])).SwapAxes(axis, last),
       top[1].SwapAxes(axis, last)});
}

// One position to a row.
Expr NonZeroPositions(Expr x) {
  Formula& f = x.formula();
  return f.Add(ops::NonZero{}, {x},
               {.dims = f.DimsOf(f.Add(ops::CountNonZero{}, {x}), 1)});
}

absl::Status LowerNonZero(LowerContext& op) {
  Formula f(op);
  return f.SetOutput(NonZeroPositions(f.input(0)).SwapAxes(0, 1));
}

absl::Status LowerCompress(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 1));
  Formula f(op);
  const Expr x = op.has_attribute("axis") ? f.input(0) : f.input(0).Flatten();
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           op.Axis("axis", 0, std::max(x.rank(), 1)));
  const Expr condition =
      f.input(1).Slice(0, 0, Min(op.shape(1)[0], x.extent(axis)));
  return f.SetOutput(x.Gather(NonZeroPositions(condition).Flatten(), axis));
}

// For each slice along `axis`, how many come before it in dictionary order.
Expr SliceRanks(Expr x, int axis) {
  Shape others = x.shape();
  const Dim count = others[axis];
  others.erase(others.begin() + axis);
  const Dim length = ElementCount(others);
  const Expr rows = x.MoveAxis(axis, 0).Reshape({count, length});
  const Expr columns = rows.Reshape({count, 1, length});
  const auto first_lower = [&](Expr a, Expr b) {
    Formula& f = x.formula();
    return Where(Less(a, b), f.Count(length), f.Size(length))
        .Reduce(schema::ReduceFunction::kMinimum, {2});
  };
  return Less(first_lower(rows, columns), first_lower(columns, rows))
      .Cast(ElementType::kInt64)
      .Reduce(schema::ReduceFunction::kSum, {1});
}

absl::Status LowerUnique(LowerContext& op) {
  Formula f(op);
  const Expr x = op.has_attribute("axis") ? f.input(0) : f.input(0).Flatten();
  WEEBILL_RETURN_IF_ERROR(f.status());
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, x.rank()));
  const std::vector<Expr> found = f.AddNode(
      ops::MakeOp(ops::Unique{}), {x.rank() == 1 ? x : SliceRanks(x, axis)},
      {.result = Encoding{ElementType::kInt64}}, 3);
  const Dim count = f.DimsOf(found[2], 1)[0];
  // Combines what `updates` has for each index, from `start`.
  const auto collect = [&](schema::ScatterReduction reduction, const Dim& start,
                           Expr indices, Expr updates) {
    return f.Add(ops::Scatter{{.reduction = reduction}},
                 {f.Size(start).Broadcast({count}), indices, updates});
  };
  Expr inverse = found[1];
  if (op.Flag("sorted", true)) {
    const Expr order = TopOf(Mirrored(found[0].Slice(0, 0, count)), count)[1];
    inverse =
        collect(schema::ScatterReduction::kReplace, 0, order, f.Count(count))
            .Gather(inverse);
  }
  const Dim total = x.extent(axis);
  const Expr first = collect(schema::ScatterReduction::kMinimum, total, inverse,
                             f.Count(total));
  return f.SetOutputs({x.Gather(first, axis), first, inverse,
                       collect(schema::ScatterReduction::kAdd, 0, inverse,
                               f.Size(1).Broadcast({total}))});
}

absl::Status LowerNonMaxSuppression(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3));
  Formula f(op);
  Expr boxes = f.input(0);
  if (op.Flag("center_point_box")) {
    f.RequireEqual(boxes.extent(2), 4, "the length of a box");
    const Expr centres = boxes.Slice(2, 0, 2);
    const Expr halves = boxes.Slice(2, 2, 2) * 0.5;
    boxes = Join({centres - halves, centres + halves}, 2);
  }
  const auto scalar = [&](int i, std::string_view what, Expr fallback) {
    return op.has_input(i) ? f.ScalarInput(i, what) : fallback;
  };
  const Expr most = scalar(2, "the number of boxes for a class", f.Size(0));
  const Dims room = f.DimsOf(
      Maximum(Minimum(most, f.Size(graph::kMaxElements)), f.Size(0)), 1);
  const std::vector<Expr> chosen = f.AddNode(
      ops::MakeOp(ops::SuppressByClass{}),
      {boxes, f.input(1), scalar(3, "the overlap threshold", f.Number(0)),
       scalar(4, "the score threshold", f.Number(NAN))},
      {.dims = {Min(room[0], boxes.extent(1))}}, 2);
  return f.SetOutput(chosen[0].Slice(0, 0, f.DimsOf(chosen[1], 1)[0]));
}

constexpr Lowering kSelectionRows[] = {
    {"Compress", LowerCompress, {9}, {2}, "axis"},
    {"NonMaxSuppression",
     LowerNonMaxSuppression,
     {10},
     {2, 3},
     "center_point_box"},
    {"NonZero", LowerNonZero, {9}, {1}},
    {"TopK", LowerTopK, {1, 9}, {1, 0, 2}, "axis k!"},
    {"TopK",
     LowerTopK,
     {10},
     {2, 0, 2},
     "axis largest sorted",
     "Not uint64. NaN comes last."},
    {"Unique",
     LowerUnique,
     {11},
     {1, 0, 4},
     "axis sorted",
     "With an axis, time and memory grow with the square of its extent."},
};

}  // namespace

std::span<const Lowering> SelectionLowerings() { return kSelectionRows; }

}  // namespace weebill::formats::onnx
