#include "ops/kernels/int8/rescale.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "ops/reference/quantized/rescale.h"
#include "tests/ops/kernels/int8/product_case.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using test::ProductCase;

int32_t AnyMultiplier(ProductCase& random) {
  const int32_t choices[] = {0, INT32_MAX, 1 << 30, 1 << random.Between(0, 30),
                             random.Between(1, 32767)};
  const int choice = random.Between(0, 9);
  return choice < 5 ? choices[choice] : random.Between(1 << 30, INT32_MAX);
}

// Mostly next to where the result steps from one small integer to the next.
int32_t TellingValue(ProductCase& random, int32_t multiplier, int shift) {
  const int32_t ends[] = {INT32_MIN, INT32_MAX, -1, 0};
  const int choice = random.Between(0, 19);
  if (choice < 4) return ends[choice];
  if (choice < 7 || multiplier == 0) {
    return random.Between(-30000, 30000) * random.Between(0, 70000);
  }
  const double steps = random.Between(-130, 130) >> random.Between(0, 7);
  const double tie =
      std::ldexp(steps + 0.5, shift) + std::ldexp(random.Between(-1, 1), 30);
  return static_cast<int32_t>(
      std::clamp<double>(std::round(tie / multiplier) + random.Between(-1, 1),
                         INT32_MIN, INT32_MAX));
}

class RescaleKernelTest : public testing::TestWithParam<RescaleKernel> {
 protected:
  template <typename Result>
  static void CheckRows(int seed, void (*run)(const RescaleRows&)) {
    ProductCase random(seed);
    const int64_t rows = random.Between(1, seed % 16 == 0 ? 140 : 9);
    const int64_t channels = random.Between(1, 50);
    const int64_t padded = RoundUpTo(channels, kInt8PanelChannels);
    const int64_t stride = channels + random.Between(0, 1) * 3;
    const int least_shift = seed % 3 == 0 ? 2 : 32;
    schema::RescaleT attrs = {.double_round = seed % 2 == 0};
    for (int64_t c = 0; c < padded; ++c) {
      attrs.multipliers.push_back(AnyMultiplier(random));
      attrs.shifts.push_back(c % 2 == 0 ? random.Between(least_shift, 62)
                                        : random.Between(least_shift, 36));
    }
    if (sizeof(Result) == 1) {
      attrs.output_zero_point = random.ZeroPoint();
      attrs.min =
          seed % 5 < 2 ? attrs.output_zero_point : random.Between(-128, -100);
      attrs.max = std::max(attrs.min, random.Between(100, 127));
    }
    auto* values = random.Guarded<int32_t>((rows - 1) * stride + padded);
    std::vector<Result> expected((rows - 1) * stride + channels);
    for (size_t i = 0; i < expected.size(); ++i) {
      const int64_t c = i % stride;
      if (c >= channels) continue;
      values[i] = TellingValue(random, attrs.multipliers[c], attrs.shifts[c]);
      expected[i] =
          static_cast<Result>(reference::Rescaled(attrs, values[i], c));
    }
    auto* results = random.Guarded<Result>(expected.size());
    run({values,
         stride,
         rows,
         channels,
         {.data = results,
          .stride = stride,
          .zero_point = static_cast<int8_t>(attrs.output_zero_point),
          .min = static_cast<int8_t>(attrs.min),
          .max = static_cast<int8_t>(attrs.max),
          .fixed_point = {&GetParam(),
                          random.Guarded(padded, attrs.multipliers.data()),
                          random.Guarded(padded, attrs.shifts.data()),
                          attrs.double_round, least_shift > 31}}});
    ASSERT_EQ(std::vector(results, results + expected.size()), expected)
        << "seed " << seed;
  }
};

TEST_P(RescaleKernelTest, EqualsTheReference) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    CheckRows<int8_t>(seed, RescaleToInt8);
    CheckRows<int32_t>(seed, RescaleToInt32);
  }
}

TEST_P(RescaleKernelTest, WidensBytes) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  for (int count = 1; count < 70; ++count) {
    ProductCase random(count);
    const std::vector<int8_t> bytes = random.Values(count, 0);
    const int32_t zero_point = random.ZeroPoint();
    const int shift = random.Between(0, 28);
    auto* wide = random.Guarded<int32_t>(count);
    GetParam().widen(random.Guarded(count, bytes.data()), count, zero_point,
                     shift, wide);
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(wide[i], reference::ApplyScale(bytes[i] - zero_point, 1 << 30,
                                               30 - shift,
                                               /*double_round=*/true));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RescaleKernelTest,
                         testing::ValuesIn(RescaleKernels().begin(),
                                           RescaleKernels().end()),
                         test::kRowName);

TEST(ApplyScaleTest, RoundsTiesUpAndDoubleRoundsAwayFromZero) {
  using reference::ApplyScale;
  // A quarter. To round twice is to halve with ties up, and then away from
  // zero.
  EXPECT_EQ(ApplyScale(2, 1 << 30, 32, false), 1);
  EXPECT_EQ(ApplyScale(-2, 1 << 30, 32, false), 0);
  EXPECT_EQ(ApplyScale(-2, 1 << 30, 32, true), -1);
  EXPECT_EQ(ApplyScale(1, 1 << 30, 32, false), 0);
  EXPECT_EQ(ApplyScale(1, 1 << 30, 32, true), 1);
  EXPECT_EQ(ApplyScale(-1, 1 << 30, 32, true), 0);
  // A half, for which there is only one rounding.
  EXPECT_EQ(ApplyScale(-1, 1 << 30, 31, true), 0);
}

}  // namespace
}  // namespace weebill::ops
