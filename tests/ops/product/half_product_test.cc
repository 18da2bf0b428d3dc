// The kernel around the fp16 microkernel, on a plain stand-in for it, so that
// this runs on any CPU. The real one has its own test, in `kernels/half/`.

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "ops/kernels/half/half_gemm.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/reference/elementwise/elements.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ops::reference::HalfToFloat;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Rounding moves each term by 2^-10 at most, and the errors mostly cancel.
constexpr double kRoundedOperandsTolerance = 1e-3;

void NarrowPlainly(const ops::HalfNarrowing& in) {
  const int64_t depth = ops::PaddedHalfDepth(in.runs * in.run_length);
  std::fill_n(in.output, in.rows * depth, 0);
  for (int64_t i = 0; i < in.runs * in.rows; ++i) {
    const float* run = in.run_table != nullptr
                           ? static_cast<const float*>(in.run_table[i])
                           : in.input + i * in.run_length;
    std::transform(
        run, run + in.run_length,
        in.output + i % in.rows * depth + i / in.rows * in.run_length,
        ops::reference::DoubleToHalf);
  }
}

void MultiplyPlainly(const ops::HalfGemm& in) {
  constexpr int kWidth = ops::kHalfPanelWidth;
  for (int64_t row = 0; row < in.rows; ++row) {
    for (int64_t i = 0; i < in.channels; ++i) {
      const ops::Half* weights =
          in.weights + (i - i % kWidth) * in.depth + i % kWidth;
      float sum = in.bias != nullptr ? in.bias[i] : 0;
      for (int64_t k = 0; k < in.depth; ++k) {
        sum += HalfToFloat(in.input[row * in.depth + k]) *
               HalfToFloat(weights[k * kWidth]);
      }
      const int64_t place = row * in.output_stride + i;
      if (in.residual != nullptr) sum += in.residual[place];
      in.output[place] = std::clamp(sum, in.min, in.max);
    }
  }
}

constexpr ops::HalfGemmKernel kPlainHalfGemm = {"plain fp16", 8, NarrowPlainly,
                                                MultiplyPlainly};

ValueId HalfConv(Net& net, ValueId x, int channels, int taps, int stride = 1,
                 int dilation = 1) {
  ops::Conv conv = {.half_gemm = &kPlainHalfGemm};
  conv.attrs.height =
      conv.attrs.width = {stride, dilation, schema::Padding::kSameUpper, 0, 0};
  const ValueId filters =
      net.Weights({channels, taps, taps, net.shape(x)[3].value()});
  return net.builder().Add(conv, {x, filters, net.Weights({channels})}).value();
}

ValueId HalfMatMul(Net& net, ValueId a, ValueId b, bool transpose_b = false) {
  ops::MatMul product = {.half_gemm = &kPlainHalfGemm};
  product.attrs.transpose_b = transpose_b;
  return net.builder().Add(product, {a, b}).value();
}

std::vector<std::string> KernelsOf(const NetRecipe& recipe,
                                   const LoadOptions& options = {}) {
  const Result<std::vector<NodeInfo>> nodes = NewModel(recipe, options).Nodes();
  std::vector<std::string> kernels;
  for (const NodeInfo& node : *nodes) kernels.push_back(node.kernel);
  return kernels;
}

void ExpectHalfMatches(const NetRecipe& recipe,
                       const std::vector<std::vector<int64_t>>& shapes) {
  EXPECT_THAT(KernelsOf(recipe), testing::Each(HasSubstr("plain fp16")));
  std::vector<std::vector<Array>> runs;
  runs.reserve(shapes.size());
  for (const std::vector<int64_t>& shape : shapes) {
    runs.push_back({Noise(shape)});
  }
  ExpectTunedMatchesReference(AsGraphRecipe(recipe), runs,
                              kRoundedOperandsTolerance);
}

TEST(HalfProductTest, Windows) {
  ExpectHalfMatches(
      [](Net& net) -> ValueIds {
        const ValueId x = net.Input({kDynamic, kDynamic, kDynamic, 13});
        return {HalfConv(net, x, 47, 3, /*stride=*/2),
                HalfConv(net, x, 64, 2, /*stride=*/1, /*dilation=*/3)};
      },
      {{2, 7, 9, 13}, {1, 1, 1, 13}, {1, 0, 3, 13}});
}

TEST(HalfProductTest, ChainWithResidualAndEpilogue) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    const ValueId x = net.Input({1, kDynamic, kDynamic, 44});
    const ValueId wide =
        net.Unary(schema::UnaryFunction::kHardSwish, HalfConv(net, x, 48, 1));
    return {net.Relu(net.Add(HalfConv(net, wide, 44, 1), x))};
  };
  EXPECT_THAT(KernelsOf(recipe), ElementsAre("plain fp16, plain fp16"));
  ExpectHalfMatches(recipe, {{1, 9, 15, 44}, {1, 1, 2, 44}});
}

TEST(HalfProductTest, MatricesSplitByRowsOrChannels) {
  ExpectHalfMatches(
      [](Net& net) -> ValueIds {
        const ValueId a = net.Input({kDynamic, kDynamic, 67});
        const ValueId b = net.Weights({67, 67});  // Packed both ways.
        return {HalfMatMul(net, a, b), HalfMatMul(net, a, b, true),
                HalfMatMul(net, a, net.Weights({1, 67, 130}))};
      },
      {{1, 1, 67}, {3, 23, 67}});
}

std::string KernelFor(const std::vector<int64_t>& shape, float weight) {
  return KernelsOf([&](Net& net) -> ValueIds {
    std::vector<float> weights(ops::ElementCount(shape));
    weights.back() = weight;
    return {HalfMatMul(net, net.Input({5, shape.end()[-2]}),
                       AddConstant(net.builder(), Floats(shape, weights)))};
  })[0];
}

TEST(HalfProductTest, KeepsFloatWhereItWouldNotPayOrFit) {
  const auto is_float = Not(HasSubstr("fp16"));
  EXPECT_EQ(KernelFor({64, 64}, -65504), "plain fp16");
  EXPECT_EQ(KernelFor({64, 64}, 1e-4F), "plain fp16");
  for (const float weight :
       {-7e4F, 1e-5F, std::numeric_limits<float>::quiet_NaN()}) {
    EXPECT_THAT(KernelFor({64, 64}, weight), is_float) << weight;
  }
  EXPECT_THAT(KernelFor({4, 64}, 1), is_float);
  EXPECT_THAT(KernelFor({64, 8}, 1), is_float);
  EXPECT_THAT(KernelFor({2, 64, 64}, 1), is_float);
}

TEST(HalfProductTest, NeedsBothTheOptionAndTheCpu) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    return {net.Dense(net.Input({5, 64}), 64)};
  };
  const bool present = ops::ChooseHalfGemm(ops::BestIsa()) != nullptr;
  for (const bool asked : {false, true}) {
    const LoadOptions options = {.fp16_arithmetic = asked};
    EXPECT_EQ(NewModel(recipe, options).fp16_arithmetic(), asked && present);
    EXPECT_EQ(KernelsOf(recipe, options)[0].starts_with("fp16"),
              asked && present);
  }
}

}  // namespace
}  // namespace weebill::test
