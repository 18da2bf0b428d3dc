#include "ops/reduce/reduce.h"

#include "gtest/gtest.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/reduce/softmax.h"
#include "tests/ops/elementwise/recipes.h"

namespace weebill::test {
namespace {

using enum schema::ReduceFunction;
using graph::ValueId;
using graph::ValueIds;

TEST(ReduceTest, MatchesInOneStepAndInTwo) {
  for (const graph::ElementType element : kTunedElements) {
    for (const std::vector<int>& axes :
         {std::vector{1, 2}, {3}, {0, 1, 2, 3}}) {
      const GraphRecipe recipe = [&](ops::GraphBuilder& builder) {
        const ValueId input = AddInput(builder, FloatOrInt8(element, 0.02F, -4),
                                       {-1, -1, -1, -1});
        // Positive floats, whose sums do not cancel.
        const ValueId x =
            AddUnary(builder, {.function = schema::UnaryFunction::kAbs}, input);
        const auto add = [&](schema::ReduceFunction function, ValueId from,
                             float scale) {
          const ops::Reduce reduce = {{.function = function, .axes = axes}};
          return builder
              .Add(reduce, {from}, {.result = FloatOrInt8(element, scale, -4)})
              .value();
        };
        return ValueIds{add(kMean, x, 0.015F), add(kSum, x, 3),
                        add(kMaximum, input, 0.02F),
                        add(kMinimum, input, 0.02F)};
      };
      ExpectSameAsReference(recipe, element,
                            {{{1, 7, 7, 600}},
                             {{2, 29, 31, 16}},
                             {{1, 67, 71, 3}},
                             {{1, 9, 9, 270}},
                             {{1, 71, 71, 1}},
                             {{1, 1, 2, 4099}},
                             {{1, 1, 1, 1}},
                             {{2, 0, 3, 5}},
                             {{2, 3, 1, 0}}});
    }
  }
}

TEST(SoftmaxTest, MatchesOnDynamicShapes) {
  for (const graph::ElementType element : kTunedElements) {
    const GraphRecipe recipe = [&](ops::GraphBuilder& builder) {
      const ValueId input =
          AddInput(builder, FloatOrInt8(element, 0.02F, 9), {-1, -1});
      const graph::Encoding result = FloatOrInt8(element, 1.0F / 256, -128);
      return ValueIds{
          builder.Add(ops::Softmax{{.beta = 6}}, {input}, {.result = result})
              .value()};
    };
    ExpectTunedMatchesReference(
        recipe,
        RandomRuns(element,
                   {{{900, 21}}, {{2, 20001}}, {{3, 1}}, {{0, 4}}, {{4, 0}}}),
        element == graph::ElementType::kInt8 ? 1 : 1e-5);
  }
}

TEST(ArgExtremeTest, MatchesOnDynamicShapes) {
  for (const graph::ElementType element : kTunedElements) {
    const GraphRecipe recipe = [&](ops::GraphBuilder& builder) {
      const ValueId input =
          AddInput(builder, FloatOrInt8(element, 0.02F, 9), {-1, -1, -1});
      return ValueIds{builder
                          .Add(ops::ArgExtreme{{.axis = 1}}, {input},
                               {.result = {{graph::ElementType::kInt64}}})
                          .value()};
    };
    ExpectTunedMatchesReference(
        recipe,
        RandomRuns(element,
                   {{{2000, 21, 1}}, {{2, 600, 17}}, {{1, 1, 1}}, {{0, 0, 4}}}),
        0);
  }
}

}  // namespace
}  // namespace weebill::test
