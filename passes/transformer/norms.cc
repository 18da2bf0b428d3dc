#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "ops/elementwise/unary.h"
#include "ops/movement/reshape.h"
#include "ops/reduce/reduce.h"
#include "ops/transformer/layer_norm.h"
#include "passes/rewrites.h"
#include "passes/transformer/formulas.h"
#include "passes/transformer/transformer.h"

namespace weebill::passes {
namespace {

using graph::kNoValue;
using ops::LayerNorm;
using schema::BinaryFunction;

// These give x, or `kNoValue`.

// From mean(x) along the last axis, which is kept.
ValueId UnderRowMean(const GraphView& graph, ValueId id) {
  const graph::Shape& shape = graph.type(id).shape;
  if (MadeBy<ops::Reshape>(graph, id)) id = graph.producer(id)->inputs[0];
  const auto* reduce = MadeBy<ops::Reduce>(graph, id);
  if (reduce == nullptr ||
      reduce->attrs.function != schema::ReduceFunction::kMean) {
    return kNoValue;
  }
  const ValueId x = graph.producer(id)->inputs[0];
  graph::TensorType kept = graph.type(x);
  if (kept.element != graph::ElementType::kFloat32 ||
      reduce->attrs.axes != std::vector{kept.rank() - 1}) {
    return kNoValue;
  }
  kept.shape.back() = 1;
  return kept.shape == shape ? x : kNoValue;
}

// From function(x, mean(x)).
ValueId UnderDeviation(const GraphView& graph, ValueId id,
                       BinaryFunction function = BinaryFunction::kSubtract) {
  const Node* node = MadeWith(graph, id, function);
  const bool matches = node != nullptr &&
                       UnderRowMean(graph, node->inputs[1]) == node->inputs[0];
  return matches ? node->inputs[0] : kNoValue;
}

// From the square of x.
ValueId UnderSquare(const GraphView& graph, ValueId id) {
  const Node* node = MadeWith(graph, id, schema::UnaryFunction::kSquare);
  if (node != nullptr) return node->inputs[0];
  node = MadeWith(graph, id, BinaryFunction::kMultiply);
  if (node && node->inputs[0] == node->inputs[1]) return node->inputs[0];
  node = MadeWith(graph, id, BinaryFunction::kPower);
  if (node && FloatScalar(graph, node->inputs[1]) == 2) return node->inputs[0];
  return kNoValue;
}

// A norm, as far as it has been found.
struct NormMatch {
  ValueId x;
  bool rms;
  double epsilon = 0;
  ValueId scale = kNoValue;
  ValueId bias = kNoValue;
};

std::optional<NormMatch> MatchMeanSquare(const GraphView& graph, ValueId id) {
  const ValueId squares = UnderRowMean(graph, id);
  if (squares == kNoValue) return std::nullopt;
  ValueId x =
      UnderDeviation(graph, squares, BinaryFunction::kSquaredDifference);
  if (x != kNoValue) return NormMatch{x, false};
  const ValueId root = UnderSquare(graph, squares);
  if (root == kNoValue) return std::nullopt;
  x = UnderDeviation(graph, root);
  return x != kNoValue ? NormMatch{x, false} : NormMatch{root, true};
}

// mean(y^2), perhaps less mean(y)^2, where y is x or x - mean(x).
std::optional<NormMatch> MatchVariance(const GraphView& graph, ValueId id) {
  // Rounding may take the difference below zero, so some cut it off there.
  if (const auto* clamp = MadeBy<ops::Unary>(graph, id);
      MadeWith(graph, id, schema::UnaryFunction::kClamp) &&
      clamp->attrs.alpha == 0 &&
      clamp->attrs.beta == std::numeric_limits<float>::infinity()) {
    id = graph.producer(id)->inputs[0];
  }
  const Node* less = MadeWith(graph, id, BinaryFunction::kSubtract);
  if (less == nullptr) return MatchMeanSquare(graph, id);
  const std::optional<NormMatch> norm = MatchMeanSquare(graph, less->inputs[0]);
  const ValueId mean = UnderSquare(graph, less->inputs[1]);
  const ValueId y = mean == kNoValue ? kNoValue : UnderRowMean(graph, mean);
  if (!norm || y == kNoValue ||
      norm->x != (norm->rms ? y : UnderDeviation(graph, y))) {
    return std::nullopt;
  }
  return NormMatch{norm->x, false};
}

bool IsChannelConstant(const GraphView& graph, ValueId id, ValueId x) {
  const graph::TensorType& type = graph.type(id);
  const graph::Dim& channels = graph.type(x).shape.back();
  return graph.value(id).constant && type.rank() > 0 &&
         type.element == graph::ElementType::kFloat32 &&
         type.shape.back() == channels &&
         graph::ElementCount(type.shape) == channels;
}

// Takes 1 / sqrt(variance + epsilon) from the product, and any scale.
std::optional<NormMatch> TakeDivisor(const GraphView& graph, Product& product) {
  const auto root = std::ranges::find(product.factors, -0.5, &Factor::power);
  if (root == product.factors.end() || product.coefficient != 1) {
    return std::nullopt;
  }
  const Affine sum = AsAffine(graph, root->value);
  std::optional<NormMatch> norm = MatchVariance(graph, sum.value);
  if (!norm || sum.scale != 1 || !(sum.offset >= 0 && sum.offset < 1e30)) {
    return std::nullopt;
  }
  norm->epsilon = sum.offset;
  product.factors.erase(root);
  for (const Factor& factor : product.factors) {
    if (factor.power == 1 && IsChannelConstant(graph, factor.value, norm->x)) {
      norm->scale = factor.value;
    }
  }
  product.Take(norm->scale);
  return norm;
}

// (x - mean) * divisor.
std::optional<NormMatch> MatchNormProduct(const GraphView& graph, ValueId id) {
  Product product = AsProduct(graph, id);
  const std::optional<NormMatch> norm = TakeDivisor(graph, product);
  if (!norm || product.factors.size() != 1 || product.factors[0].power != 1) {
    return std::nullopt;
  }
  const ValueId y = product.factors[0].value;
  if (norm->x != (norm->rms ? y : UnderDeviation(graph, y)))
    return std::nullopt;
  return norm;
}

// x * divisor - mean * divisor + bias, as TensorFlow writes it.
std::optional<NormMatch> MatchNormSum(const GraphView& graph, ValueId id) {
  std::vector<Product> terms = AsSum(graph, id);
  const auto shift = std::ranges::find(terms, -1, &Product::coefficient);
  if (terms.size() > 3 || shift == terms.end() || shift->factors.size() != 2) {
    return std::nullopt;
  }
  const bool mean_leads =
      UnderRowMean(graph, shift->factors[0].value) != kNoValue;
  const Factor mean = shift->factors[mean_leads ? 0 : 1];
  const Factor divisor = shift->factors[mean_leads ? 1 : 0];
  terms.erase(shift);
  Product parts = AsProduct(graph, divisor.value);
  std::optional<NormMatch> norm = TakeDivisor(graph, parts);
  if (!norm || norm->rms || !parts.factors.empty() || mean.power != 1 ||
      divisor.power != 1 || UnderRowMean(graph, mean.value) != norm->x) {
    return std::nullopt;
  }
  int scaled_inputs = 0;
  for (Product& term : terms) {
    if (term.coefficient != 1) return std::nullopt;
    if (term.factors.size() == 1 && term.factors[0].power == 1 &&
        IsChannelConstant(graph, term.factors[0].value, norm->x)) {
      norm->bias = term.factors[0].value;
    } else if (term.Take(norm->x) && term.Take(divisor.value) &&
               term.factors.empty()) {
      ++scaled_inputs;
    } else {
      return std::nullopt;
    }
  }
  return scaled_inputs == 1 ? norm : std::nullopt;
}

Node WithAllNormInputs(Node norm) {
  norm.inputs.resize(LayerNorm::kInputCount, kNoValue);
  return norm;
}

}  // namespace

Proposal RecogniseLayerNorm(const GraphView& graph, const Node& node) {
  if (node.outputs.size() != 1) return Decline{"not elementwise"};
  const ValueId result = node.outputs[0];
  std::optional<NormMatch> norm = MatchNormProduct(graph, result);
  if (!norm) norm = MatchNormSum(graph, result);
  if (!norm || graph.type(norm->x).shape != graph.type(result).shape) {
    return Decline{"not a norm of the last axis"};
  }
  const LayerNorm op = {
      {.epsilon = static_cast<float>(norm->epsilon), .rms = norm->rms}};
  Node fused =
      ops::MakeNode(ops::MakeOp(op), {norm->x, norm->scale, norm->bias});
  fused.name = node.name;
  return Replace{std::move(fused)};
}

Proposal FoldIntoLayerNorm(const GraphView& graph, const Node& node) {
  if (node.outputs.size() != 1) return Decline{"not elementwise"};
  const ValueId result = node.outputs[0];
  const bool adds = MadeWith(graph, result, BinaryFunction::kAdd) != nullptr;
  if ((!adds && !MadeWith(graph, result, BinaryFunction::kMultiply)) ||
      graph.type(result).element != graph::ElementType::kFloat32) {
    return Decline{"neither a float sum nor a product"};
  }
  for (const int side : {0, 1}) {
    const ValueId normed = node.inputs[side];
    if (!MadeBy<LayerNorm>(graph, normed) ||
        graph.type(normed).shape != graph.type(result).shape ||
        !IsChannelConstant(graph, node.inputs[1 - side], normed)) {
      continue;
    }
    Node norm = WithAllNormInputs(*graph.producer(normed));
    ValueId& place = norm.inputs[adds ? LayerNorm::kBias : LayerNorm::kScale];
    if (place != kNoValue || norm.inputs[LayerNorm::kBias] != kNoValue)
      continue;
    place = node.inputs[1 - side];
    return Replace{std::move(norm), normed};
  }
  return Decline{"not a norm that has room for a constant"};
}

Proposal FuseResidualIntoNorm(const GraphView& graph, const Node& node) {
  if (!ops::As<LayerNorm>(node)) return Decline{"not a norm"};
  Node norm = WithAllNormInputs(node);
  const ValueId x = norm.inputs[LayerNorm::kInput];
  const Node* sum = MadeWith(graph, x, BinaryFunction::kAdd);
  const auto is_whole = [&](ValueId id) {
    return graph.type(id).shape == graph.type(x).shape &&
           graph.type(id).element == graph::ElementType::kFloat32;
  };
  if (sum == nullptr || norm.inputs[LayerNorm::kResidual] != kNoValue ||
      !std::ranges::all_of(sum->inputs, is_whole)) {
    return Decline{"the input is not a sum of two whole tensors"};
  }
  norm.inputs[LayerNorm::kInput] = sum->inputs[0];
  norm.inputs[LayerNorm::kResidual] = sum->inputs[1];
  return Replace{std::move(norm), x};
}

}  // namespace weebill::passes
