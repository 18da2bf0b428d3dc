#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "ops/elementwise/unary.h"
#include "passes/transformer/formulas.h"
#include "passes/transformer/transformer.h"

namespace weebill::passes {
namespace {

// Files round their constants, some of them to half precision.
bool IsAbout(double value, double expected) {
  return std::abs(value - expected) <= 5e-4 * std::abs(expected);
}

// A polynomial in x, up to the third power.
struct Cubic {
  double terms[4] = {};
};

std::optional<Cubic> TimesCubic(const Cubic& a, const Cubic& b) {
  Cubic product;
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      const double term = a.terms[i] * b.terms[j];
      if (term == 0) continue;
      if (i + j > 3) return std::nullopt;
      product.terms[i + j] += term;
    }
  }
  return product;
}

std::optional<Cubic> AsCubic(const GraphView& graph, ValueId id, ValueId x,
                             int depth = 0) {
  if (id == x) return Cubic{{0, 1}};
  if (depth > 2) return std::nullopt;
  // No spelling has more, and the work is exponential in this.
  constexpr size_t kMostParts = 3;
  const std::vector<Product> terms = AsSum(graph, id);
  if (terms.size() > kMostParts) return std::nullopt;
  Cubic sum;
  for (const Product& term : terms) {
    if (term.factors.size() > kMostParts) return std::nullopt;
    std::optional<Cubic> product = Cubic{{term.coefficient}};
    for (const auto& [value, power] : term.factors) {
      if (power != 1 && power != 2 && power != 3) return std::nullopt;
      const std::optional<Cubic> factor = AsCubic(graph, value, x, depth + 1);
      for (int i = 0; i < power && product; ++i) {
        product = factor ? TimesCubic(*product, *factor) : std::nullopt;
      }
      if (!product) return std::nullopt;
    }
    for (int i = 0; i < 4; ++i) sum.terms[i] += product->terms[i];
  }
  return sum;
}

// Which GELU `coefficient * x * gate` is, if any.
std::optional<schema::UnaryFunction> GeluForm(const GraphView& graph,
                                              double coefficient, ValueId x,
                                              ValueId gate) {
  using enum schema::UnaryFunction;
  const Affine outer = AsAffine(graph, gate);
  const Node* erf = MadeWith(graph, outer.value, kErf);
  const Node* curve = erf ? erf : MadeWith(graph, outer.value, kTanh);
  if (curve == nullptr || coefficient * outer.offset != 0.5 ||
      std::abs(coefficient * outer.scale) != 0.5) {
    return std::nullopt;
  }
  const std::optional<Cubic> argument = AsCubic(graph, curve->inputs[0], x);
  if (!argument) return std::nullopt;
  // Both functions are odd, so a sign may be inside or outside.
  const double sign = 2 * coefficient * outer.scale;
  const double slope =
      erf ? 1 / std::numbers::sqrt2 : std::sqrt(2 / std::numbers::pi);
  const Cubic expected = {{0, slope, 0, erf ? 0 : 0.044715 * slope}};
  for (int i = 0; i < 4; ++i) {
    if (!IsAbout(sign * argument->terms[i], expected.terms[i])) {
      return std::nullopt;
    }
  }
  return erf ? kGelu : kGeluTanh;
}

}  // namespace

Proposal RecogniseGelu(const GraphView& graph, const Node& node) {
  if (node.outputs.size() != 1) return Decline{"not a product"};
  const ValueId result = node.outputs[0];
  const Product product = AsProduct(graph, result);
  if (product.factors.size() != 2) return Decline{"not a product of two"};
  for (const int side : {0, 1}) {
    const Factor& x = product.factors[side];
    const Factor& gate = product.factors[1 - side];
    if (x.power != 1 || gate.power != 1 ||
        graph.type(x.value).shape != graph.type(result).shape) {
      continue;
    }
    if (const auto form =
            GeluForm(graph, product.coefficient, x.value, gate.value)) {
      Node gelu = ops::MakeNode(ops::MakeOp(ops::Unary{{.function = *form}}),
                                {x.value});
      gelu.name = node.name;
      return Replace{std::move(gelu)};
    }
  }
  return Decline{"neither factor is the normal distribution of the other"};
}

}  // namespace weebill::passes
