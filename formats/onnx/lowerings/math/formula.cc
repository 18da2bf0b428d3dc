#include "formats/onnx/lowerings/math/formula.h"

#include <utility>

#include "ops/indexing/range.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/transpose.h"
#include "ops/product/matmul.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/reduce/reduce.h"

namespace weebill::formats::onnx {

using schema::BinaryFunction;

ElementType Expr::element() const {
  return id_ == kNoValue ? ElementType::kFloat32
                         : ElementOf(formula_->builder(), id_);
}

Shape Expr::shape() const {
  return id_ == kNoValue ? Shape() : formula_->builder().shape(id_);
}

int Expr::rank() const {
  return id_ == kNoValue ? 0 : formula_->builder().rank(id_);
}

Dim Expr::extent(int axis) const {
  if (axis < 0) axis += rank();
  return axis >= 0 && axis < rank() ? shape()[axis] : 1;
}

Expr Expr::Like(double number) const {
  return formula_->Number(number, element());
}

Expr Expr::LikeSize(DimRef size) const {
  return formula_->Size(size).Cast(element());
}

Expr Expr::Cast(ElementType element) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(formula_->op().math().Cast(id_, element));
}

Expr Expr::Apply(schema::UnaryFunction function, float alpha,
                 float beta) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(formula_->op().math().Apply(
      {.function = function, .alpha = alpha, .beta = beta}, id_));
}

Expr Expr::Apply(BinaryFunction function, Expr other) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(formula_->op().math().Apply(function, id_, other.id_));
}

Expr Expr::Reduce(schema::ReduceFunction function, absl::Span<const int> axes,
                  bool keep_dims) const {
  if (axes.empty()) return *this;
  return formula_->Add(ops::Reduce{{.function = function,
                                    .axes = {axes.begin(), axes.end()},
                                    .keep_dims = keep_dims}},
                       {*this});
}

Expr Expr::IndexOfExtreme(int axis, bool minimum) const {
  return formula_->Add(ops::ArgExtreme{{.axis = axis, .minimum = minimum}},
                       {*this}, {.result = Encoding{ElementType::kInt64}});
}

Expr Expr::Reshape(const Shape& shape) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(Reshaped(formula_->builder(), id_, shape));
}

Expr Expr::Flatten() const { return Reshape({ElementCount(shape())}); }

Expr Expr::AddAxis() const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(InsertUnitAxis(formula_->builder(), id_, rank()));
}

Expr Expr::Broadcast(const Shape& shape) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(ops::AddBroadcast(formula_->builder(), id_, shape));
}

Expr Expr::Transpose(absl::Span<const int> permutation) const {
  if (!formula_->ok() || std::ranges::is_sorted(permutation)) return *this;
  return formula_->Keep(ops::AddTranspose(
      formula_->builder(), id_, {permutation.begin(), permutation.end()}));
}

Expr Expr::SwapAxes(int a, int b) const {
  if (!formula_->ok()) return *this;
  std::vector<int> permutation = AllAxes(rank());
  std::swap(permutation[a], permutation[b]);
  return Transpose(permutation);
}

Expr Expr::MoveAxis(int from, int to) const {
  return formula_->ok() ? Transpose(MovingAxis(rank(), from, to)) : *this;
}

Expr Expr::Slice(int axis, DimRef start, DimRef size, int64_t step) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(
      SliceAxis(formula_->builder(), id_, axis, start, size, step));
}

Expr Expr::Reverse(int axis) const {
  return Slice(axis, extent(axis) - 1, extent(axis), -1);
}

Expr Expr::Pad(int axis, DimRef before, DimRef after) const {
  if (!formula_->ok()) return *this;
  return formula_->Keep(PadAxis(formula_->builder(), id_, axis, before, after));
}

Expr Expr::Gather(Expr indices, int axis, int batch_dims) const {
  return formula_->Add(
      ops::Gather{
          {.axis = axis, .batch_dims = batch_dims, .negative_indices = true}},
      {*this, indices});
}

Expr operator+(Expr a, Expr b) { return a.Apply(BinaryFunction::kAdd, b); }
Expr operator-(Expr a, Expr b) { return a.Apply(BinaryFunction::kSubtract, b); }
Expr operator*(Expr a, Expr b) { return a.Apply(BinaryFunction::kMultiply, b); }
Expr operator/(Expr a, Expr b) { return a.Apply(BinaryFunction::kDivide, b); }
Expr operator+(Expr a, double b) { return b == 0 ? a : a + a.Like(b); }
Expr operator-(Expr a, double b) { return a + -b; }
Expr operator-(double a, Expr b) { return b.Like(a) - b; }
Expr operator*(Expr a, double b) { return b == 1 ? a : a * a.Like(b); }
Expr operator/(Expr a, double b) { return b == 1 ? a : a / a.Like(b); }
Expr Equal(Expr a, Expr b) { return a.Apply(BinaryFunction::kEqual, b); }
Expr Less(Expr a, Expr b) { return a.Apply(BinaryFunction::kLess, b); }
Expr LessEqual(Expr a, Expr b) {
  return a.Apply(BinaryFunction::kLessEqual, b);
}
Expr Minimum(Expr a, Expr b) { return a.Apply(BinaryFunction::kMinimum, b); }
Expr Maximum(Expr a, Expr b) { return a.Apply(BinaryFunction::kMaximum, b); }

Expr Where(Expr condition, Expr if_true, Expr if_false) {
  Formula& f = condition.formula();
  if (!f.ok()) return condition;
  return f.Keep(
      f.op().math().Select(condition.id(), if_true.id(), if_false.id()));
}

Expr Join(absl::Span<const Expr> parts, int axis) {
  Formula& f = parts[0].formula();
  if (!f.ok()) return parts[0];
  ValueIds ids;
  for (const Expr& part : parts) ids.push_back(part.id());
  return f.Keep(ops::AddConcat(f.builder(), ids, axis));
}

Expr MatrixProduct(Expr a, Expr b, bool transpose_b) {
  return a.formula().Add(ops::MatMul{{.transpose_b = transpose_b}}, {a, b});
}

Expr WrapNegative(Expr index, DimRef extent) {
  return Where(Less(index, index.Like(0)), index + index.LikeSize(extent),
               index);
}

Expr Formula::ScalarInput(int i, std::string_view what) {
  return Keep(op_.ScalarInput(i, what));
}

Dim Formula::SizeInput(int i, std::string_view what) {
  Dim size = DimsOf(ScalarInput(i, what).Cast(ElementType::kInt64), 1)[0];
  RequireAtLeast(size, 0, what);
  return size;
}

Expr Formula::Number(double number, ElementType element) {
  return Keep(op_.math().Scalar(number, element));
}

Expr Formula::Size(DimRef size) {
  return Keep(builder().AddDims(ElementType::kInt64, {}, {*size}));
}

Expr Formula::Sizes(const Dims& sizes) {
  return Keep(
      builder().AddDims(ElementType::kInt64, {std::ssize(sizes)}, sizes));
}

Expr Formula::Count(DimRef count, ElementType element, int axes_after) {
  Shape shape(1 + axes_after, 1);
  shape[0] = *count;
  return Keep(ops::AddIndexRange(builder(), 0, 1, *count))
      .Cast(element)
      .Reshape(shape);
}

Dims Formula::DimsOf(Expr sizes, int count) {
  if (ok()) {
    absl::StatusOr<Dims> dims =
        builder().DimsOf(sizes.id(), /*may_be_negative=*/false);
    Require(dims.status());
    if (ok()) RequireEqual(std::ssize(*dims), count, "the number of sizes");
    if (ok()) return *std::move(dims);
  }
  Dims ones(count, 1);
  return ones;
}

void Formula::RequireEqual(DimRef a, DimRef b, std::string_view what) {
  Require(builder().RequireEqual(*a, *b, what));
}

void Formula::RequireAtLeast(DimRef a, DimRef b, std::string_view what) {
  Require(builder().RequireAtLeast(*a, *b, what));
}

Expr Formula::Keep(const Term& value) {
  Require(value.status());
  return {*this, value.value_or(kNoValue)};
}

std::vector<Expr> Formula::AddNode(std::shared_ptr<const ops::Op> op,
                                   std::initializer_list<Expr> inputs,
                                   ops::NodeArgs args, int count) {
  std::vector<Expr> outputs(count, {*this, kNoValue});
  if (!ok()) return outputs;
  ValueIds ids;
  for (const Expr& input : inputs) ids.push_back(input.id());
  const absl::StatusOr<ValueIds> made = builder().AddNode(
      ops::MakeNode(std::move(op), std::move(ids), std::move(args)));
  Require(made.status());
  for (int i = 0; ok() && i < count; ++i) outputs[i] = {*this, (*made)[i]};
  return outputs;
}

Expr Formula::AddSingle(std::shared_ptr<const ops::Op> op,
                        std::initializer_list<Expr> inputs,
                        ops::NodeArgs&& args) {
  return AddNode(std::move(op), inputs, std::move(args), 1)[0];
}

absl::Status Formula::SetOutput(Expr value, int i) {
  if (ok()) Require(op_.SetOutput(value.id(), i));
  return status_;
}

absl::Status Formula::SetOutputs(std::initializer_list<Expr> values) {
  int i = 0;
  for (const Expr& value : values) Require(SetOutput(value, i++));
  return status_;
}

AroundAxis SplitAround(const Shape& shape, Expr axis) {
  Formula& f = axis.formula();
  const Expr extents = f.Sizes(shape);
  const Expr axes = f.Count(std::ssize(shape));
  const Expr is_axis = Equal(axes, axis);
  const auto product = [&](Expr among) {
    return Where(among, extents, f.Size(1))
        .Reduce(schema::ReduceFunction::kProduct, {0}, true);
  };
  const Expr found = is_axis.Cast(ElementType::kInt64)
                         .Reduce(schema::ReduceFunction::kSum, {0}, true);
  const Dims sizes = f.DimsOf(Join({product(Less(axes, axis)), product(is_axis),
                                    product(Less(axis, axes)), found},
                                   0),
                              4);
  f.RequireEqual(sizes[3], 1,
                 "the number of the input's axes that the axis names");
  return {sizes[0], sizes[1], sizes[2], is_axis};
}

absl::StatusOr<ElementType> OutputElement(LowerContext& op,
                                          std::string_view attribute,
                                          DataType fallback) {
  const auto type =
      static_cast<DataType>(op.Int(attribute, static_cast<int64_t>(fallback)));
  op.SetDataType(type);
  return InnerElement(type);
}

}  // namespace weebill::formats::onnx
