#include "passes/transformer/formulas.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/broadcast.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using schema::BinaryFunction;
using schema::UnaryFunction;

constexpr int kMaxFormulaDepth = 4;

bool IsFloatNode(const GraphView& graph, const Node& node) {
  return std::ranges::all_of(node.inputs,
                             [&](ValueId id) {
                               return graph.type(id).element ==
                                      graph::ElementType::kFloat32;
                             }) &&
         graph.type(node.outputs[0]).element == graph::ElementType::kFloat32;
}

template <typename Op, typename Function>
const Node* ElementwiseProducer(const GraphView& graph, ValueId id,
                                Function function) {
  const Op* op = MadeBy<Op>(graph, id);
  const bool matches = op != nullptr && op->attrs.function == function &&
                       op->epilogue.stages.empty();
  return matches ? graph.producer(id) : nullptr;
}

// The value as a power of the first input of its producer, if it is one.
std::optional<double> ExponentOf(const GraphView& graph, ValueId id) {
  if (MadeWith(graph, id, UnaryFunction::kSquare)) return 2;
  if (MadeWith(graph, id, UnaryFunction::kSqrt)) return 0.5;
  if (MadeWith(graph, id, UnaryFunction::kRsqrt)) return -0.5;
  const Node* power = MadeWith(graph, id, BinaryFunction::kPower);
  return power ? FloatScalar(graph, power->inputs[1]) : std::nullopt;
}

void AddFactor(Factor factor, Product& product) {
  const auto same =
      std::ranges::find(product.factors, factor.value, &Factor::value);
  if (same == product.factors.end()) {
    product.factors.push_back(factor);
  } else {
    same->power += factor.power;
  }
}

// Whether a formula goes on behind this value.
bool IsInnerValue(const GraphView& graph, ValueId id, int depth) {
  const Node* node = graph.producer(id);
  return node != nullptr && depth < kMaxFormulaDepth &&
         (depth == 0 || graph.use_count(id) == 1) &&
         (ops::As<ops::Unary>(*node) || ops::As<ops::Binary>(*node)) &&
         IsFloatNode(graph, *node);
}

void CollectFactors(const GraphView& graph, Factor factor, int depth,
                    Product& product) {
  const auto [id, power] = factor;
  if (const std::optional<double> number = FloatScalar(graph, id)) {
    product.coefficient *= std::pow(*number, power);
    return;
  }
  if (power != std::round(power) || !IsInnerValue(graph, id, depth)) {
    AddFactor(factor, product);
    return;
  }
  const ValueIds& inputs = graph.producer(id)->inputs;
  const bool divides = MadeWith(graph, id, BinaryFunction::kDivide) != nullptr;
  if (divides || MadeWith(graph, id, BinaryFunction::kMultiply)) {
    CollectFactors(graph, {inputs[0], power}, depth + 1, product);
    CollectFactors(graph, {inputs[1], divides ? -power : power}, depth + 1,
                   product);
  } else if (const std::optional<double> exponent = ExponentOf(graph, id)) {
    CollectFactors(graph, {inputs[0], power * *exponent}, depth + 1, product);
  } else if (MadeWith(graph, id, UnaryFunction::kNegate)) {
    product.coefficient *= std::pow(-1, power);
    CollectFactors(graph, {inputs[0], power}, depth + 1, product);
  } else {
    AddFactor(factor, product);
  }
}

void CollectTerms(const GraphView& graph, ValueId id, double sign, int depth,
                  std::vector<Product>& terms) {
  const bool subtracts =
      MadeWith(graph, id, BinaryFunction::kSubtract) != nullptr;
  if (IsInnerValue(graph, id, depth) &&
      (subtracts || MadeWith(graph, id, BinaryFunction::kAdd))) {
    const ValueIds& inputs = graph.producer(id)->inputs;
    CollectTerms(graph, inputs[0], sign, depth + 1, terms);
    CollectTerms(graph, inputs[1], subtracts ? -sign : sign, depth + 1, terms);
    return;
  }
  terms.push_back({.coefficient = sign});
  CollectFactors(graph, {id, 1}, std::min(depth, 1), terms.back());
}

}  // namespace

const Node* MadeWith(const GraphView& graph, ValueId id,
                     UnaryFunction function) {
  return ElementwiseProducer<ops::Unary>(graph, id, function);
}

const Node* MadeWith(const GraphView& graph, ValueId id,
                     BinaryFunction function) {
  return ElementwiseProducer<ops::Binary>(graph, id, function);
}

ValueId BeforeBroadcast(const GraphView& graph, ValueId id) {
  for (int i = 0; i < kMaxFormulaDepth && MadeBy<ops::Broadcast>(graph, id);
       ++i) {
    id = graph.producer(id)->inputs[0];
  }
  return id;
}

ValueId UnderBoolCast(const GraphView& graph, ValueId id) {
  id = BeforeBroadcast(graph, id);
  if (!MadeBy<ops::Cast>(graph, id)) return graph::kNoValue;
  id = BeforeBroadcast(graph, graph.producer(id)->inputs[0]);
  return graph.type(id).element == graph::ElementType::kBool ? id
                                                             : graph::kNoValue;
}

std::optional<double> FloatScalar(const GraphView& graph, ValueId id) {
  const graph::Value& value = graph.value(id);
  if (!value.constant || value.type.element != graph::ElementType::kFloat32 ||
      graph::ElementCount(value.type.shape) != 1) {
    return std::nullopt;
  }
  return value.constant->as<float>()[0];
}

absl::StatusOr<ValueId> AddFloatScalar(ops::GraphBuilder& builder,
                                       double number) {
  return builder.AddConstant(
      {graph::ElementType::kFloat32, {}},
      graph::Constant::From(std::vector{static_cast<float>(number)}));
}

std::optional<Affine> PeelScalar(const GraphView& graph, ValueId id) {
  if (!IsInnerValue(graph, id, 0)) return std::nullopt;
  const ValueIds& inputs = graph.producer(id)->inputs;
  if (MadeWith(graph, id, UnaryFunction::kNegate)) return Affine{inputs[0], -1};
  if (inputs.size() != 2) return std::nullopt;
  const bool leads = !FloatScalar(graph, inputs[1]);
  const std::optional<double> number =
      FloatScalar(graph, inputs[leads ? 0 : 1]);
  const ValueId x = inputs[leads ? 1 : 0];
  if (!number || !std::isfinite(*number) ||
      graph.type(x).shape != graph.type(id).shape) {
    return std::nullopt;
  }
  if (MadeWith(graph, id, BinaryFunction::kAdd)) return Affine{x, 1, *number};
  if (MadeWith(graph, id, BinaryFunction::kMultiply)) return Affine{x, *number};
  if (MadeWith(graph, id, BinaryFunction::kSubtract)) {
    return leads ? Affine{x, -1, *number} : Affine{x, 1, -*number};
  }
  if (MadeWith(graph, id, BinaryFunction::kDivide) && !leads && *number != 0) {
    return Affine{x, 1 / *number};
  }
  return std::nullopt;
}

Affine AsAffine(const GraphView& graph, ValueId id) {
  Affine whole = {id};
  for (int i = 0; i < kMaxFormulaDepth; ++i) {
    const std::optional<Affine> inner = PeelScalar(graph, whole.value);
    if (!inner) break;
    whole = {inner->value, whole.scale * inner->scale,
             whole.scale * inner->offset + whole.offset};
  }
  return whole;
}

bool Product::Take(ValueId value, double power) {
  return std::erase(factors, Factor{value, power}) > 0;
}

Product AsProduct(const GraphView& graph, ValueId id) {
  Product product;
  CollectFactors(graph, {id, 1}, 0, product);
  return product;
}

std::vector<Product> AsSum(const GraphView& graph, ValueId id) {
  std::vector<Product> terms;
  CollectTerms(graph, id, 1, 0, terms);
  return terms;
}

}  // namespace weebill::passes
