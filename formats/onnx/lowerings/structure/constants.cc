// Operators that make a tensor, pass one on, or change its type.

#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/arguments.h"
#include "formats/onnx/node_state.h"
#include "formats/onnx/sizes.h"
#include "ops/elementwise/symbolic.h"
#include "ops/indexing/range.h"
#include "ops/movement/broadcast.h"

namespace weebill::formats::onnx {
namespace {

template <typename T>
Term AddNumbers(const LowerContext& op, ElementType element,
                std::vector<T> numbers, bool scalar) {
  const Shape shape = scalar ? Shape() : Shape{std::ssize(numbers)};
  return op.builder().AddConstant({element, shape},
                                  graph::Constant::From(std::move(numbers)));
}

// Empty if the node has no such attribute.
absl::StatusOr<Binding> TensorAttribute(const LowerContext& op,
                                        std::string_view name, bool sparse) {
  const Attribute* attribute = op.state().Take(
      name, sparse ? Attribute::Kind::kSparseTensor : Attribute::Kind::kTensor);
  if (attribute == nullptr) return Binding();
  return op.state().reader().AddTensor({attribute->bytes, sparse});
}

absl::Status LowerConstant(LowerContext& op) {
  using enum ElementType;
  if (op.has_attribute("value_int")) {
    return op.SetOutput(
        AddNumbers<int64_t>(op, kInt64, {op.Int("value_int")}, true));
  }
  if (op.has_attribute("value_ints")) {
    return op.SetOutput(AddNumbers(op, kInt64, op.Ints("value_ints"), false));
  }
  if (op.has_attribute("value_float")) {
    return op.SetOutput(
        AddNumbers<float>(op, kFloat32, {op.Float("value_float")}, true));
  }
  if (op.has_attribute("value_floats")) {
    return op.SetOutput(
        AddNumbers(op, kFloat32, op.Floats("value_floats"), false));
  }
  const bool sparse = op.has_attribute("sparse_value");
  WEEBILL_ASSIGN_OR_RETURN(
      const Binding constant,
      TensorAttribute(op, sparse ? "sparse_value" : "value", sparse));
  if (constant.empty()) return Invalid("it has no value");
  op.SetDataType(constant.type);
  return op.SetOutput(constant.value);
}

absl::Status LowerConstantOfShape(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Binding fill,
                           TensorAttribute(op, "value", /*sparse=*/false));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, ExtentsInput(op, 0, "the shape"));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId scalar,
                           fill.empty()
                               ? op.math().Scalar(0)
                               : Reshaped(op.builder(), fill.value, {}));
  op.SetDataType(fill.type);
  return op.SetOutput(
      ops::AddBroadcast(op.builder(), scalar, std::move(shape)));
}

absl::Status LowerRange(LowerContext& op) {
  // Halves are computed as floats, which is the default.
  if (op.opset() >= 27) op.Ignore("stash_type");
  const ElementType element = op.element(0);
  ValueId bounds[3];
  for (int i = 0; i < 3; ++i) {
    WEEBILL_ASSIGN_OR_RETURN(bounds[i], op.ScalarInput(i, "a bound"));
    if (element == ElementType::kInt16) {
      WEEBILL_ASSIGN_OR_RETURN(bounds[i],
                               op.math().Cast(bounds[i], ElementType::kInt32));
    }
  }
  // Whole floats are counted as integers, so that shapes can give the length.
  ValueId whole[3];
  bool all_whole = graph::IsFloat(element);
  for (int i = 0; i < 3 && all_whole; ++i) {
    const std::optional<Dims> traced =
        TraceIntegers(op.builder().graph(), bounds[i], /*round=*/false);
    all_whole = traced.has_value();
    if (!all_whole) break;
    WEEBILL_ASSIGN_OR_RETURN(
        whole[i], op.builder().AddDims(ElementType::kInt64, {}, *traced));
  }
  const ValueId* used = all_whole ? whole : bounds;
  return op.SetOutput(op.math().Cast(
      ops::AddRange(op.builder(), used[0], used[1], used[2]), element));
}

absl::Status LowerIdentity(LowerContext& op) {
  op.state().outputs()[0] = op.state().inputs()[0];
  return absl::OkStatus();
}

absl::Status LowerDropout(LowerContext& op) {
  op.Ignore(op.opset() < 12 ? "ratio" : "seed");
  if (op.has_input(2) && op.ConstantScalar(2) != 0 &&
      op.ConstantScalar(1) != 0) {
    // Training with a ratio of 0 drops nothing either.
    const Arithmetic math = op.math();
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId drops,
        math.Cast(math.Apply(
                      schema::BinaryFunction::kAnd,
                      op.ScalarInput(2, "the training mode"),
                      math.Cast(op.has_input(1) ? op.ScalarInput(1, "the ratio")
                                                : math.Scalar(1),
                                ElementType::kBool)),
                  ElementType::kInt64));
    WEEBILL_ASSIGN_OR_RETURN(const Dims flag, op.builder().DimsOf(drops));
    WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
        flag[0], 0, "the training mode, which is not supported,"));
  }
  if (op.needs_output(1)) {
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId kept,
        op.math().Scalar(1,
                         op.opset() < 10 ? op.element(0) : ElementType::kBool));
    WEEBILL_RETURN_IF_ERROR(
        op.SetOutput(ops::AddBroadcast(op.builder(), kept, op.shape(0)), 1));
  }
  return op.SetOutput(op.input(0));
}

absl::Status SetCast(LowerContext& op, DataType to) {
  // These concern only floats of 8 bits.
  op.Ignore("saturate");
  op.Ignore("round_mode");
  op.SetDataType(to);
  if (op.data_type(0) == to && to != DataType::kFloat16) {
    return op.SetOutput(op.input(0));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element, OuterElement(to));
  const Arithmetic math = op.math();
  if (to == DataType::kFloat16) {
    // It is held as a float, but must lose what a half cannot hold.
    return op.SetOutput(math.ToFloat(math.Cast(op.input(0), element)));
  }
  if (graph::IsInteger(element) && !op.is_constant(0)) {
    std::optional<Dims> sizes =
        TraceIntegers(op.builder().graph(), op.input(0), /*round=*/true);
    if (sizes) sizes = ops::IfRepresentable(*std::move(sizes), {element});
    if (sizes) {
      return op.SetOutput(op.builder().AddDims(element, op.shape(0), *sizes));
    }
  }
  return op.SetOutput(math.Cast(op.input(0), element));
}

absl::Status LowerCast(LowerContext& op) {
  return SetCast(op, static_cast<DataType>(op.Int("to")));
}

absl::Status LowerCastLike(LowerContext& op) {
  return SetCast(op, op.data_type(1));
}

constexpr Lowering kConstantRows[] = {
    {"Cast",
     LowerCast,
     {6},
     {1},
     "to! saturate round_mode",
     "Not to bfloat16 or to 4 bits."},
    {"CastLike", LowerCastLike, {15}, {2}, "saturate round_mode"},
    {"Constant",
     LowerConstant,
     {1},
     {0},
     "value sparse_value value_int value_ints value_float value_floats"},
    {"ConstantOfShape", LowerConstantOfShape, {9}, {1}, "value"},
    {"Dropout",
     LowerDropout,
     {7},
     {1, 2, 2},
     "ratio seed",
     "Not in training mode."},
    {"Identity", LowerIdentity, {1}, {1}, "", "", /*takes_sequences=*/true},
    {"Range", LowerRange, {11}, {3}, "stash_type"},
};

}  // namespace

std::span<const Lowering> ConstantLowerings() { return kConstantRows; }

}  // namespace weebill::formats::onnx
