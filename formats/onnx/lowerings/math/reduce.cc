// Operators that combine the elements along some axes.

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "formats/onnx/lowerings/math/softmax.h"
#include "ops/indexing/ranking.h"
#include "ops/indexing/scatter.h"
#include "ops/reduce/cumulative_sum.h"
#include "ops/reduce/softmax.h"

namespace weebill::formats::onnx {
namespace {

using schema::ReduceFunction;
using schema::UnaryFunction;

// Reduces tensors that have the shape of input 0.
class Reducer {
 public:
  // No axes mean all, unless `none_if_empty`.
  Reducer(Formula& f, const std::vector<int64_t>& axes, bool none_if_empty) {
    const int rank = f.op().rank(0);
    std::array<bool, graph::kMaxRank> named = {};
    for (const int64_t given : axes) {
      const absl::StatusOr<int> axis = graph::ResolveAxis(given, rank);
      f.Require(axis.status());
      if (axis.ok()) named[*axis] = true;
    }
    for (int axis = 0; axis < rank; ++axis) {
      if (axes.empty() ? !none_if_empty : named[axis]) axes_.push_back(axis);
    }
  }

  // For `count` axes that come from data.
  Reducer(Formula& f, Expr axes, int count) {
    const int rank = f.op().rank(0);
    const Expr extents = f.Sizes(f.op().shape(0));
    const Expr reduces = Equal(f.Count(rank, ElementType::kInt64, 1),
                               WrapNegative(axes.Flatten(), rank))
                             .Reduce(ReduceFunction::kAny, {1});
    // Ties keep their order, so these are the axes that stay.
    const Expr staying = f.AddNode(
        ops::MakeOp(ops::TopK{}), {reduces.Apply(UnaryFunction::kNot)},
        {{rank - count}, Encoding{ElementType::kInt64}}, 2)[1];
    const Expr found = reduces.Cast(ElementType::kInt64)
                           .Reduce(ReduceFunction::kSum, {0}, true);
    const Dims sizes = f.DimsOf(Join({Where(reduces, extents, f.Size(1)),
                                      Where(reduces, f.Size(1), extents),
                                      extents.Gather(staying), found},
                                     0),
                                3 * rank - count + 1);
    f.RequireEqual(sizes.back(), count,
                   "the number of the input's axes that the axes name");
    reduced_.assign(sizes.begin(), sizes.begin() + rank);
    kept_.assign(sizes.begin() + rank, sizes.begin() + 2 * rank);
    dropped_.assign(sizes.begin() + 2 * rank, sizes.end() - 1);
  }

  Expr Apply(ReduceFunction function, Expr x, bool keep_dims) const {
    if (!x.formula().ok()) return x;
    if (!reduced_.empty()) return ApplyByData(function, x, keep_dims);
    if (x.element() != ElementType::kFloat32)
      return x.Reduce(function, axes_, keep_dims);
    // The tuned kernels take one run of neighbouring axes.
    for (auto end = axes_.end(); end != axes_.begin();) {
      auto begin = end - 1;
      while (begin != axes_.begin() && begin[-1] + 1 == *begin) --begin;
      x = x.Reduce(function, absl::MakeSpan(&*begin, end - begin), keep_dims);
      end = begin;
    }
    return x;
  }

 private:
  // Each axis is reduced in turn, over its whole extent or over 1.
  Expr ApplyByData(ReduceFunction function, Expr x, bool keep_dims) const {
    const Shape shape = x.shape();
    const bool is_mean = function == ReduceFunction::kMean;
    Dim outer = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Dim inner =
          kept_[axis] * graph::ElementCount(std::span(shape).subspan(axis + 1));
      x = x.Reshape({outer, reduced_[axis], inner})
              .Reduce(is_mean ? ReduceFunction::kSum : function, {1});
      outer *= kept_[axis];
    }
    if (is_mean) x = x / x.LikeSize(ElementCount(reduced_));
    return x.Reshape(keep_dims ? kept_ : dropped_);
  }

  std::vector<int> axes_;
  // Where the axes come from data: each extent if it is reduced and else 1, the
  // other way round, and the extents that stay.
  Dims reduced_;
  Dims kept_;
  Dims dropped_;
};

absl::StatusOr<Reducer> ReadReducer(Formula& f) {
  LowerContext& op = f.op();
  if (op.opset() < (op.op_type() == "ReduceSum" ? 13 : 18)) {
    if (op.has_input(1))
      return Invalid("the axes are an input, but in opset ", op.opset(),
                     " they are an attribute");
    return Reducer(f, op.Ints("axes"), false);
  }
  const bool none_if_empty = op.Flag("noop_with_empty_axes");
  const Dim count = op.has_input(1) ? ElementCount(op.shape(1)) : 0;
  if (count == 0) return Reducer(f, std::vector<int64_t>(), none_if_empty);
  if (!op.is_constant(1) && count.is_static() && count.value() <= op.rank(0)) {
    return Reducer(f, f.input(1), static_cast<int>(count.value()));
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                           op.ConstantInts(1, "the axes"));
  return Reducer(f, axes, none_if_empty);
}

using Reduction = Expr (*)(const Reducer& reducer, Expr x, bool keep_dims);

absl::Status SetReduced(LowerContext& op, Reduction reduction) {
  Formula f(op);
  WEEBILL_ASSIGN_OR_RETURN(const Reducer reducer, ReadReducer(f));
  return f.SetOutput(reduction(reducer, f.input(0), op.Flag("keepdims", true))
                         .Cast(op.element(0)));
}

template <Reduction kReduction>
absl::Status LowerReduce(LowerContext& op) {
  return SetReduced(op, kReduction);
}

Expr AsReal(Expr x) {
  return graph::IsFloat(x.element()) ? x : x.Cast(ElementType::kFloat64);
}

template <ReduceFunction kFunction, ReduceFunction kOnBool = kFunction>
Expr PlainOf(const Reducer& reducer, Expr x, bool keep_dims) {
  return reducer.Apply(x.element() == ElementType::kBool ? kOnBool : kFunction,
                       x, keep_dims);
}

template <UnaryFunction kFunction>
Expr SumOf(const Reducer& reducer, Expr x, bool keep_dims) {
  return reducer.Apply(ReduceFunction::kSum, x.Apply(kFunction), keep_dims);
}

Expr LengthOf(const Reducer& reducer, Expr x, bool keep_dims) {
  return SumOf<UnaryFunction::kSquare>(reducer, AsReal(x), keep_dims)
      .Apply(UnaryFunction::kSqrt);
}

Expr LogSumOf(const Reducer& reducer, Expr x, bool keep_dims) {
  return reducer.Apply(ReduceFunction::kSum, AsReal(x), keep_dims)
      .Apply(UnaryFunction::kLog);
}

Expr LogSumExpOf(const Reducer& reducer, Expr x, bool keep_dims) {
  x = AsReal(x);
  // It is finite, so that an infinity less this is no NaN.
  constexpr float kMost = std::numeric_limits<float>::max();
  const Expr shift = reducer.Apply(ReduceFunction::kMaximum, x, true)
                         .Apply(UnaryFunction::kClamp, -kMost, kMost);
  const Expr log = SumOf<UnaryFunction::kExp>(reducer, x - shift, keep_dims)
                       .Apply(UnaryFunction::kLog);
  return log + shift.Reshape(log.shape());
}

absl::Status LowerLpNormalization(LowerContext& op) {
  const int64_t p = op.Int("p", 2);
  if (p != 1 && p != 2) return Invalid("p is ", p, ", but must be 1 or 2");
  Formula f(op);
  const Expr x = f.input(0);
  const Reducer reducer(f, {op.Int("axis", -1)}, false);
  const Expr norm = p == 1 ? SumOf<UnaryFunction::kAbs>(reducer, x, true)
                           : LengthOf(reducer, x, true);
  return f.SetOutput(x / Where(Equal(norm, x.Like(0)), x.Like(1), norm));
}

absl::Status LowerMeanVarianceNormalization(LowerContext& op) {
  Formula f(op);
  const Reducer reducer(f, op.Ints("axes", {0, 2, 3}), false);
  const Expr centred =
      f.input(0) - reducer.Apply(ReduceFunction::kMean, f.input(0), true);
  const Expr variance = reducer.Apply(
      ReduceFunction::kMean, centred.Apply(UnaryFunction::kSquare), true);
  return f.SetOutput(centred / (variance.Apply(UnaryFunction::kSqrt) + 1e-9));
}

absl::Status LowerArgMinOrMax(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
  Formula f(op);
  const Expr x = f.input(0);
  const bool last = op.opset() >= 12 && op.Flag("select_last_index");
  Expr index = (last ? x.Reverse(axis) : x)
                   .IndexOfExtreme(axis, op.op_type() == "ArgMin");
  if (last) index = f.Size(x.extent(axis) - 1) - index;
  Shape kept = x.shape();
  kept[axis] = 1;
  return f.SetOutput(op.Flag("keepdims", true) ? index.Reshape(kept) : index);
}

Expr AlongLastAxis(std::string_view op_type, Expr x) {
  Formula& f = x.formula();
  if (op_type != "Hardmax")
    return f.Add(ops::Softmax{{.log = op_type == "LogSoftmax"}}, {x});
  return f.Add(ops::OneHot{{.axis = -1}},
               {x.IndexOfExtreme(x.rank() - 1), x.Like(1), x.Like(0)},
               {.dims = {x.extent(-1)}});
}

Expr AlongAnyAxis(Expr x, int axis, bool merges) {
  const std::string_view op_type = x.formula().op().op_type();
  const Shape shape = x.shape();
  const Dim inner = graph::ElementCount(std::span(shape).subspan(axis + 1));
  if (merges || inner == 1) {
    Shape rows(shape.begin(), shape.begin() + axis + 1);
    rows.back() *= inner;
    return AlongLastAxis(op_type, x.Reshape(rows)).Reshape(shape);
  }
  // The others keep their order, so for an image's channels this undoes the
  // move from NHWC.
  const int last = x.rank() - 1;
  return AlongLastAxis(op_type, x.MoveAxis(axis, last)).MoveAxis(last, axis);
}

absl::Status LowerSoftmaxFamily(LowerContext& op) {
  // Before opset 13, all axes from this one on are taken together.
  const bool merges = op.opset() < 13;
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           op.Axis("axis", merges ? 1 : -1, op.rank(0)));
  return op.SetOutput(AddSoftmaxFamily(op, op.input(0), axis, merges));
}

absl::Status LowerCumulative(LowerContext& op) {
  Formula f(op);
  const Expr x = f.input(0);
  const ops::CumulativeSum sum = {{.axis = 1,
                                   .exclusive = op.Flag("exclusive"),
                                   .reverse = op.Flag("reverse"),
                                   .product = op.op_type() == "CumProd"}};
  const Expr axis = f.ScalarInput(1, "the axis").Cast(ElementType::kInt64);
  const AroundAxis around =
      SplitAround(x.shape(), WrapNegative(axis, x.rank()));
  return f.SetOutput(
      f.Add(sum, {x.Reshape({around.outer, around.extent, around.inner})})
          .Reshape(x.shape()));
}

constexpr Lowering ReduceRow(std::string_view name,
                             absl::Status (*lower)(LowerContext&)) {
  return {name, lower, {1}, {1, 1}, "axes keepdims noop_with_empty_axes"};
}

constexpr Lowering kReduceRows[] = {
    {"ArgMax", LowerArgMinOrMax, {1}, {1}, "axis keepdims select_last_index"},
    {"ArgMin", LowerArgMinOrMax, {1}, {1}, "axis keepdims select_last_index"},
    {"CumProd", LowerCumulative, {26}, {2}, "exclusive reverse"},
    {"CumSum", LowerCumulative, {11}, {2}, "exclusive reverse"},
    {"Hardmax", LowerSoftmaxFamily, {1}, {1}, "axis"},
    {"LogSoftmax", LowerSoftmaxFamily, {1}, {1}, "axis"},
    {"LpNormalization", LowerLpNormalization, {1}, {1}, "axis p"},
    {"MeanVarianceNormalization",
     LowerMeanVarianceNormalization,
     {9},
     {1},
     "axes"},
    ReduceRow("ReduceL1", LowerReduce<SumOf<UnaryFunction::kAbs>>),
    ReduceRow("ReduceL2", LowerReduce<LengthOf>),
    ReduceRow("ReduceLogSum", LowerReduce<LogSumOf>),
    ReduceRow("ReduceLogSumExp", LowerReduce<LogSumExpOf>),
    ReduceRow(
        "ReduceMax",
        LowerReduce<PlainOf<ReduceFunction::kMaximum, ReduceFunction::kAny>>),
    ReduceRow("ReduceMean", LowerReduce<PlainOf<ReduceFunction::kMean>>),
    ReduceRow(
        "ReduceMin",
        LowerReduce<PlainOf<ReduceFunction::kMinimum, ReduceFunction::kAll>>),
    ReduceRow("ReduceProd", LowerReduce<PlainOf<ReduceFunction::kProduct>>),
    ReduceRow("ReduceSum", LowerReduce<PlainOf<ReduceFunction::kSum>>),
    ReduceRow("ReduceSumSquare", LowerReduce<SumOf<UnaryFunction::kSquare>>),
    {"Softmax", LowerSoftmaxFamily, {1}, {1}, "axis"},
};

}  // namespace

Term AddSoftmaxFamily(LowerContext& op, ValueId input, int axis, bool merges) {
  Formula f(op);
  const Expr result = AlongAnyAxis({f, input}, axis, merges);
  WEEBILL_RETURN_IF_ERROR(f.status());
  return result.id();
}

std::span<const Lowering> ReduceLowerings() { return kReduceRows; }

}  // namespace weebill::formats::onnx
