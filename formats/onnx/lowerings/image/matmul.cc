#include "ops/product/matmul.h"

#include <algorithm>
#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/product.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/transpose.h"

namespace weebill::formats::onnx {
namespace {

// For the plain types that have no product kernel. It holds every term at once.
Term SumProducts(ops::GraphBuilder& builder, ValueId a, ValueId b) {
  const int a_rank = builder.rank(a);
  const int b_rank = builder.rank(b);
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(
      ExtentOf(builder, a, a_rank - 1), ExtentOf(builder, b, b_rank - 2),
      "the length of the left operand's rows"));
  const Term terms = Arithmetic(builder).Apply(
      schema::BinaryFunction::kMultiply, InsertUnitAxis(builder, a, a_rank),
      InsertUnitAxis(builder, b, b_rank - 2));
  const int depth_axis = std::max(a_rank, b_rank) - 1;
  return ReduceSpan(builder, schema::ReduceFunction::kSum, terms, depth_axis,
                    depth_axis + 1, /*keep_dims=*/false);
}

bool LacksKernel(ElementType element) {
  return element != ElementType::kFloat32 && graph::ElementSize(element) >= 4;
}

absl::Status LowerMatMul(LowerContext& op) {
  return op.SetOutput(AddMatMul(op.builder(), op.inputs()));
}

Term Scaled(const LowerContext& op, const Term& x, float factor) {
  if (!x.ok() || factor == 1) return x;
  const Arithmetic math = op.math();
  const ElementType element = ElementOf(op.builder(), *x);
  const ElementType real =
      graph::IsFloat(element) ? element : ElementType::kFloat64;
  return math.Cast(math.Apply(schema::BinaryFunction::kMultiply,
                              math.Cast(x, real), math.Scalar(factor, real)),
                   element);
}

Term GemmProduct(const LowerContext& op, const ops::MatMul& matmul,
                 ValueId bias) {
  ops::GraphBuilder& builder = op.builder();
  ValueId a = op.input(0);
  ValueId b = op.input(1);
  if (!LacksKernel(op.element(0))) return builder.Add(matmul, {a, b, bias});
  if (matmul.attrs.transpose_a) {
    WEEBILL_ASSIGN_OR_RETURN(a, ops::AddTranspose(builder, a, {1, 0}));
  }
  if (matmul.attrs.transpose_b) {
    WEEBILL_ASSIGN_OR_RETURN(b, ops::AddTranspose(builder, b, {1, 0}));
  }
  return SumProducts(builder, a, b);
}

absl::Status LowerGemm(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 2));
  ops::GraphBuilder& builder = op.builder();
  const ops::MatMul matmul = {
      {.transpose_a = op.Flag("transA"), .transpose_b = op.Flag("transB")}};
  const float alpha = op.Float("alpha", 1);
  const float beta = op.Float("beta", 1);
  if (!op.has_input(2) || beta == 0) {
    return op.SetOutput(Scaled(op, GemmProduct(op, matmul, kNoValue), alpha));
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(2, 0, 2));
  WEEBILL_ASSIGN_OR_RETURN(ValueId addend, Scaled(op, op.input(2), beta));
  const Dim& columns = op.shape(1)[matmul.attrs.transpose_b ? 0 : 1];
  const Shape& given = op.shape(2);
  if (alpha == 1 && !LacksKernel(op.element(0)) &&
      (given == Shape{columns} || given == Shape{1, columns})) {
    WEEBILL_ASSIGN_OR_RETURN(addend, Reshaped(builder, addend, {columns}));
    return op.SetOutput(GemmProduct(op, matmul, addend));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId product,
      Scaled(op, GemmProduct(op, matmul, kNoValue), alpha));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId sum,
      op.math().Apply(schema::BinaryFunction::kAdd, product, addend));
  // The product itself must not be the one that repeats.
  return op.SetOutput(ops::AddBroadcast(builder, sum, builder.shape(product)));
}

constexpr DocText kProductNote = "Only float and half have tuned kernels.";

constexpr Lowering kMatMulRows[] = {
    {"Gemm", LowerGemm, {7}, {2, 1}, "alpha beta transA transB", kProductNote},
    {"MatMul", LowerMatMul, {1}, {2}, {}, kProductNote},
};

}  // namespace

Term AddMatMul(ops::GraphBuilder& builder, ValueIds inputs,
               std::optional<Encoding> result) {
  if (builder.rank(inputs[0]) == 0 || builder.rank(inputs[1]) == 0) {
    return Invalid("an operand is a scalar, but each must have an axis");
  }
  const bool is_row = builder.rank(inputs[0]) == 1;
  const bool is_column = builder.rank(inputs[1]) == 1;
  if (is_row) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[0], InsertUnitAxis(builder, inputs[0], 0));
  }
  if (is_column) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[1], InsertUnitAxis(builder, inputs[1], 1));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId product,
      LacksKernel(ElementOf(builder, inputs[0]))
          ? SumProducts(builder, inputs[0], inputs[1])
          : builder.Add(ops::MatMul{}, inputs, {.result = std::move(result)}));
  Shape shape = builder.shape(product);
  if (is_row) shape.erase(shape.end() - 2);
  if (is_column) shape.pop_back();
  return Reshaped(builder, product, shape);
}

std::span<const Lowering> MatMulLowerings() { return kMatMulRows; }

}  // namespace weebill::formats::onnx
