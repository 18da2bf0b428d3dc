// Conversions, and the operators that are a float function between two of them.

#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/average_pool.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "formats/onnx/lowerings/math/softmax.h"
#include "formats/onnx/lowerings/quantized/grids.h"
#include "ops/movement/concat.h"
#include "ops/product/quantized/dynamic_quantize.h"

namespace weebill::formats::onnx {
namespace {

using schema::BinaryFunction;
using schema::UnaryFunction;

Term WidenedInput(const LowerContext& op, int i) {
  if (!op.has_input(i) || op.element(i) != ElementType::kInt4) {
    return op.input(i);
  }
  return op.math().Cast(op.input(i), ElementType::kInt8);
}

// Microsoft's domain has these two operators as well, in its version 1.
absl::StatusOr<Grid> ConversionGrid(LowerContext& op) {
  Grid grid = {op.input(1)};
  WEEBILL_ASSIGN_OR_RETURN(grid.zero_point, WidenedInput(op, 2));
  if (op.opset() >= 13 || op.opset() == 1) grid.axis = op.Int("axis", 1);
  if (op.opset() >= 21) grid.block_size = op.Int("block_size");
  return grid;
}

absl::Status LowerQuantizeLinear(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Grid grid, ConversionGrid(op));
  op.Ignore("saturate");   // It is for 8-bit floats.
  op.Ignore("precision");  // Half precision is computed in float everywhere.
  const DataType given = op.has_input(2) ? op.data_type(2) : DataType::kUint8;
  auto type =
      static_cast<DataType>(op.opset() >= 21 ? op.Int("output_dtype") : 0);
  if (type == DataType::kUndefined) type = given;
  WEEBILL_ASSIGN_OR_RETURN(ElementType element, InnerElement(type));
  std::optional<graph::IntegerRange> range;
  if (type == DataType::kUint4) range = {0, 15};
  if (type == DataType::kInt4) {
    range = graph::RangeOf(std::exchange(element, ElementType::kInt8));
  }
  const Arithmetic math = op.math();
  WEEBILL_ASSIGN_OR_RETURN(grid.scale,
                           math.Cast(grid.scale, ElementType::kFloat32));
  WEEBILL_RETURN_IF_ERROR(op.SetOutput(
      AddQuantize(op.builder(), math.Cast(op.input(0), ElementType::kFloat32),
                  grid, element, range)));
  op.SetDataType(type);
  return absl::OkStatus();
}

absl::Status LowerDequantizeLinear(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Grid grid, ConversionGrid(op));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId stored, WidenedInput(op, 0));
  WEEBILL_RETURN_IF_ERROR(
      op.SetOutput(AddDequantize(op.builder(), stored, grid)));
  const auto type =
      static_cast<DataType>(op.opset() >= 23 ? op.Int("output_dtype") : 0);
  if (type == DataType::kUndefined) return absl::OkStatus();
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element, InnerElement(type));
  if (element != ElementType::kFloat32) {
    return Invalid("'output_dtype' is ", DataTypeName(type),
                   ", but must be float, float16 or bfloat16");
  }
  op.SetDataType(type);
  return absl::OkStatus();
}

absl::Status LowerDynamicQuantizeLinear(LowerContext& op) {
  return op.SetOutputs(AddDynamicQuantize(op.builder(), op.input(0)));
}

absl::Status LowerQLinearBinary(LowerContext& op) {
  const BinaryFunction function = op.op_type() == "QLinearAdd"
                                      ? BinaryFunction::kAdd
                                      : BinaryFunction::kMultiply;
  return SetQuantizedOutput(op,
                            op.math().Apply(function, DequantizedInput(op, 0),
                                            DequantizedInput(op, 3)),
                            6);
}

absl::Status LowerQLinearSigmoid(LowerContext& op) {
  return SetQuantizedOutput(
      op, op.math().Apply(UnaryFunction::kSigmoid, DequantizedInput(op, 0)), 3);
}

absl::Status LowerQLinearLeakyRelu(LowerContext& op) {
  const schema::UnaryT leak = {.function = UnaryFunction::kLeakyRelu,
                               .alpha = op.Float("alpha", 0.01F)};
  return SetQuantizedOutput(op, op.math().Apply(leak, DequantizedInput(op, 0)),
                            3);
}

absl::Status LowerQLinearSoftmax(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", -1, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId x, DequantizedInput(op, 0));
  return SetQuantizedOutput(
      op, AddSoftmaxFamily(op, x, axis, /*merges=*/op.Int("opset") < 13), 3);
}

absl::Status LowerQLinearWhere(LowerContext& op) {
  return SetQuantizedOutput(
      op,
      op.math().Select(op.input(0), DequantizedInput(op, 1),
                       DequantizedInput(op, 4)),
      7);
}

absl::Status LowerQLinearConcat(LowerContext& op) {
  ValueIds parts;
  for (int i = 2; i < op.input_count(); i += 3) {
    WEEBILL_ASSIGN_OR_RETURN(parts.emplace_back(), DequantizedInput(op, i));
  }
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(2)));
  return SetQuantizedOutput(op, ops::AddConcat(op.builder(), parts, axis), 0);
}

absl::Status LowerQLinearGlobalAveragePool(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3, graph::kMaxRank));
  const int shift = op.Flag("channels_last") ? 1 : 0;
  return SetQuantizedOutput(
      op,
      ReduceSpan(op.builder(), schema::ReduceFunction::kMean,
                 DequantizedInput(op, 0), kFirstSpatialAxis - shift,
                 op.rank(0) - shift),
      3);
}

absl::Status LowerQLinearAveragePool(LowerContext& op) {
  if (op.Flag("channels_last")) {
    return Unsupported("'channels_last' is 1, but only 0 is supported");
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId x, DequantizedInput(op, 0));
  return SetQuantizedOutput(op, AddAveragePool(op, x, /*has_ceil_mode=*/true),
                            3);
}

constexpr DocText kConversionNote =
    "Integers only, and 4-bit ones not as a model's input or output.";
constexpr Opsets kMicrosoftOpsets = {1, 1};

constexpr Lowering kQuantizedFunctionRows[] = {
    {"DequantizeLinear",
     LowerDequantizeLinear,
     {10},
     {2, 1},
     "axis block_size output_dtype",
     kConversionNote},
    {"DynamicQuantizeLinear", LowerDynamicQuantizeLinear, {11}, {1, 0, 3}},
    {"QuantizeLinear",
     LowerQuantizeLinear,
     {10},
     {2, 1},
     "axis block_size output_dtype precision saturate",
     kConversionNote},
    {"com.microsoft.DequantizeLinear",
     LowerDequantizeLinear,
     kMicrosoftOpsets,
     {2, 1},
     "axis",
     kConversionNote},
    {"com.microsoft.QLinearAdd", LowerQLinearBinary, kMicrosoftOpsets, {2, 6}},
    {"com.microsoft.QLinearAveragePool",
     LowerQLinearAveragePool,
     kMicrosoftOpsets,
     {2, 3},
     "auto_pad ceil_mode channels_last count_include_pad kernel_shape! pads "
     "strides",
     "Channels first only."},
    {"com.microsoft.QLinearConcat",
     LowerQLinearConcat,
     kMicrosoftOpsets,
     {5, kAnyCount},
     "axis!"},
    {"com.microsoft.QLinearGlobalAveragePool",
     LowerQLinearGlobalAveragePool,
     kMicrosoftOpsets,
     {5},
     "channels_last"},
    {"com.microsoft.QLinearLeakyRelu",
     LowerQLinearLeakyRelu,
     kMicrosoftOpsets,
     {2, 3},
     "alpha"},
    {"com.microsoft.QLinearMul", LowerQLinearBinary, kMicrosoftOpsets, {2, 6}},
    {"com.microsoft.QLinearSigmoid",
     LowerQLinearSigmoid,
     kMicrosoftOpsets,
     {2, 3}},
    {"com.microsoft.QLinearSoftmax",
     LowerQLinearSoftmax,
     kMicrosoftOpsets,
     {2, 3},
     "axis opset!"},
    {"com.microsoft.QLinearWhere", LowerQLinearWhere, kMicrosoftOpsets, {9}},
    {"com.microsoft.QuantizeLinear",
     LowerQuantizeLinear,
     kMicrosoftOpsets,
     {2, 1},
     "axis",
     kConversionNote},
};

}  // namespace

absl::StatusOr<ValueIds> AddDynamicQuantize(ops::GraphBuilder& builder,
                                            ValueId reals) {
  WEEBILL_ASSIGN_OR_RETURN(
      ValueIds parts,
      builder.AddMany(ops::DynamicQuantize{{.divides = true}}, {reals}));
  WEEBILL_ASSIGN_OR_RETURN(
      parts[0], AddStoredAs(builder, parts[0], {ElementType::kUint8}));
  const Arithmetic math(builder);
  const Term raised = math.Apply(BinaryFunction::kAdd, parts[2],
                                 math.Scalar(128, ElementType::kInt32));
  WEEBILL_ASSIGN_OR_RETURN(parts[2], math.Cast(raised, ElementType::kUint8));
  return parts;
}

// No node of the file can use that int32, so the two nodes after it are ours.
std::optional<ValueId> DynamicZeroPointBehind(const LowerContext& op,
                                              ValueId zero_point) {
  const graph::Node* node = op.Producer(zero_point);
  for (int step = 0; step < 2; ++step) {
    if (node == nullptr || node->inputs.empty()) return std::nullopt;
    zero_point = node->inputs[0];
    node = zero_point == kNoValue ? nullptr : op.Producer(zero_point);
  }
  if (node == nullptr || !ops::As<ops::DynamicQuantize>(*node) ||
      zero_point != node->outputs[2]) {
    return std::nullopt;
  }
  return zero_point;
}

std::span<const Lowering> QuantizedFunctionLowerings() {
  return kQuantizedFunctionRows;
}

}  // namespace weebill::formats::onnx
