// The rules of `FoldQuantization` that make integer products.

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "formats/onnx/quantized/linear.h"
#include "formats/onnx/quantized/rebuild.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"

namespace weebill::formats::onnx {
namespace {

using graph::Node;
using graph::Quantization;
using ops::kProductBias;
using ops::kProductInput;
using ops::kProductInputScales;
using ops::kProductInputZeroPoints;
using ops::kProductWeights;
using schema::BinaryFunction;

bool IsProductNode(const Node& node) {
  return ops::As<ops::Conv>(node) || ops::As<ops::TransposeConv>(node) ||
         ops::As<ops::MatMul>(node);
}

bool AppliesFunction(const Node* node, BinaryFunction function) {
  const auto* binary = node ? ops::As<ops::Binary>(*node) : nullptr;
  return binary != nullptr && binary->attrs.function == function;
}

// The weights' axis along which the output channels lie.
int ChannelAxisOf(const Node& product, int rank) {
  const auto* matmul = ops::As<ops::MatMul>(product);
  return matmul == nullptr ? 0 : rank - (matmul->attrs.transpose_b ? 2 : 1);
}

bool HasOneGroup(const Node& product) {
  const auto* conv = ops::As<ops::Conv>(product);
  const auto* transposed = ops::As<ops::TransposeConv>(product);
  return (conv == nullptr || conv->attrs.groups == 1) &&
         (transposed == nullptr || transposed->attrs.groups == 1);
}

// The float bias in steps of the sums, unless that would show in the result.
std::optional<ValueId> IntegerBias(ops::GraphBuilder& builder,
                                   const Node& product, float result_scale) {
  const ValueId bias = product.inputs[kProductBias];
  if (bias == kNoValue) return bias;
  const std::optional<graph::Constant> constant = builder.constant(bias);
  if (!constant) return std::nullopt;
  const double input_scale =
      builder.type(product.inputs[kProductInput]).scale();
  const TensorType weights = builder.type(product.inputs[kProductWeights]);
  const std::vector<float>& scales = weights.quantization->scales;
  std::vector<int32_t> steps;
  for (const float real : constant->as<float>()) {
    const double scale = input_scale * scales[steps.size() % scales.size()];
    const double rounded = std::nearbyint(real / scale);
    if (!(std::abs(rounded) < 0x1p30) ||
        std::abs(rounded * scale - real) > result_scale / 8) {
      return std::nullopt;
    }
    steps.push_back(static_cast<int32_t>(rounded));
  }
  const Term id =
      AddCounted(builder, {ElementType::kInt32, builder.shape(bias)}, steps);
  return id.ok() ? std::optional(*id) : std::nullopt;
}

// The kernels take one zero point for all weights. Those of single channels
// come off afterwards, times a second product that only sums the input.
Term AddWithChannelZeroPoints(Rebuild& rebuild, const Node& product) {
  ops::GraphBuilder& builder = rebuild.builder();
  const TensorType weights = builder.type(product.inputs[kProductWeights]);
  auto centred = std::make_shared<Quantization>(*weights.quantization);
  std::vector<float> offsets = centred->scales;
  const int64_t channels = std::ssize(offsets);
  for (int64_t i = 0; i < channels; ++i) {
    offsets[i] *=
        static_cast<float>(-std::exchange(centred->zero_points[i], 0));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId factors,
      AddCounted(builder, {ElementType::kFloat32, {channels}}, offsets));
  Shape shape = weights.shape;
  if (HasOneGroup(product)) shape[centred->axis] = 1;

  ValueIds inputs = product.inputs;
  WEEBILL_ASSIGN_OR_RETURN(inputs[kProductWeights],
                           AddStoredAs(builder, inputs[kProductWeights],
                                       {ElementType::kInt8, centred}));
  const Term main = rebuild.AddLike(product, inputs, Encoding());
  inputs[kProductBias] = kNoValue;
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[kProductWeights],
      AddCounted(builder, {graph::PerTensor(ElementType::kInt8, 1, 0), shape},
                 std::vector<int8_t>(ElementCount(shape).value(), 1)));
  const Arithmetic math = rebuild.math();
  const Term correction =
      math.Apply(BinaryFunction::kMultiply,
                 rebuild.AddLike(product, inputs, Encoding()), factors);
  return math.Apply(BinaryFunction::kAdd, main, correction);
}

bool ZeroPointsDiffer(const TensorType& weights) {
  const auto [least, most] =
      std::ranges::minmax(weights.quantization->zero_points);
  return least != most;
}

// `product` has the new graph's integer operands, and a float bias or none.
Term AddFloatResult(Rebuild& rebuild, const Node& product) {
  const ValueId weights = product.inputs[kProductWeights];
  const TensorType type = rebuild.builder().type(weights);
  if (ZeroPointsDiffer(type) && rebuild.builder().constant(weights) &&
      type.quantization->axis == ChannelAxisOf(product, type.rank())) {
    return AddWithChannelZeroPoints(rebuild, product);
  }
  return rebuild.AddLike(product, product.inputs, Encoding());
}

// Makes the old value `output` by such a product: in int8 where that is its
// fate.
bool SetProduct(Rebuild& rebuild, Node product, ValueId output) {
  ops::GraphBuilder& builder = rebuild.builder();
  Counterpart& made = rebuild.counterpart(output);
  const std::optional<Encoding>& target = rebuild.fate(output).target;
  if (target && product.inputs[kProductInputScales] == kNoValue &&
      !ZeroPointsDiffer(builder.type(product.inputs[kProductWeights]))) {
    if (const auto bias = IntegerBias(builder, product, target->scale())) {
      product.inputs[kProductBias] = *bias;
      made.integers =
          rebuild.AddLike(product, product.inputs, target).value_or(kNoValue);
      return made.integers != kNoValue;
    }
  }
  made.value = AddFloatResult(rebuild, product).value_or(kNoValue);
  if (made.value == kNoValue) return false;
  if (ops::As<ops::MatMul>(product) &&
      product.inputs[kProductBias] == kNoValue) {
    made.product = std::move(product);
  }
  return true;
}

// Floats that are nothing but an integer product's sums, in some order.
struct CastSums {
  const Node* product;
  std::vector<const Node*> moves;  // The last comes first.
};

std::optional<CastSums> FindCastSums(const Rebuild& rebuild, ValueId id) {
  const auto only_producer = [&](ValueId of) {
    return rebuild.fate(of).uses == 1 ? rebuild.fate(of).producer : nullptr;
  };
  const Node* cast = only_producer(id);
  if (cast == nullptr || !ops::As<ops::Cast>(*cast) ||
      rebuild.type(id).element != ElementType::kFloat32 ||
      rebuild.type(cast->inputs[0]).element != ElementType::kInt32) {
    return std::nullopt;
  }
  CastSums sums = {only_producer(cast->inputs[0])};
  while (sums.product != nullptr && (ops::As<ops::Transpose>(*sums.product) ||
                                     ops::As<ops::Reshape>(*sums.product))) {
    sums.moves.push_back(sums.product);
    sums.product = only_producer(sums.product->inputs[0]);
  }
  if (sums.product == nullptr || !IsProductNode(*sums.product) ||
      !rebuild.type(sums.product->inputs[kProductWeights]).quantized()) {
    return std::nullopt;
  }
  return sums;
}

// A factor, as the input's scale, which may be `kNoValue`, times a constant.
struct OperandScales {
  ValueId input;
  ValueId weights;
};

std::optional<OperandScales> FindOperandScales(const Rebuild& rebuild,
                                               ValueId factor) {
  if (rebuild.value(factor).constant) return OperandScales{kNoValue, factor};
  const Node* both = rebuild.fate(factor).producer;
  if (!AppliesFunction(both, BinaryFunction::kMultiply)) return std::nullopt;
  for (const int side : {0, 1}) {
    const OperandScales scales = {both->inputs[side], both->inputs[1 - side]};
    if (rebuild.value(scales.weights).constant &&
        ElementCount(rebuild.type(scales.input).shape) == 1) {
      return scales;
    }
  }
  return std::nullopt;
}

// The product, with the new graph's operands and these scales on them.
absl::StatusOr<Node> WithScales(Rebuild& rebuild, Node product,
                                const OperandScales& scales) {
  ops::GraphBuilder& builder = rebuild.builder();
  product.inputs.resize(kProductInputZeroPoints + 1, kNoValue);
  for (ValueId& id : product.inputs) {
    WEEBILL_ASSIGN_OR_RETURN(id, rebuild.Get(id));
  }
  if (scales.input != kNoValue) {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId scale, rebuild.Get(scales.input));
    WEEBILL_ASSIGN_OR_RETURN(product.inputs[kProductInputScales],
                             Reshaped(builder, scale, {}));
  }
  const TensorType weights = builder.type(product.inputs[kProductWeights]);
  auto scaled = std::make_shared<Quantization>(*weights.quantization);
  const std::span given = rebuild.value(scales.weights).constant->as<float>();
  if (given.size() == 1) {
    std::ranges::fill(scaled->scales, given[0]);
  } else {
    scaled->scales.assign(given.begin(), given.end());
    scaled->zero_points.resize(given.size(), weights.zero_point());
    scaled->axis = ChannelAxisOf(product, weights.rank());
  }
  WEEBILL_ASSIGN_OR_RETURN(product.inputs[kProductWeights],
                           AddStoredAs(builder, product.inputs[kProductWeights],
                                       {ElementType::kInt8, scaled}));
  return product;
}

// Whether an old value has one element for each column of `output`.
bool RunsAlongColumns(const Rebuild& rebuild, ValueId id, ValueId output) {
  const Shape& shape = rebuild.type(id).shape;
  const Shape& whole = rebuild.type(output).shape;
  return !shape.empty() && shape.back() == whole.back() &&
         ElementCount(shape) == whole.back();
}

bool FoldScaledSide(Rebuild& rebuild, const Node& node, int side) {
  const ValueId output = node.outputs[0];
  const auto sums = FindCastSums(rebuild, node.inputs[side]);
  if (!sums) return false;
  const auto scales = FindOperandScales(rebuild, node.inputs[1 - side]);
  if (!scales ||
      rebuild.type(node.inputs[side]).shape != rebuild.type(output).shape) {
    return false;
  }
  if (ElementCount(rebuild.type(scales->weights).shape) != 1 &&
      !(sums->moves.empty() &&
        RunsAlongColumns(rebuild, scales->weights, output))) {
    return false;
  }
  absl::StatusOr<Node> product = WithScales(rebuild, *sums->product, *scales);
  if (!product.ok()) return false;
  rebuild.builder().set_scope(product->name);
  if (sums->moves.empty())
    return SetProduct(rebuild, *std::move(product), output);
  Term moved = AddFloatResult(rebuild, *product);
  for (auto move = sums->moves.rbegin();
       moved.ok() && move != sums->moves.rend(); ++move) {
    moved = rebuild.AddLike(**move, {*moved});
  }
  rebuild.counterpart(output).value = moved.value_or(kNoValue);
  return moved.ok();
}

bool FoldBiasSide(Rebuild& rebuild, const Node& node, int side) {
  const ValueId sums = node.inputs[side];
  const ValueId addend = node.inputs[1 - side];
  const ValueId output = node.outputs[0];
  std::optional<Node> product = rebuild.counterpart(sums).product;
  if (!product || rebuild.fate(sums).uses != 1 ||
      rebuild.type(sums).shape != rebuild.type(output).shape ||
      !RunsAlongColumns(rebuild, addend, output)) {
    return false;
  }
  ops::GraphBuilder& builder = rebuild.builder();
  Term bias = rebuild.Get(addend);
  if (!bias.ok() || !builder.constant(*bias)) return false;
  bias = Reshaped(builder, *bias, {rebuild.type(output).shape.back()});
  if (!bias.ok()) return false;
  product->inputs[kProductBias] = *bias;
  builder.set_scope(product->name);
  return SetProduct(rebuild, *std::move(product), output);
}

}  // namespace

bool FoldProduct(Rebuild& rebuild, const Node& node) {
  if (!IsProductNode(node)) return false;
  Node product = node;
  product.inputs.resize(kProductInputZeroPoints + 1, kNoValue);
  for (const int operand : {kProductInput, kProductWeights}) {
    product.inputs[operand] = rebuild.IntegersOf(node.inputs[operand]);
    if (product.inputs[operand] == kNoValue) return false;
  }
  // Only a matrix product has tuned kernels for weights that are computed.
  if (!ops::As<ops::MatMul>(node) &&
      !rebuild.builder().constant(product.inputs[kProductWeights])) {
    return false;
  }
  const Term bias = rebuild.Get(product.inputs[kProductBias]);
  if (!bias.ok()) return false;
  product.inputs[kProductBias] = *bias;
  return SetProduct(rebuild, std::move(product), node.outputs[0]);
}

bool FoldScaledSums(Rebuild& rebuild, const Node& node) {
  return AppliesFunction(&node, BinaryFunction::kMultiply) &&
         (FoldScaledSide(rebuild, node, 0) || FoldScaledSide(rebuild, node, 1));
}

bool FoldProductBias(Rebuild& rebuild, const Node& node) {
  return AppliesFunction(&node, BinaryFunction::kAdd) &&
         (FoldBiasSide(rebuild, node, 0) || FoldBiasSide(rebuild, node, 1));
}

}  // namespace weebill::formats::onnx
