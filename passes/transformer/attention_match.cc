#include "passes/transformer/attention_match.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ops/elementwise/select.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "ops/product/matmul.h"
#include "ops/reduce/softmax.h"
#include "passes/rewrites.h"
#include "passes/transformer/formulas.h"

namespace weebill::passes {
namespace {

using graph::kNoValue;
using schema::BinaryFunction;
using MaybeMatch = std::optional<AttentionMatch>;

constexpr size_t kMaxInnerValues = 14;
constexpr size_t kMaxBiases = 2;

// The input of a reshape that changes only the leading axes, or `kNoValue`.
ValueId UnderRegrouping(const GraphView& graph, ValueId id) {
  if (!MadeBy<ops::Reshape>(graph, id)) return kNoValue;
  const ValueId input = graph.producer(id)->inputs[0];
  const graph::Shape& from = graph.type(input).shape;
  const graph::Shape& to = graph.type(id).shape;
  const bool keeps_matrices =
      from.size() >= 2 && to.size() >= 2 &&
      std::equal(to.end() - 2, to.end(), from.end() - 2);
  return keeps_matrices ? input : kNoValue;
}

bool SwapsLastAxes(const ops::Transpose* transpose) {
  if (transpose == nullptr) return false;
  std::vector<int32_t> order = transpose->attrs.permutation;
  if (order.size() < 2) return false;
  std::swap(order.back(), order[order.size() - 2]);
  return std::ranges::is_sorted(order);
}

// The weights under `where(isnan(weights), 0, weights)`, or `kNoValue`.
ValueId UnderNanGuard(const GraphView& graph, ValueId id) {
  if (!MadeBy<ops::Select>(graph, id)) return kNoValue;
  const ValueIds& inputs = graph.producer(id)->inputs;
  const Node* test = MadeWith(graph, inputs[0], BinaryFunction::kNotEqual);
  const bool guards = test != nullptr && test->inputs[0] == inputs[2] &&
                      test->inputs[1] == inputs[2] &&
                      FloatScalar(graph, inputs[1]) == 0 &&
                      graph.type(id).shape == graph.type(inputs[2]).shape;
  return guards ? inputs[2] : kNoValue;
}

// Weights that are zeroed where a mask is false.
struct ZeroedWeights {
  ValueId weights = kNoValue;
  ValueId mask = kNoValue;
};

ZeroedWeights UnderZeroing(const GraphView& graph, ValueId id) {
  ZeroedWeights found;
  if (MadeBy<ops::Select>(graph, id)) {
    const ValueIds& inputs = graph.producer(id)->inputs;
    if (FloatScalar(graph, inputs[2]) != 0) return {};
    found = {inputs[1], BeforeBroadcast(graph, inputs[0])};
  } else if (const Node* product =
                 MadeWith(graph, id, BinaryFunction::kMultiply)) {
    found = {product->inputs[0], UnderBoolCast(graph, product->inputs[1])};
  }
  return found.mask != kNoValue &&
                 graph.type(found.weights).shape == graph.type(id).shape
             ? found
             : ZeroedWeights();
}

// Keras hides scores by a mask, and zeroes the weights by it too. That changes
// only the rows that see no key.
MaybeMatch WithZeroedRows(const GraphView& graph, ValueId mask,
                          MaybeMatch match) {
  if (!match) return std::nullopt;
  if (match->mask == kNoValue && match->biases.size() == 1) {
    const AttentionMatch::Bias bias = match->biases[0];
    const Affine affine = AsAffine(graph, BeforeBroadcast(graph, bias.value));
    if (affine.scale + affine.offset != 0 ||
        !(affine.offset * bias.scale <= kHidingScore)) {
      return std::nullopt;
    }
    match->mask = UnderBoolCast(graph, affine.value);
    match->biases.clear();
  } else if (match->mask_hides ||
             !(match->attrs.masked_score <= kHidingScore)) {
    return std::nullopt;
  }
  if (match->mask == kNoValue || BeforeBroadcast(graph, match->mask) != mask)
    return std::nullopt;
  match->attrs.masked_score = -std::numeric_limits<float>::infinity();
  match->attrs.nan_to_zero = true;
  return match;
}

// Each step takes a copy of the match, since a sum may lead two ways.
class ScoreWalk {
 public:
  explicit ScoreWalk(const GraphView& graph) : graph_(graph) {}

  MaybeMatch FromWeights(ValueId id, AttentionMatch match) const {
    if (!Enter(id, match)) return std::nullopt;
    if (const ValueId from = UnderRegrouping(graph_, id); from != kNoValue) {
      match.reshaped = true;
      return FromWeights(from, std::move(match));
    }
    if (const ValueId from = UnderNanGuard(graph_, id); from != kNoValue) {
      match.attrs.nan_to_zero = true;
      return FromWeights(from, std::move(match));
    }
    if (const auto [from, mask] = UnderZeroing(graph_, id); from != kNoValue) {
      return WithZeroedRows(graph_, mask, FromWeights(from, std::move(match)));
    }
    const auto* softmax = MadeBy<ops::Softmax>(graph_, id);
    if (softmax == nullptr || softmax->attrs.log) return std::nullopt;
    match.scale = softmax->attrs.beta;
    return FromScores(graph_.producer(id)->inputs[0], std::move(match));
  }

 private:
  bool Enter(ValueId id, AttentionMatch& match) const {
    match.inner.push_back(id);
    return match.inner.size() <= kMaxInnerValues &&
           graph_.producer(id) != nullptr && graph_.type(id).rank() >= 2 &&
           graph_.type(id).element == graph::ElementType::kFloat32;
  }

  MaybeMatch FromScores(ValueId id, AttentionMatch match) const {
    if (!Enter(id, match)) return std::nullopt;
    const Node& node = *graph_.producer(id);
    if (IsPlainProduct(graph_, node)) {
      match.scores = &node;
      return match;
    }
    if (const ValueId from = UnderRegrouping(graph_, id); from != kNoValue) {
      match.reshaped = true;
      return FromScores(from, std::move(match));
    }
    if (SwapsLastAxes(ops::As<ops::Transpose>(node)) && !match.keys_first) {
      match.keys_first = true;
      return FromScores(node.inputs[0], std::move(match));
    }
    if (const auto affine = PeelScalar(graph_, id);
        affine && affine->offset == 0) {
      match.scale *= affine->scale;
      return FromScores(affine->value, std::move(match));
    }
    if (match.keys_first) return std::nullopt;
    return ops::As<ops::Select>(node) ? FromSelect(node, std::move(match))
                                      : FromSum(node, match);
  }

  // Notes where a mask or a bias meets the scores.
  bool Meet(const Node& node, ValueId scores, AttentionMatch& match) const {
    const graph::Shape& shape = graph_.type(node.outputs[0]).shape;
    if (graph_.type(scores).rank() != shape.size()) return false;
    if (match.shape.empty()) match.shape = shape;
    return !match.reshaped || match.shape == shape;
  }

  MaybeMatch FromSelect(const Node& node, AttentionMatch match) const {
    const auto filler = [&](int input) {
      return FloatScalar(graph_, BeforeBroadcast(graph_, node.inputs[input]));
    };
    match.mask_hides = filler(1).has_value();
    const std::optional<double> masked = filler(match.mask_hides ? 1 : 2);
    const ValueId scores = node.inputs[match.mask_hides ? 2 : 1];
    if (!masked || match.mask != kNoValue || std::abs(match.scale) > 1 ||
        !Meet(node, scores, match)) {
      return std::nullopt;
    }
    match.mask = node.inputs[0];
    match.attrs.masked_score = static_cast<float>(*masked * match.scale);
    match.attrs.bias_before_mask = match.biases.empty();
    return FromScores(scores, std::move(match));
  }

  MaybeMatch FromSum(const Node& node, const AttentionMatch& match) const {
    const ValueId id = node.outputs[0];
    const bool subtracts =
        MadeWith(graph_, id, BinaryFunction::kSubtract) != nullptr;
    if ((!subtracts && !MadeWith(graph_, id, BinaryFunction::kAdd)) ||
        match.biases.size() == kMaxBiases ||
        (match.mask != kNoValue && !match.attrs.bias_before_mask)) {
      return std::nullopt;
    }
    for (int side = 0; side < (subtracts ? 1 : 2); ++side) {
      AttentionMatch longer = match;
      const ValueId bias = node.inputs[1 - side];
      longer.biases.push_back({bias, subtracts ? -match.scale : match.scale});
      if (graph_.type(bias).element != graph::ElementType::kFloat32 ||
          !Meet(node, node.inputs[side], longer)) {
        continue;
      }
      MaybeMatch whole = FromScores(node.inputs[side], std::move(longer));
      if (whole) return whole;
    }
    return std::nullopt;
  }

  const GraphView& graph_;
};

// Whether all the masks meet scores of one shape, which they do not enlarge.
bool KeepsScoreCount(const GraphView& graph, const AttentionMatch& match) {
  return std::ranges::all_of(match.inner, [&](ValueId id) {
    const Node& node = *graph.producer(id);
    if (&node == match.scores || node.inputs.size() == 1) return true;
    const graph::Shape& shape = graph.type(id).shape;
    const bool meets_mask =
        !PeelScalar(graph, id) && UnderNanGuard(graph, id) == kNoValue;
    return (!meets_mask || shape == match.shape) &&
           std::ranges::any_of(node.inputs, [&](ValueId input) {
             return graph.type(input).shape == shape &&
                    std::ranges::count(match.inner, input) > 0;
           });
  });
}

}  // namespace

bool IsPlainProduct(const GraphView& graph, const Node& node) {
  const auto* product = ops::As<ops::MatMul>(node);
  const auto is_float = [&](ValueId id) {
    return graph.type(id).element == graph::ElementType::kFloat32;
  };
  return product != nullptr && product->epilogue.stages.empty() &&
         is_float(node.inputs[0]) && is_float(node.inputs[1]) &&
         is_float(node.outputs[0]) &&
         std::all_of(node.inputs.begin() + 2, node.inputs.end(),
                     [](ValueId id) { return id == kNoValue; });
}

std::optional<AttentionMatch> MatchAttention(const GraphView& graph,
                                             ValueId weights) {
  MaybeMatch match = ScoreWalk(graph).FromWeights(weights, {});
  if (!match || (match->reshaped && !KeepsScoreCount(graph, *match))) {
    return std::nullopt;
  }
  if (match->shape.empty()) match->shape = graph.type(weights).shape;
  return match;
}

}  // namespace weebill::passes
