#include "ops/kernels/int8/dynamic_range.h"

#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "gtest/gtest.h"
#include "ops/reference/quantized/dynamic_quantize.h"
#include "tests/ops/kernels/int8/product_case.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using test::ProductCase;
using Limits = std::numeric_limits<float>;

class DynamicRangeTest : public testing::TestWithParam<DynamicRangeKernel> {};

TEST_P(DynamicRangeTest, QuantizesAsTheReferenceDoes) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  // With 127 as the largest, halves are ties.
  const float odd_ones[] = {127, Limits::quiet_NaN(), Limits::infinity(),
                            -Limits::max(), 0.49999997F};
  for (int seed = 0; seed < 200; ++seed) {
    ProductCase product(seed);
    const int count = product.Between(1, 100);
    const bool symmetric = seed % 2 == 0;
    const float unit = seed % 7 == 0 ? Limits::denorm_min() : 0.5F;
    auto* values = product.Guarded<float>(count);
    std::generate_n(values, count,
                    [&] { return unit * product.Between(-254, seed); });
    if (seed % 7 != 0)
      values[product.Between(0, count - 1)] = odd_ones[seed % 5];
    std::vector<int8_t> expected(count);
    const auto wanted =
        reference::QuantizeRow(values, count, symmetric, expected.data());

    float min = 0;
    float max = 0;
    GetParam().extend_range(values, count, min, max);
    const auto chosen = reference::QuantizationFor(min, max, symmetric);
    ASSERT_EQ(chosen.scale, wanted.scale) << "seed " << seed;
    ASSERT_EQ(chosen.zero_point, wanted.zero_point) << "seed " << seed;
    auto* output = product.Guarded<int8_t>(count);
    GetParam().quantize(values, count, chosen.factor, chosen.zero_point,
                        output);
    ASSERT_EQ(std::vector(output, output + count), expected) << "seed " << seed;
  }
}

TEST_P(DynamicRangeTest, TurnsSumsIntoFloats) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  for (int seed = 0; seed < 60; ++seed) {
    ProductCase product(seed);
    const int rows = product.Between(1, 3);
    const int channels = product.Between(1, 35);
    const int stride = channels + 2;
    const bool in_blocks = seed % 2 == 0;
    const auto floats = [&](int64_t count) {
      auto* values = product.Guarded<float>(count);
      std::generate_n(values, count,
                      [&] { return product.Between(1, 99) / 70.0F; });
      return values;
    };
    const auto integers = [&](int64_t count, bool as_floats) {
      auto* values = product.Guarded<int32_t>(count);
      std::generate_n(values, count, [&] {
        const int value = product.Between(-128, 127);
        return as_floats ? std::bit_cast<int32_t>(static_cast<float>(value))
                         : value;
      });
      return values;
    };
    const int size = (rows - 1) * stride + channels;
    int32_t* data = integers(size, in_blocks);
    const std::vector<int32_t> sums(data, data + size);
    const int32_t* weight_sums = integers(RoundUpTo(channels, 16), in_blocks);
    const SumsToFloats tile = {
        data,
        stride,
        rows,
        channels,
        floats(rows),
        integers(rows, false),
        product.Between(0, 1),
        weight_sums,
        in_blocks ? nullptr : floats(RoundUpTo(channels, 16)),
        floats(RoundUpTo(channels, 16)),
        -3000,
        4000};
    GetParam().to_floats(tile);
    const auto real = [&](int32_t bits) {
      return in_blocks ? std::bit_cast<float>(bits) : static_cast<float>(bits);
    };
    for (int i = 0; i < size; ++i) {
      const int64_t row = i / stride * tile.row_step;
      const int c = i % stride;
      if (c >= channels) {
        ASSERT_EQ(data[i], sums[i]);
        continue;
      }
      const float scale =
          tile.scales[row] * (in_blocks ? 1 : tile.weight_scales[c]);
      const float sum =
          real(sums[i]) - real(weight_sums[c]) * tile.zero_points[row];
      ASSERT_EQ(std::bit_cast<float>(data[i]),
                std::clamp(sum * scale + tile.bias[c], tile.min, tile.max));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, DynamicRangeTest,
                         testing::ValuesIn(DynamicRangeKernels().begin(),
                                           DynamicRangeKernels().end()),
                         test::kRowName);

}  // namespace
}  // namespace weebill::ops
