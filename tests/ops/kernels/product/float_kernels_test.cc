#include "ops/kernels/product/float_kernels.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/reference/product/float_product.h"
#include "tests/support/guarded_array.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using test::Guard;
using test::GuardedArray;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// Fills the gaps that a kernel must leave alone.
constexpr float kUntouched = 1234;

class Draw {
 public:
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  bool Flip() { return Between(0, 1) == 1; }
  Guard AnyGuard() { return Flip() ? Guard::kStart : Guard::kEnd; }
  float Min() { return Flip() ? -kInfinity : -0.75f; }
  float Max() { return Flip() ? kInfinity : 1.25f; }

  // Sixteenths, whose sums are exact in any order, so results must be equal.
  void Fill(std::span<float> values) {
    for (float& value : values) value = Between(-16, 16) / 16.0f;
  }

  // Numbers whose sums do depend on their order.
  std::vector<float> Noise(int64_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = Between(-9999, 9999) / 9973.0f;
    return values;
  }

 private:
  std::minstd_rand random_;
};

std::string NameOf(const char* name) {
  std::string text = name;
  std::ranges::replace(text, ' ', '_');
  return text;
}

// The floats from a matrix's first element to its last.
int64_t Span(int64_t rows, int64_t stride, int64_t columns) {
  return (rows - 1) * stride + columns;
}

TEST(FloatPanelsTest, UnpackingUndoesPackingFromEitherOrder) {
  Draw draw;
  for (const int64_t channels : {1, 5, 16, 20, 47}) {
    for (const int64_t depth : {1, 3, 8, 13}) {
      GuardedArray<float> weights(channels * depth);
      GuardedArray<float> swapped(channels * depth);
      draw.Fill(weights.span());
      const FloatMatrixView view = {weights.data(), channels, depth, depth, 1};
      CopyFloatMatrix(view.Transposed(), swapped.data(), channels);
      const int64_t stride = depth * kFloatPanelWidth;
      for (const FloatMatrixView& source :
           {view, {swapped.data(), channels, depth, 1, channels}}) {
        GuardedArray<float> panels(FloatPanelCount(channels) * stride);
        std::ranges::fill(panels, kUntouched);
        PackFloatPanels(source, panels.data(), stride);
        EXPECT_EQ(std::ranges::count(panels, kUntouched), 0);
        GuardedArray<float> unpacked(channels * depth);
        UnpackFloatPanels(panels.data(), channels, depth, unpacked.data());
        EXPECT_TRUE(std::ranges::equal(unpacked, weights));
      }
    }
  }
}

class FloatGemmTest : public testing::TestWithParam<const FloatGemmKernel*> {
 protected:
  void SetUp() override { WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam()->isa); }

  // Draws the strides, the optional operands and the clamp.
  void Check(bool dot, int64_t rows, int64_t channels, int64_t runs,
             int64_t length) {
    SCOPED_TRACE(testing::Message() << rows << "x" << channels << ", " << runs
                                    << " runs of " << length);
    const int64_t depth = runs * length;
    const int64_t input_stride = depth + draw_.Between(0, 2);
    const int64_t output_stride = channels + draw_.Between(0, 2);
    const int64_t residual_stride = channels + draw_.Between(0, 2);
    const Guard guard = draw_.AnyGuard();
    GuardedArray<float> input(Span(rows, input_stride, depth), guard);
    GuardedArray<float> weights(channels * depth, guard);
    GuardedArray<float> bias(channels, guard);
    const int64_t short_by = draw_.Flip() ? 0 : draw_.Between(0, channels - 1);
    GuardedArray<float> residual(
        Span(rows, residual_stride, channels - short_by), guard);
    GuardedArray<float> slopes(channels, guard);
    GuardedArray<float> output(Span(rows, output_stride, channels), guard);
    for (auto* array : {&input, &weights, &bias, &residual, &slopes}) {
      draw_.Fill(array->span());
    }
    std::ranges::fill(output, kUntouched);
    const int64_t panel = depth * kFloatPanelWidth;
    GuardedArray<float> panels(FloatPanelCount(channels) * panel, guard);
    PackFloatPanels({weights.data(), channels, depth, depth, 1}, panels.data(),
                    panel);

    FloatGemm gemm = {.rows = rows,
                      .channels = channels,
                      .runs = runs,
                      .run_length = length,
                      .input = input.data(),
                      .input_stride = input_stride,
                      .weights = dot ? weights.data() : panels.data(),
                      .weights_stride = dot ? depth : panel,
                      .bias = draw_.Flip() ? bias.data() : nullptr,
                      .residual = draw_.Flip() ? residual.data() : nullptr,
                      .residual_stride = residual_stride,
                      .output = output.data(),
                      .output_stride = output_stride,
                      .min = draw_.Min(),
                      .max = draw_.Max(),
                      .residual_short_by = short_by,
                      .slopes = draw_.Flip() ? slopes.data() : nullptr};
    const std::vector<float> expected = Expected(gemm, weights.data());

    GuardedArray<const void*> table(runs * rows, guard);
    if (runs != 1 || draw_.Flip()) {
      gemm.run_offset = draw_.Between(0, 2);
      for (int64_t i = 0; i < runs * rows; ++i) {
        table[i] = &input[i % rows * input_stride + i / rows * length] -
                   gemm.run_offset;
      }
      gemm.run_table = table.data();
      gemm.input = nullptr;
    }
    (dot ? GetParam()->dot : GetParam()->multiply)(gemm);
    ASSERT_EQ(std::vector(output.begin(), output.end()), expected);
  }

  static std::vector<float> Expected(const FloatGemm& gemm,
                                     const float* weights) {
    std::vector<float> expected(
        Span(gemm.rows, gemm.output_stride, gemm.channels), kUntouched);
    for (int64_t row = 0; row < gemm.rows; ++row) {
      float* sums = &expected[row * gemm.output_stride];
      reference::FloatMatMul(
          {.depth = gemm.runs * gemm.run_length,
           .columns = gemm.channels,
           .transpose_b = true},
          {gemm.input + row * gemm.input_stride, weights, gemm.bias, sums});
      for (int64_t i = 0; i < gemm.channels; ++i) {
        if (gemm.residual != nullptr &&
            i < gemm.channels - gemm.residual_short_by) {
          sums[i] += gemm.residual[row * gemm.residual_stride + i];
        }
        sums[i] = std::clamp(sums[i], gemm.min, gemm.max);
        if (gemm.slopes != nullptr && sums[i] < 0) sums[i] *= gemm.slopes[i];
      }
    }
    return expected;
  }

  Draw draw_;
};

TEST_P(FloatGemmTest, EveryTileShapeMatchesTheReference) {
  for (const int64_t rows : {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 25, 70}) {
    for (const int64_t channels :
         {1, 3, 4, 6, 8, 11, 12, 15, 16, 21, 24, 32, 39, 48, 64, 88, 135}) {
      ASSERT_NO_FATAL_FAILURE(Check(/*dot=*/false, rows, channels,
                                    draw_.Between(1, 3), draw_.Between(4, 11)));
    }
  }
}

TEST_P(FloatGemmTest, TakesShortEmptyAndLongSums) {
  for (const bool dot : {false, true}) {
    Check(dot, 7, 20, 0, 5);
    for (const int64_t length : {0, 1, 2, 3, 150})
      Check(dot, 11, 70, 1, length);
  }
}

TEST_P(FloatGemmTest, DotMatchesTheReference) {
  for (int64_t length = 1; length <= 35; ++length) {
    ASSERT_NO_FATAL_FAILURE(Check(/*dot=*/true, draw_.Between(1, 80),
                                  draw_.Between(1, 3), draw_.Between(1, 3),
                                  length));
  }
}

TEST_P(FloatGemmTest, RowsAreTheSameAloneOrTogetherAndKeepNan) {
  constexpr int64_t kRows = 19, kChannels = 75, kDepth = 23;
  std::vector<float> input = draw_.Noise(kRows * kDepth);
  input.back() = std::nanf("");
  const std::vector<float> weights =
      draw_.Noise(FloatPanelCount(kChannels) * kFloatPanelWidth * kDepth);
  for (const auto function : {GetParam()->multiply, GetParam()->dot}) {
    // The output is its own residual.
    const auto run = [&](int64_t first, int64_t rows, float* output) {
      function(
          {.rows = rows,
           .channels = kChannels,
           .runs = 1,
           .run_length = kDepth,
           .input = &input[first * kDepth],
           .input_stride = kDepth,
           .weights = weights.data(),
           .weights_stride =
               kDepth * (function == GetParam()->dot ? 1 : kFloatPanelWidth),
           .residual = output + first * kChannels,
           .residual_stride = kChannels,
           .output = output + first * kChannels,
           .output_stride = kChannels,
           .min = -3,
           .max = 3});
    };
    std::vector<float> together = draw_.Noise(kRows * kChannels);
    std::vector<float> alone = together;
    run(0, kRows, together.data());
    for (int64_t row = 0; row < kRows; ++row) run(row, 1, alone.data());
    const auto last_row = together.end() - kChannels;
    EXPECT_TRUE(std::equal(together.begin(), last_row, alone.begin()));
    EXPECT_TRUE(std::all_of(last_row, together.end(),
                            [](float x) { return std::isnan(x); }));
  }
}

TEST_P(FloatGemmTest, WinogradMatchesTheReference) {
  constexpr int64_t kInputs = 32, kOutputs = 16, kPatches = 3;
  for (int round = 0; round < 20; ++round) {
    const int side = round < 4 ? 2 : 4;
    const int64_t matrices = WinogradMatrices(side);
    const int64_t input_width = side * kPatches + 2;
    const ConvShape shape = {1,
                             {side + 2, side - round / side % side, 3},
                             {input_width, side * kPatches - round % side, 3},
                             kInputs,
                             kOutputs};
    const Guard guard = draw_.AnyGuard();
    GuardedArray<float> image((side + 2) * input_width * kInputs, guard);
    GuardedArray<float> filters(kOutputs * shape.depth(), guard);
    GuardedArray<float> bias(kOutputs, guard);
    GuardedArray<float> output(shape.output_pixels() * kOutputs, guard);
    for (auto* array : {&image, &filters, &bias, &output})
      draw_.Fill(array->span());
    std::vector<float> expected(output.size());
    reference::FloatConv(
        shape, /*transposed=*/false,
        {image.data(), filters.data(), bias.data(), expected.data()});
    float largest = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
      largest = std::max(largest, std::abs(expected[i]));
      expected[i] = std::clamp(expected[i] + output[i], -5.0f, 6.0f);
    }

    GuardedArray<float> panels(matrices * kOutputs * kInputs, guard);
    GuardedArray<float> inputs(matrices * kPatches * kInputs, guard);
    GuardedArray<float> sums(matrices * kPatches * kOutputs, guard);
    GuardedArray<const void*> table((side + 2) * kPatches, guard);
    for (size_t i = 0; i < table.size(); ++i) {
      table[i] =
          &image[(i / kPatches * input_width + i % kPatches * side) * kInputs];
    }
    PackWinogradPanels(filters.data(), kOutputs, kInputs, side, panels.data());
    GetParam()->winograd_input({side, kPatches, kInputs, table.data(),
                                inputs.data(), kPatches * kInputs});
    reference::FloatMatMul(
        MatMulShape::Of(std::vector<int64_t>{matrices, kPatches, kInputs},
                        std::vector<int64_t>{matrices, kInputs, kOutputs},
                        false, false),
        {inputs.data(), panels.data(), nullptr, sums.data()});
    GetParam()->winograd_output(
        {side, shape.height.output, shape.width.output, kOutputs, sums.data(),
         kPatches * kOutputs, bias.data(), output.data(), output.data(),
         kOutputs, shape.width.output * kOutputs, -5, 6});
    // Small patches only add and halve, which is exact on sixteenths.
    const float tolerance = side == 2 ? 0 : 1e-5f * largest;
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_NEAR(output[i], expected[i], tolerance) << round << " " << i;
    }
  }
}

class FloatDepthwiseTest
    : public testing::TestWithParam<const FloatDepthwiseKernel*> {
 protected:
  void SetUp() override { WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam()->isa); }

  // Draws all but the width, of which `output` is set here.
  void Check(ConvAxis width, int64_t pad_after, int64_t most_channels,
             bool tall = false) {
    const int64_t slack = width.input + width.pad + pad_after - width.reach();
    if (slack < 0) return;
    width.output = slack / width.stride + 1;
    const int64_t least = GetParam()->channels;
    const int64_t channels = least + draw_.Between(0, most_channels);
    ConvAxis height = {.input = draw_.Between(1, 9),
                       .output = draw_.Between(1, tall ? 30 : 5),
                       .taps = draw_.Between(1, 3),
                       .pad = draw_.Between(0, 1)};
    // Mostly a square filter, which often moves down as it does along.
    if (draw_.Between(0, 3) > 0) height.taps = width.taps;
    if (draw_.Between(0, 3) > 0) {
      height.stride = width.stride;
      height.dilation = width.dilation;
    }
    const ConvShape shape = {1, height, width, channels, channels, channels};
    SCOPED_TRACE(testing::Message()
                 << channels << " channels, width " << width.input << ", taps "
                 << width.taps << ", stride " << width.stride << ", dilation "
                 << width.dilation << ", pads " << width.pad << " "
                 << pad_after);

    const Guard guard = draw_.AnyGuard();
    GuardedArray<float> input(height.input * width.input * channels, guard);
    GuardedArray<float> weights(shape.taps() * channels, guard);
    GuardedArray<float> bias(channels, guard);
    GuardedArray<float> output(shape.output_pixels() * channels, guard);
    for (auto* array : {&input, &weights, &bias}) draw_.Fill(array->span());
    std::ranges::fill(output, kUntouched);
    GuardedArray<const void*> lines(height.output * height.taps, guard);
    GuardedArray<float> zeros(width.input * channels, guard);
    std::ranges::fill(zeros, 0);
    std::ranges::fill(lines, zeros.data());
    for (size_t i = 0; i < lines.size(); ++i) {
      const int64_t row = height.At(i / height.taps, i % height.taps);
      if (row >= 0 && row < height.input) {
        lines[i] = &input[row * width.input * channels];
      }
    }
    const int64_t spare = std::min<int64_t>(channels - least, 2);
    const int64_t first = draw_.Between(0, spare);
    const FloatDepthwise conv = {
        height.output,  lines.data(),
        height.taps,    width.input,
        width.output,   width.taps,
        width.stride,   width.dilation,
        width.pad,      channels,
        first,          channels - draw_.Between(0, spare - first),
        weights.data(), draw_.Flip() ? bias.data() : nullptr,
        output.data(),  width.output * channels,
        draw_.Min(),    draw_.Max(),
        zeros.data()};
    GetParam()->convolve(conv);
    ASSERT_EQ(std::vector(output.begin(), output.end()),
              Expected(shape, input.data(), conv));
  }

  static std::vector<float> Expected(const ConvShape& shape, const float* input,
                                     const FloatDepthwise& conv) {
    std::vector<float> filters(shape.taps() * conv.channels);
    CopyFloatMatrix(
        {conv.weights, conv.channels, shape.taps(), 1, conv.channels},
        filters.data(), shape.taps());
    std::vector<float> expected(shape.output_pixels() * conv.channels);
    reference::FloatConv(shape, /*transposed=*/false,
                         {input, filters.data(), conv.bias, expected.data()});
    for (int64_t i = 0; i < std::ssize(expected); ++i) {
      const int64_t channel = i % conv.channels;
      expected[i] = channel < conv.first_channel || channel >= conv.end_channel
                        ? kUntouched
                        : std::clamp(expected[i], conv.min, conv.max);
    }
    return expected;
  }

  Draw draw_;
};

TEST_P(FloatDepthwiseTest, CommonFiltersMatchTheReferenceAtEveryWidth) {
  for (const int64_t taps : {3, 5, 7}) {
    for (const int64_t stride : {1, 2}) {
      for (int64_t input = 1; input <= 19; ++input) {
        const ConvAxis width = {.input = input, .taps = taps, .stride = stride};
        ConvAxis padded = width;
        padded.pad = taps / 2;
        ASSERT_NO_FATAL_FAILURE(Check(padded, taps / 2, 9));
        padded.pad = draw_.Between(0, taps / 2);
        ASSERT_NO_FATAL_FAILURE(Check(padded, draw_.Between(0, taps / 2), 9));
      }
    }
  }
}

TEST_P(FloatDepthwiseTest, DilatedFiltersAndManyChannelsMatchTheReference) {
  for (const int64_t taps : {3, 5}) {
    for (const int64_t gap : {1, 2, 4}) {
      for (const int64_t input : {3, 10, 33}) {
        const int64_t pad = taps / 2 * gap;
        ASSERT_NO_FATAL_FAILURE(
            Check({.input = input, .taps = taps, .dilation = gap, .pad = pad},
                  pad, input == 10 ? 400 : 9));
      }
    }
  }
}

TEST_P(FloatDepthwiseTest, LargeImagesMatchTheReference) {
  for (const int64_t taps : {3, 5}) {
    for (const int64_t stride : {1, 1, 2, 2}) {
      ASSERT_NO_FATAL_FAILURE(Check({.input = draw_.Between(85, 99),
                                     .taps = taps,
                                     .stride = stride,
                                     .pad = taps / 2},
                                    taps / 2, 2, /*tall=*/true));
    }
  }
}

TEST_P(FloatDepthwiseTest, AnyFilterMatchesTheReference) {
  for (int i = 0; i < 150; ++i) {
    ASSERT_NO_FATAL_FAILURE(Check({.input = draw_.Between(0, 40),
                                   .taps = draw_.Between(1, 8),
                                   .stride = draw_.Between(1, 3),
                                   .dilation = draw_.Between(1, 3),
                                   .pad = draw_.Between(0, 9)},
                                  draw_.Between(0, 9), 9));
  }
}

template <typename Row>
auto RowsOf(std::span<const Row> table) {
  std::vector<const Row*> rows;
  for (const Row& row : table) rows.push_back(&row);
  return testing::ValuesIn(rows);
}

INSTANTIATE_TEST_SUITE_P(Table, FloatGemmTest, RowsOf(FloatGemmKernels()),
                         [](const auto& row) {
                           return NameOf(row.param->name);
                         });
INSTANTIATE_TEST_SUITE_P(Table, FloatDepthwiseTest,
                         RowsOf(FloatDepthwiseKernels()), [](const auto& row) {
                           return NameOf(row.param->name);
                         });

}  // namespace
}  // namespace weebill::ops
