#include <limits>

#include "gtest/gtest.h"
#include "ops/transformer/attention.h"
#include "ops/transformer/layer_norm.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using graph::Dim;
using graph::kNoValue;

TEST(LayerNormTest, MatchesWithAndWithoutEachInput) {
  const auto recipe = AsGraphRecipe([](Net& net) {
    const ValueId x = net.Input({-1, -1});
    const ValueId residual = net.Input({-1, -1});
    const ValueId scale = net.Input({-1});
    const ValueId bias = net.Input({-1});
    const auto norm = [&](bool rms, const ValueIds& inputs) {
      const ops::LayerNorm op = {{.epsilon = 1e-3F, .rms = rms}};
      return net.builder().Add(op, inputs).value();
    };
    return ValueIds{
        norm(false, {x}), norm(true, {x, scale}),
        norm(false, {x, kNoValue, bias}),
        norm(false, {net.Relu(x), scale, bias, net.Relu(residual)})};
  });
  std::mt19937 random(1);
  std::vector<std::vector<Array>> runs;
  for (const auto& [rows, columns] :
       {std::pair{1, 1}, {3, 5}, {0, 4}, {2, 0}, {200, 133}}) {
    const auto noise = [&](std::vector<int64_t> shape) {
      return RandomArray(graph::ElementType::kFloat32, std::move(shape),
                         random);
    };
    runs.push_back({noise({rows, columns}), noise({rows, columns}),
                    noise({columns}), noise({columns})});
  }
  ExpectTunedMatchesReference(recipe, runs, 1e-5);
}

// Queries are [batch, queries, 4, depth], and keys and values are packed
// together as [batch, keys, 2, 2, depth].
ValueIds GroupedAttention(Net& net, schema::AttentionT attrs,
                          int64_t offset = 0) {
  const ValueId query = net.Input({-1, -1, 4, -1});
  const ValueId both = net.Input({-1, -1, 2, 2, -1});
  const ValueId mask = net.Input({-1, 1, -1, -1}, graph::ElementType::kBool);
  const ValueId bias = net.Input({-1, -1, -1});
  const graph::Shape shape = net.shape(query);
  const Dim keys = net.shape(both)[1];
  const Dim& depth = shape[3];
  const auto strides = [&](const Dim& start) {
    return ops::HeadStrides{start, keys * depth * 4, depth, depth * 4, 2};
  };
  const ops::AttentionDims dims = {
      shape[0],
      4,
      shape[1],
      keys,
      depth,
      depth,
      keys - shape[1],
      {ops::HeadStrides{offset, shape[1] * depth * 4, depth, depth * 4},
       strides(0), strides(depth * 2)}};
  const auto attend = [&](ValueId with_mask, ValueId with_bias) {
    return net.builder()
        .Add(ops::Attention{attrs}, {query, both, both, with_mask, with_bias},
             {.dims = dims.ToDims()})
        .value();
  };
  return {attend(kNoValue, kNoValue), attend(mask, kNoValue),
          attend(mask, bias)};
}

std::vector<Array> AttentionInputs(int64_t batch, int64_t queries, int64_t keys,
                                   int64_t depth, bool repeats_mask = false) {
  std::mt19937 random(2);
  const int64_t columns = repeats_mask ? 1 : keys;
  return {Noise({batch, queries, 4, depth}), Noise({batch, keys, 2, 2, depth}),
          RandomArray(graph::ElementType::kBool, {batch, 1, queries, columns},
                      random),
          Noise({4, 1, columns})};
}

TEST(AttentionTest, MatchesForEveryOption) {
  constexpr float kHidden = -std::numeric_limits<float>::infinity();
  const std::vector<std::vector<Array>> runs = {
      AttentionInputs(2, 1, 37, 35),      AttentionInputs(1, 3, 2, 1),
      AttentionInputs(2, 9, 5, 17, true), AttentionInputs(1, 101, 60, 3),
      AttentionInputs(1, 5, 270, 8),      AttentionInputs(1, 5, 0, 4),
      AttentionInputs(0, 5, 5, 4)};
  const schema::AttentionT options[] = {
      {.scale = 0.7F, .masked_score = kHidden},
      {.scale = -2, .masked_score = -3, .bias_before_mask = true},
      {.masked_score = std::numeric_limits<float>::lowest(), .causal = true},
      {.masked_score = kHidden,
       .causal = true,
       .nan_to_zero = true,
       .batch_axis = 1,
       .head_axis = 2,
       .query_axis = 0}};
  for (const schema::AttentionT& attrs : options) {
    ExpectTunedMatchesReference(
        AsGraphRecipe([&](Net& net) { return GroupedAttention(net, attrs); }),
        runs, 1e-5);
  }
}

TEST(AttentionTest, RefusesStridesThatLeaveAnInput) {
  for (const int64_t offset : {int64_t{-1}, int64_t{1}, INT64_MAX}) {
    Executor executor = NewExecutor(
        [&](Net& net) { return GroupedAttention(net, {}, offset); });
    EXPECT_THAT(test::Run(executor, AttentionInputs(1, 2, 2, 4)),
                FailsWith(StatusCode::kInvalidArgument, "reach outside"));
  }
}

}  // namespace
}  // namespace weebill::test
