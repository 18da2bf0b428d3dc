#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_FORMULA_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_FORMULA_H_

// Array notation, for the operators that are composed of many nodes:
//
//   Formula f(op);
//   const Expr x = f.input(0);
//   return f.SetOutput(x / (x.Apply(kAbs) + 1));
//
// The formula keeps the first error, and adds no node after it.

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "formats/onnx/lowering.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::formats::onnx {

class Formula;

// A value of a formula. After an error it may be none, and then has no axes.
class Expr {
 public:
  Expr(Formula& formula, ValueId id) : formula_(&formula), id_(id) {}

  Formula& formula() const { return *formula_; }
  ValueId id() const { return id_; }
  ElementType element() const;
  Shape shape() const;
  int rank() const;
  // A negative axis counts from the end. One that is not there has extent 1.
  Dim extent(int axis) const;

  // Scalars of this value's type.
  Expr Like(double number) const;
  Expr LikeSize(DimRef size) const;

  Expr Cast(ElementType element) const;
  Expr Apply(schema::UnaryFunction function, float alpha = 0,
             float beta = 0) const;
  Expr Apply(schema::BinaryFunction function, Expr other) const;
  // `axes` rise.
  Expr Reduce(schema::ReduceFunction function, absl::Span<const int> axes,
              bool keep_dims = false) const;
  // Of the first largest, or smallest, along an axis, which the result lacks.
  Expr IndexOfExtreme(int axis, bool minimum = false) const;

  Expr Reshape(const Shape& shape) const;
  Expr Reshape(DimList shape) const { return Reshape(MakeDims(shape)); }
  Expr Flatten() const;
  // Gives it a new last axis.
  Expr AddAxis() const;
  Expr Broadcast(const Shape& shape) const;
  Expr Broadcast(DimList shape) const { return Broadcast(MakeDims(shape)); }
  Expr Transpose(absl::Span<const int> permutation) const;
  Expr SwapAxes(int a, int b) const;
  // The other axes keep their order.
  Expr MoveAxis(int from, int to) const;
  Expr Slice(int axis, DimRef start, DimRef size, int64_t step = 1) const;
  Expr Reverse(int axis) const;
  // Adds zeros.
  Expr Pad(int axis, DimRef before, DimRef after) const;
  // Negative indices count from the end.
  Expr Gather(Expr indices, int axis = 0, int batch_dims = 0) const;

 private:
  Formula* formula_;
  ValueId id_;
};

// Operands broadcast, and a number takes the type of the other.
Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
Expr operator+(Expr a, double b);
Expr operator-(Expr a, double b);
Expr operator-(double a, Expr b);
Expr operator*(Expr a, double b);
Expr operator/(Expr a, double b);
Expr Equal(Expr a, Expr b);
Expr Less(Expr a, Expr b);
Expr LessEqual(Expr a, Expr b);
Expr Minimum(Expr a, Expr b);
Expr Maximum(Expr a, Expr b);
Expr Where(Expr condition, Expr if_true, Expr if_false);
// Needs at least one part.
Expr Join(absl::Span<const Expr> parts, int axis);
// Over the last two axes.
Expr MatrixProduct(Expr a, Expr b, bool transpose_b = false);

// `index`, with `extent` added where it is negative.
Expr WrapNegative(Expr index, DimRef extent);

class Formula {
 public:
  explicit Formula(LowerContext& op) : op_(op) {}

  LowerContext& op() const { return op_; }
  ops::GraphBuilder& builder() const { return op_.builder(); }
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

  // Needs `has_input(i)`.
  Expr input(int i) { return {*this, op_.input(i)}; }
  // An input that must hold one element, with rank 0. `what` names it.
  Expr ScalarInput(int i, std::string_view what);
  // The same as a size, which may come from data.
  Dim SizeInput(int i, std::string_view what);

  Expr Number(double number, ElementType element = ElementType::kFloat32);
  // As int64: a scalar, and a vector.
  Expr Size(DimRef size);
  Expr Sizes(const Dims& sizes);
  // 0 to count - 1, with `axes_after` more axes of extent 1.
  Expr Count(DimRef count, ElementType element = ElementType::kInt64,
             int axes_after = 0);
  // The `count` elements of `sizes`, which must not be negative.
  Dims DimsOf(Expr sizes, int count);

  void Require(const absl::Status& status) { status_.Update(status); }
  void RequireEqual(DimRef a, DimRef b, std::string_view what);
  void RequireAtLeast(DimRef a, DimRef b, std::string_view what);

  // Takes what was added to the builder directly.
  Expr Keep(const Term& value);
  // Adds a node with `count` outputs.
  std::vector<Expr> AddNode(std::shared_ptr<const ops::Op> op,
                            std::initializer_list<Expr> inputs,
                            ops::NodeArgs args, int count);
  // Adds a node with one.
  template <typename T>
  Expr Add(T op, std::initializer_list<Expr> inputs, ops::NodeArgs args) {
    return AddSingle(ops::MakeOp(std::move(op)), inputs, std::move(args));
  }
  template <typename T>
  Expr Add(T op, std::initializer_list<Expr> inputs) {
    return AddSingle(ops::MakeOp(std::move(op)), inputs, {});
  }

  // These return the first error.
  absl::Status SetOutput(Expr value, int i = 0);
  absl::Status SetOutputs(std::initializer_list<Expr> values);

 private:
  Expr AddSingle(std::shared_ptr<const ops::Op> op,
                 std::initializer_list<Expr> inputs, ops::NodeArgs&& args);

  LowerContext& op_;
  absl::Status status_;
};

// A shape seen from one of its axes.
struct AroundAxis {
  Dim outer;  // The product of the extents before it.
  Dim extent;
  Dim inner;
  Expr is_axis;  // A bool for each axis.
};

// `axis` is a scalar in 0..rank-1, which may come from data.
AroundAxis SplitAround(const Shape& shape, Expr axis);

// The type that the attribute names, else `fallback`. It becomes the data type
// of output 0, and this returns how that is held.
absl::StatusOr<ElementType> OutputElement(LowerContext& op,
                                          std::string_view attribute,
                                          DataType fallback);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_FORMULA_H_
