#include "ops/kernels/int8/depthwise.h"

#include <vector>

#include "gtest/gtest.h"
#include "tests/ops/kernels/int8/product_case.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using test::ProductCase;

// One line of output, whose windows may lie partly or wholly in the padding.
ConvShape RandomLine(ProductCase& product, int seed) {
  const int64_t channels = product.Between(1, seed % 10 == 9 ? 300 : 40);
  ConvShape shape = {.input_channels = channels,
                     .output_channels = channels,
                     .groups = channels};
  shape.height = {.input = product.Between(1, 5),
                  .taps = product.Between(1, 7),
                  .pad = product.Between(0, 1)};
  ConvAxis& width = shape.width;
  width = {.output = product.Between(1, seed % 10 == 4 ? 140 : 11),
           .taps = product.Between(1, 7),
           .stride = product.Between(1, 3),
           .dilation = seed % 3 == 0 ? product.Between(1, 7) : 1,
           .pad = product.Between(0, 4)};
  width.input = std::max<int64_t>(
      width.At(width.output - 1, width.taps - 1) + product.Between(-3, 2), 1);
  return shape;
}

class Int8DepthwiseTest : public testing::TestWithParam<Int8DepthwiseKernel> {};

TEST_P(Int8DepthwiseTest, EqualsTheReference) {
  const Int8DepthwiseKernel& kernel = GetParam();
  WEEBILL_SKIP_UNLESS_CPU_RUNS(kernel.isa);
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    ProductCase product(seed);
    const ConvShape shape = RandomLine(product, seed);
    const int64_t channels = shape.output_channels;
    const int64_t line = shape.width.input * channels;
    const int zero_point = product.ZeroPoint();
    const int reach = kernel.bytes_per_tap == 1 ? 127 : 255;
    std::vector<int8_t> input = product.Values(shape.height.input * line, 0);
    std::vector<int8_t> weights = product.Values(
        channels * shape.taps(), 1, std::max(zero_point - reach - 1, -128),
        std::min(zero_point + reach, 127));
    product.Choose(shape.width.output, channels, ElementType::kInt8,
                   zero_point);
    if (seed >= 200) product.UseFixedPoint(kernel.isa);

    std::vector<const void*> rows(shape.height.taps);
    for (int64_t tap = 0; tap < shape.height.taps; ++tap) {
      const int64_t y = shape.height.At(0, tap);
      if (y >= 0 && y < shape.height.input)
        rows[tap] = product.Guarded(line, &input[y * line]);
    }
    const DepthwiseTaps taps(kernel, {static_cast<int>(shape.height.taps),
                                      static_cast<int>(shape.width.taps),
                                      static_cast<int>(shape.width.stride),
                                      static_cast<int>(shape.width.dilation)});
    auto* packed = product.Guarded<int8_t>(taps.PackedBytes(channels));
    taps.Pack(weights.data(), channels, zero_point, packed);
    kernel.run({.channels = channels,
                .rows = rows.data(),
                .input_width = shape.width.input,
                .first_column = -shape.width.pad,
                .padding = product.input_zero_point(),
                .output_width = shape.width.output,
                .schedule = taps.schedule(),
                .weights = packed,
                .offsets = product.Offsets(weights, kernel.input_shift),
                .output = product.output(),
                .scratch = product.Scratch(taps.scratch_bytes())});
    product.Check(
        input, weights, [&](const reference::QuantizedOperands& operands) {
          reference::QuantizedConv(shape, /*transposed=*/false, operands);
        });
  }
}

TEST_P(Int8DepthwiseTest, WastesFewTapsAndSharesPlanes) {
  const int per_word = GetParam().taps_per_word;
  for (const int size : {3, 5, 7}) {
    const DepthwiseTaps taps(GetParam(), {size, size, 1, 1});
    EXPECT_LE(taps.schedule().term_count, size * size / per_word + 2);
    EXPECT_EQ(taps.schedule().plane_count, (size + per_word - 1) / per_word);
  }
}

INSTANTIATE_TEST_SUITE_P(, Int8DepthwiseTest,
                         testing::ValuesIn(Int8DepthwiseKernels().begin(),
                                           Int8DepthwiseKernels().end()),
                         test::kRowName);

}  // namespace
}  // namespace weebill::ops
