#include <cmath>
#include <vector>

#include "ops/kernels/transformer/attention.h"
#include "ops/kernels/transformer/layer_norm.h"
#include "ops/reference/transformer/layer_norm.h"
#include "tests/ops/kernels/elementwise/row_test.h"

namespace weebill::test {
namespace {

using LayerNormRowTest = RowTest<ops::LayerNormKernels>;

TEST_P(LayerNormRowTest, IsAccurateWhateverTheMean) {
  for (const int64_t count : kAwkwardCounts) {
    for (const Guard guard : kGuards) {
      const GuardedArray<float> x(count, guard), residual(count, guard),
          scale(count, guard), bias(count, guard), y(count, guard);
      for (const auto* array : {&x, &residual, &scale, &bias})
        Randomize(*array, 1);
      const float mean = guard == Guard::kEnd ? 0 : 3e4F;
      for (float& value : x) value += mean;
      for (const bool rms : {false, true}) {
        GetParam().normalize({x.data(), residual.data(), scale.data(),
                              bias.data(), y.data(), 1, count, 1e-3F, rms});
        std::vector<float> expected(count);
        ops::reference::LayerNorm({.epsilon = 1e-3F, .rms = rms}, count,
                                  x.data(), residual.data(), scale.data(),
                                  bias.data(), expected.data());
        ASSERT_TRUE(AllClose(y.span(), std::span(expected), 0, 1e-5));
      }
    }
  }
}

using AttentionRowTest = RowTest<ops::AttentionKernels>;

TEST_P(AttentionRowTest, WeighsValuesByMaskedScores) {
  for (const int64_t keys : kAwkwardCounts) {
    for (const Guard guard : kGuards) {
      const int64_t depth = Between(1, 70);
      const GuardedArray<float> scores(keys, guard), bias(keys, guard),
          values(keys * depth, guard), output(depth, guard);
      const GuardedArray<uint8_t> mask(keys, guard);
      for (const auto* array : {&scores, &bias, &values}) Randomize(*array, 2);
      for (uint8_t& keeps : mask) keeps = Between(0, 1);
      const int64_t visible = guard == Guard::kEnd ? keys : (keys + 1) / 2;
      std::vector<float> expected(depth);
      float total = 0;
      for (int64_t key = 0; key < visible; ++key) {
        const float weight =
            std::exp((mask[key] != 0 ? scores[key] / 2 : -1) + bias[key]);
        total += weight;
        for (int64_t i = 0; i < depth; ++i) {
          expected[i] += weight * values[key * depth + i];
        }
      }
      for (float& sum : expected) sum /= total;

      float factor = 0;
      GetParam().exponentiate({.scores = scores.data(),
                               .rows = 1,
                               .keys = keys,
                               .scale = 0.5F,
                               .mask = {mask.data(), 0, 1},
                               .bias = {bias.data(), 0, 1},
                               .masked_score = -1,
                               .visible = visible,
                               .factors = &factor});
      GetParam().weighted_sum(scores.data(), values.data(), depth, keys, depth,
                              output.data());
      GetParam().scale_rows(output.data(), depth, 1, depth, &factor);
      ASSERT_TRUE(AllClose(output.span(), std::span(expected), 0, 1e-5));
    }
  }
}

WEEBILL_TEST_EACH_ROW(LayerNormRowTest, ops::LayerNormKernelTable());
WEEBILL_TEST_EACH_ROW(AttentionRowTest, ops::AttentionKernelTable());

}  // namespace
}  // namespace weebill::test
