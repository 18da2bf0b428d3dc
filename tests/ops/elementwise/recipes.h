#ifndef WEEBILL_TESTS_OPS_ELEMENTWISE_RECIPES_H_
#define WEEBILL_TESTS_OPS_ELEMENTWISE_RECIPES_H_

// Short ways to build the graphs of the arithmetic operators' tests.

#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "tests/support/graph_test.h"

namespace weebill::test {

using Sizes = std::vector<int64_t>;

// Float, or int8 with this scale and zero point.
inline graph::Encoding FloatOrInt8(graph::ElementType element, float scale,
                                   int zero_point) {
  if (element == graph::ElementType::kFloat32) return {element};
  return graph::PerTensor(element, scale, zero_point);
}

inline graph::ValueId AddUnary(ops::GraphBuilder& builder,
                               const schema::UnaryT& attrs, graph::ValueId x,
                               std::optional<graph::Encoding> result = {}) {
  return builder.Add(ops::Unary{attrs}, {x}, {.result = std::move(result)})
      .value();
}

inline graph::ValueId AddBinary(ops::GraphBuilder& builder,
                                schema::BinaryFunction function,
                                graph::ValueId a, graph::ValueId b,
                                std::optional<graph::Encoding> result = {}) {
  return builder
      .Add(ops::Binary{{.function = function}}, {a, b},
           {.result = std::move(result)})
      .value();
}

// One run for each list of shapes, on seeded noise.
inline std::vector<std::vector<Array>> RandomRuns(
    graph::ElementType element, const std::vector<std::vector<Sizes>>& shapes) {
  std::mt19937 random(11);
  std::vector<std::vector<Array>> runs;
  for (const std::vector<Sizes>& inputs : shapes) {
    std::vector<Array>& run = runs.emplace_back();
    for (const Sizes& shape : inputs)
      run.push_back(RandomArray(element, shape, random));
  }
  return runs;
}

// Floats may differ by rounding, and integers not at all.
inline void ExpectSameAsReference(
    const GraphRecipe& recipe, graph::ElementType element,
    const std::vector<std::vector<Sizes>>& shapes) {
  ExpectTunedMatchesReference(
      recipe, RandomRuns(element, shapes),
      element == graph::ElementType::kFloat32 ? 1e-5 : 0);
}

inline constexpr graph::ElementType kTunedElements[] = {
    graph::ElementType::kFloat32, graph::ElementType::kInt8};

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_OPS_ELEMENTWISE_RECIPES_H_
