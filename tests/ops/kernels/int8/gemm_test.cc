#include "ops/kernels/int8/gemm.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "ops/kernels/int8/int4_gemm.h"
#include "ops/kernels/int8/panels.h"
#include "ops/reference/quantized/rescale.h"
#include "tests/ops/kernels/int8/product_case.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using test::ProductCase;

void CheckMatMul(ProductCase& product, std::vector<int8_t>& input,
                 std::vector<int8_t>& weights, int64_t depth) {
  const int64_t a[] = {std::ssize(input) / depth, depth};
  const int64_t b[] = {std::ssize(weights) / depth, depth};
  product.Check(input, weights,
                [&](const reference::QuantizedOperands& operands) {
                  reference::QuantizedMatMul(MatMulShape::Of(a, b, false, true),
                                             operands);
                });
}

std::vector<int8_t> TwoToAByte(const std::vector<int8_t>& values) {
  std::vector<int8_t> bytes((values.size() + 1) / 2);
  for (size_t i = 0; i < values.size(); ++i) {
    bytes[i / 2] |= static_cast<int8_t>((values[i] & 15) << (i % 2 * 4));
  }
  return bytes;
}

class Int8GemmTest : public testing::TestWithParam<Int8GemmKernel> {};

TEST_P(Int8GemmTest, EqualsTheReference) {
  const Int8GemmKernel& kernel = GetParam();
  WEEBILL_SKIP_UNLESS_CPU_RUNS(kernel.isa);
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    ProductCase product(seed);
    // Sums for fixed point pass through a buffer of up to 480 rows.
    const bool fixed_point = seed % 5 < 2;
    const int64_t rows =
        seed % 35 == 1
            ? product.Between(481, 600)
            : product.Between(1, seed % 4 == 0 ? 2 : 2 * kernel.tile_rows + 1);
    const int64_t channels = product.Between(1, 2 * kernel.tile_channels + 3);
    // The last seeds have weights of seven bits, but for one at times.
    const bool small = seed >= 330;
    const int64_t depth =
        product.Between(small ? 61 : 1, small || seed % 7 == 0 ? 300 : 40);
    int8_t zero_point = small ? 0 : product.ZeroPoint();
    std::vector<int8_t> input = product.Values(rows * depth, 0);
    std::vector<int8_t> weights = product.Values(
        channels * depth, 1, small ? -64 : -128, small ? 64 : 127);
    if (small && seed % 3 == 0) {
      std::fill_n(input.begin(), depth, -128);
      const int64_t pair = product.Between(0, channels - 1) * depth +
                           2 * product.Between(0, depth / 2 - 1);
      weights[pair] = 64;
      weights[pair + 1] = seed % 2 == 0 ? 64 : 65;
    }
    const WeightMatrix matrix = {weights.data(), channels, depth, depth, 1};
    if (kernel.adds_pairs && !PairsFit16Bits(matrix, zero_point)) {
      // The largest sums that the proof allows.
      for (size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] == -128 && (i % depth & 2) != 0) weights[i] = -127;
      }
      zero_point = std::max<int8_t>(zero_point, -127);
      ASSERT_TRUE(PairsFit16Bits(matrix, zero_point));
    }
    product.Choose(rows, channels, ElementType::kInt8, zero_point);
    if (fixed_point) product.UseFixedPoint(kernel.isa);

    const Int8Panels panels = {channels, depth, kernel.depth_group};
    auto* packed = product.Guarded<int8_t>(panels.bytes());
    panels.Pack(matrix, zero_point, packed);
    const int64_t padded = RoundUpTo(depth, 4);
    const int64_t stride = padded + product.Between(0, 1) * 5;
    kernel.run({.rows = rows,
                .channels = channels,
                .depth = padded,
                .input = product.Rows(input, depth, padded, stride),
                .input_stride = stride,
                .weights = packed,
                .weight_zero_point = zero_point,
                .offsets = product.Offsets(weights, kernel.input_shift),
                .output = product.output(),
                .scratch = product.Scratch(
                    Int8GemmScratchFor(kernel, rows, padded).bytes)});
    CheckMatMul(product, input, weights, depth);
  }
}

// Random sums are seldom close enough to a step of the result to show an error
// in a scale's last bits. So each multiplier is made to suit its sum.
TEST_P(Int8GemmTest, ScalesInFixedPointExactlyNextToEachStep) {
  const Int8GemmKernel& kernel = GetParam();
  WEEBILL_SKIP_UNLESS_CPU_RUNS(kernel.isa);
  constexpr int kChannels = 64;
  constexpr int kDepth = 4;
  for (int seed = 0; seed < 600; ++seed) {
    ProductCase random(seed);
    const int shift = random.Between(31, 52);
    const int8_t zero_point = random.ZeroPoint();
    schema::RescaleT attrs = {.double_round = seed % 3 != 0,
                              .output_zero_point = zero_point,
                              .min = seed % 3 == 1 ? zero_point : -128,
                              .max = 127};
    const bool twice = attrs.double_round && shift > 31;
    auto* sums = random.Guarded<int32_t>(kChannels);
    std::vector<int8_t> expected;
    attrs.shifts.assign(kChannels, shift);
    for (int c = 0; c < kChannels; ++c) {
      const double step = random.Between(-127, 127) - zero_point - 0.5;
      const double product =
          std::ldexp(step, shift) - (twice ? std::copysign(0x1p30, step) : 0);
      const int32_t roughly =
          random.Between(1 << 30, INT32_MAX) >> (seed % 4 / 3 * 9);
      const double sum =
          std::clamp(std::ceil(std::abs(product) / roughly), 1.0, 0x1p30);
      sums[c] = static_cast<int32_t>(std::copysign(sum, step));
      attrs.multipliers.push_back(static_cast<int32_t>(
          std::min<double>(std::floor(product / sums[c]) + c % 2, INT32_MAX)));
      if (c == 9) sums[c] = seed % 2 == 0 ? INT32_MIN : INT32_MAX;
      expected.push_back(
          static_cast<int8_t>(reference::Rescaled(attrs, sums[c], c)));
    }
    // With weights of zero, the sums are the offsets.
    const std::vector<int8_t> zeros(
        Int8Panels{kChannels, kDepth, kernel.depth_group}.bytes());
    auto* results = random.Guarded<int8_t>(kChannels);
    kernel.run(
        {.rows = 1,
         .channels = kChannels,
         .depth = kDepth,
         .input = zeros.data(),
         .weights = random.Guarded(std::ssize(zeros), zeros.data()),
         .offsets = sums,
         .output = {.data = results,
                    .zero_point = zero_point,
                    .min = static_cast<int8_t>(attrs.min),
                    .fixed_point = {&ChooseRow(RescaleKernels(), kernel.isa),
                                    attrs.multipliers.data(),
                                    attrs.shifts.data(), attrs.double_round,
                                    shift > 31}},
         .scratch =
             random.Scratch(Int8GemmScratchFor(kernel, 1, kDepth).bytes)});
    ASSERT_EQ(std::vector(results, results + kChannels), expected)
        << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(, Int8GemmTest,
                         testing::ValuesIn(Int8GemmKernels().begin(),
                                           Int8GemmKernels().end()),
                         test::kRowName);

class Int4GemmTest : public testing::TestWithParam<Int4GemmKernel> {
 protected:
  // All but the output and its tables.
  static Int4Gemm Operands(ProductCase& product,
                           const std::vector<int8_t>& input,
                           const std::vector<int8_t>& weights, int64_t depth,
                           int64_t blocks) {
    const int64_t rows = std::ssize(input) / depth;
    const Int4Panels panels = {std::ssize(weights) / depth, depth};
    auto* packed = product.Guarded<int8_t>(panels.bytes());
    panels.Pack({TwoToAByte(weights).data(), panels.channels, depth, depth, 1},
                packed);
    const int64_t padded = RoundUpTo(depth, 8);
    return {.rows = rows,
            .channels = panels.channels,
            .blocks = blocks,
            .block_depth = padded / blocks,
            .input = product.Rows(input, depth, padded, padded + 1),
            .input_stride = padded + 1,
            .weights = packed,
            .scratch = product.Guarded<int32_t>(rows * blocks)};
  }
};

TEST_P(Int4GemmTest, EqualsTheReference) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    ProductCase product(seed);
    const int64_t rows = product.Between(1, 9);
    const int64_t channels = product.Between(1, 35);
    const int64_t depth = product.Between(1, 70);
    std::vector<int8_t> input = product.Values(rows * depth, 0);
    std::vector<int8_t> weights = product.Values(channels * depth, 1, -8, 7);
    product.Choose(rows, channels, ElementType::kInt8, 0);
    Int4Gemm gemm = Operands(product, input, weights, depth, 1);
    gemm.offsets = product.Offsets(weights, 0);
    gemm.output = product.output();
    GetParam().run(gemm);
    CheckMatMul(product, input, weights, depth);
  }
}

TEST_P(Int4GemmTest, AddsScaledBlocksInOrder) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  for (int seed = 0; seed < 40; ++seed) {
    ProductCase product(seed);
    const int64_t rows = product.Between(1, 9);
    const int64_t channels = product.Between(1, 35);
    const int64_t blocks = product.Between(1, 4);
    const int64_t size = 8 * product.Between(1, 4);
    const int64_t depth = blocks * size;
    const std::vector<int8_t> input = product.Values(rows * depth, 0);
    const std::vector<int8_t> weights =
        product.Values(channels * depth, 1, -8, 7);
    const int64_t scale_count = RoundUpTo(channels, 16) * blocks;
    auto* scales = product.Guarded<float>(scale_count);
    std::generate_n(scales, scale_count,
                    [&] { return 1.0F / product.Between(1, 999); });
    auto* output = product.Guarded<float>(rows * channels);
    Int4Gemm gemm = Operands(product, input, weights, depth, blocks);
    gemm.block_scales = scales;
    gemm.output = {output, channels};
    GetParam().run(gemm);
    for (int64_t i = 0; i < rows * channels; ++i) {
      const int64_t c = i % channels;
      float total = 0;
      for (int64_t block = 0; block < blocks; ++block) {
        int sum = 0;
        for (int64_t k = block * size; k < (block + 1) * size; ++k) {
          sum += input[i / channels * depth + k] * weights[c * depth + k];
        }
        total += static_cast<float>(sum) *
                 scales[(c / 16 * blocks + block) * 16 + c % 16];
      }
      ASSERT_EQ(output[i], total) << "seed " << seed << ", output " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Int4GemmTest,
                         testing::ValuesIn(Int4GemmKernels().begin(),
                                           Int4GemmKernels().end()),
                         test::kRowName);

TEST(Int8PanelsTest, UnpacksWhatWasPackedFromEitherOrder) {
  for (int seed = 16; seed < 76; ++seed) {
    ProductCase product(seed);
    const Int8Panels panels = {product.Between(1, 40), product.Between(1, 20),
                               2 << seed % 3};
    const auto [channels, depth, group] = panels;
    const std::vector<int8_t> values = product.Values(channels * depth, 0);
    const WeightMatrix matrix = {values.data(), channels, depth,
                                 seed % 2 == 0 ? depth : 1,
                                 seed % 2 == 0 ? 1 : channels};
    auto* packed = product.Guarded<int8_t>(panels.bytes());
    panels.Pack(matrix, 7, packed);
    std::vector<int8_t> unpacked(values.size());
    panels.Unpack(packed, unpacked.data());
    auto* sums = product.Guarded<int32_t>(channels);
    SumWeights(matrix, 7, sums);
    for (int64_t c = 0; c < channels; ++c) {
      for (int64_t k = 0; k < depth; ++k) {
        ASSERT_EQ(unpacked[c * depth + k],
                  values[c * matrix.channel_stride + k * matrix.depth_stride]);
        sums[c] -= unpacked[c * depth + k] - 7;
      }
      ASSERT_EQ(sums[c], 0);
    }
  }
}

TEST(Int4PanelsTest, UnpacksWhatWasPacked) {
  const Int4Panels panels = {19, 13};
  const std::vector<int8_t> values =
      TwoToAByte(ProductCase(99).Values(19 * 13, 0, -8, 7));
  std::vector<int8_t> packed(panels.bytes());
  panels.Pack({values.data(), 19, 13, 13, 1}, packed.data());
  std::vector<int8_t> unpacked(values.size());
  panels.Unpack(packed.data(), unpacked.data());
  EXPECT_EQ(unpacked, values);
}

TEST(Int8GemmChoiceTest, AvoidsPairsThatCouldOverflow) {
  const int8_t weights[] = {-128, -128, -128, 0};
  EXPECT_FALSE(PairsFit16Bits({weights, 1, 4, 4, 1}, 0));
  EXPECT_TRUE(PairsFit16Bits({weights + 1, 1, 3, 3, 1}, 0));
  EXPECT_FALSE(
      PairsFit16Bits({weights + 1, 1, 2, 2, 1}, -128));  // With the padding.
  for (const Isa isa : kAllIsas)
    EXPECT_FALSE(ChooseInt8Gemm(isa, false).adds_pairs);
}

}  // namespace
}  // namespace weebill::ops
