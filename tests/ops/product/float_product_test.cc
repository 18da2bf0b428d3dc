#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/transpose_conv.h"
#include "tests/support/graph_test.h"

namespace weebill::ops {
namespace {

using schema::Padding;
using schema::Window;
using test::Array;
using Sizes = std::vector<int64_t>;
using Runs = std::vector<std::vector<Array>>;

constexpr ElementType kFloat = ElementType::kFloat32;
// Clamping hides the largest sums, so this is a share of less than they are.
constexpr double kTolerance = 2e-5;

Window Same(int stride = 1, int dilation = 1) {
  return {stride, dilation, Padding::kSameUpper, 0, 0};
}

Window Padded(int before, int after, int stride = 1, int dilation = 1) {
  return {stride, dilation, Padding::kExplicit, before, after};
}

ValueId AddNoise(GraphBuilder& builder, const Sizes& shape) {
  std::mt19937 random(shape.size());
  return test::AddConstant(builder, test::RandomArray(kFloat, shape, random));
}

// One run for each list of input shapes.
Runs NoiseRuns(const std::vector<std::vector<Sizes>>& shapes) {
  std::mt19937 random(7);
  Runs runs;
  for (const std::vector<Sizes>& inputs : shapes) {
    runs.emplace_back();
    for (const Sizes& shape : inputs) {
      runs.back().push_back(test::RandomArray(kFloat, shape, random));
    }
  }
  return runs;
}

// Adds a product three times: alone; with a residual and a clamp, which
// microkernels apply; and with a function that runs on its tiles.
template <typename AddProduct>
absl::StatusOr<ValueIds> AddWithEpilogues(GraphBuilder& builder,
                                          AddProduct add_product) {
  Binary add;
  add.attrs.function = schema::BinaryFunction::kAdd;
  Unary clamp;
  clamp.attrs.function = schema::UnaryFunction::kClamp;
  clamp.attrs.alpha = -1;
  clamp.attrs.beta = 6;
  Unary swish;
  swish.attrs.function = schema::UnaryFunction::kHardSwish;

  WEEBILL_ASSIGN_OR_RETURN(const ValueId plain, add_product(/*bias=*/false));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId residual, builder.Add(swish, {plain}));
  WEEBILL_ASSIGN_OR_RETURN(ValueId clamped, add_product(/*bias=*/true));
  WEEBILL_ASSIGN_OR_RETURN(clamped, builder.Add(add, {clamped, residual}));
  WEEBILL_ASSIGN_OR_RETURN(clamped, builder.Add(clamp, {clamped}));
  WEEBILL_ASSIGN_OR_RETURN(ValueId mapped, add_product(/*bias=*/true));
  WEEBILL_ASSIGN_OR_RETURN(mapped, builder.Add(swish, {mapped}));
  return ValueIds{plain, clamped, mapped};
}

struct ConvCase {
  Sizes filters;
  Window height = Same();
  Window width = Same();
  int groups = 1;
  // Batch, height and width of each run.
  std::vector<Sizes> images = {{1, 9, 13}, {2, 3, 2}, {1, 1, 1},
                               {1, 0, 4},  {1, 4, 0}, {1, 19, 18}};
  bool constant_filters = true;
};

// For a transposed convolution, the output is somewhat larger than the input
// can reach.
template <typename Op>
void ExpectConvMatches(const ConvCase& c) {
  SCOPED_TRACE(graph::ToString(c.filters));
  const int64_t channels = c.filters[3] * c.groups;
  const auto recipe = [&](GraphBuilder& builder) {
    Op conv;
    conv.attrs.height = c.height;
    conv.attrs.width = c.width;
    conv.attrs.groups = c.groups;
    const ValueId x = test::AddInput(builder, {kFloat}, {-1, -1, -1, channels});
    const ValueId filters = c.constant_filters
                                ? AddNoise(builder, c.filters)
                                : test::AddInput(builder, {kFloat}, c.filters);
    Dims size;
    if constexpr (std::is_same_v<Op, TransposeConv>) {
      size = {builder.shape(x)[1] * c.height.stride() + 3,
              builder.shape(x)[2] * c.width.stride() + 1};
    }
    return AddWithEpilogues(builder, [&](bool bias) {
      return builder.Add(
          conv,
          {x, filters, bias ? AddNoise(builder, {c.filters[0]}) : kNoValue},
          {.dims = size});
    });
  };
  std::vector<std::vector<Sizes>> shapes;
  for (Sizes image : c.images) {
    image.push_back(channels);
    shapes.push_back({image});
    if (!c.constant_filters) shapes.back().push_back(c.filters);
  }
  test::ExpectTunedMatchesReference(recipe, NoiseRuns(shapes), kTolerance);
}

TEST(FloatConvTest, Pointwise) {
  for (const int64_t channels : {1, 8, 24, 42}) {
    ExpectConvMatches<Conv>({{channels, 1, 1, 12}});
  }
  ExpectConvMatches<Conv>({{9, 1, 1, 5}, Same(2), Same(2)});
  ExpectConvMatches<Conv>({{9, 1, 1, 5}, Padded(0, 1), Padded(1, 0)});
}

TEST(FloatConvTest, LargeWeightsSplitByChannelsOrRows) {
  ExpectConvMatches<Conv>({.filters = {200, 1, 1, 96},
                           .images = {{1, 1, 1}, {1, 5, 5}, {1, 15, 14}}});
}

TEST(FloatConvTest, Windows) {
  ExpectConvMatches<Conv>({{16, 3, 3, 3}, Same(2), Same(2)});
  ExpectConvMatches<Conv>({{1, 3, 3, 8}});
  ExpectConvMatches<Conv>({{20, 2, 5, 4}, Same(1, 2), Same(1, 3)});
  ExpectConvMatches<Conv>({{7, 1, 16, 1}, Padded(0, 0), Padded(20, 18, 3)});
  ExpectConvMatches<Conv>(
      {{5, 4, 2, 2}, {2, 1, Padding::kSameLower, 0, 0}, Padded(0, 0)});
}

TEST(FloatConvTest, Winograd) {
  ExpectConvMatches<Conv>({{16, 3, 3, 16}});
  ExpectConvMatches<Conv>(
      {{48, 3, 3, 32}, Padded(0, 0), Padded(3, 2), 1, {{2, 7, 5}, {1, 3, 60}}});
  ExpectConvMatches<Conv>({.filters = {128, 3, 3, 16}, .images = {{1, 4, 5}}});
  // Too many weights for large patches.
  ExpectConvMatches<Conv>({.filters = {144, 3, 3, 128}, .images = {{1, 5, 3}}});
}

TEST(FloatConvTest, Groups) {
  ExpectConvMatches<Conv>({{36, 3, 3, 4}, Same(), Same(2), 2});
  ExpectConvMatches<Conv>({{15, 1, 1, 3}, Same(), Same(), 5});
  ExpectConvMatches<Conv>({{6, 2, 2, 9}, Same(), Same(), 3});
}

TEST(FloatConvTest, Depthwise) {
  for (const int channels : {2, 6, 8, 42}) {
    ExpectConvMatches<Conv>({{channels, 3, 3, 1}, Same(), Same(), channels});
  }
  ExpectConvMatches<Conv>({{24, 5, 5, 1}, Same(2), Same(2), 24});
  ExpectConvMatches<Conv>({{16, 3, 3, 1}, Same(1, 4), Same(1, 4), 16});
  ExpectConvMatches<Conv>({{17, 2, 4, 1}, Padded(3, 0), Padded(5, 6, 3), 17});
  ExpectConvMatches<Conv>(
      {{700, 5, 5, 1}, Same(), Same(), 700, {{1, 7, 7}, {1, 1, 3}}});
}

TEST(FloatConvTest, DepthMultiplier) {
  ExpectConvMatches<Conv>({{18, 3, 3, 1}, Same(), Same(), 6});
  ExpectConvMatches<Conv>({{16, 3, 2, 1}, Same(3, 2), Same(2), 2});
}

TEST(FloatConvTest, FiltersThatAreInputs) {
  for (const int groups : {1, 2}) {
    ExpectConvMatches<Conv>({.filters = {20, 3, 3, 4},
                             .groups = groups,
                             .constant_filters = false});
  }
  ExpectConvMatches<Conv>(
      {.filters = {20, 3, 3, 1}, .groups = 20, .constant_filters = false});
}

TEST(FloatTransposeConvTest, Phases) {
  ExpectConvMatches<TransposeConv>({{1, 2, 2, 16}, Same(2), Same(2)});
  ExpectConvMatches<TransposeConv>({{20, 3, 4, 5}, Same(2), Same(2)});
  ExpectConvMatches<TransposeConv>({{7, 3, 3, 2}, Same(), Padded(2, 0)});
  // Some phases have no tap.
  ExpectConvMatches<TransposeConv>({{5, 2, 3, 3}, Same(3), Same(4, 2)});
  ExpectConvMatches<TransposeConv>({{12, 3, 3, 2}, Same(2, 3), Same(2), 3});
  ExpectConvMatches<TransposeConv>(
      {{3, 1, 8, 4}, Same(), Same(4), 1, {{1, 1, 700}}});
}

// The engine may write the result over the residual, unless that is also the
// image that the filters are still to read.
TEST(FloatConvTest, ResidualThatIsTheInput) {
  const auto recipe = [](GraphBuilder& builder) -> absl::StatusOr<ValueIds> {
    Conv conv;
    conv.attrs.height = conv.attrs.width = Same();
    Binary add;
    add.attrs.function = schema::BinaryFunction::kAdd;
    ValueId x = test::AddInput(builder, {kFloat}, {1, 9, 30, 32});
    for (const int64_t taps : {1, 1, 3, 2}) {
      const ValueId filters = AddNoise(builder, {32, taps, taps, 32});
      WEEBILL_ASSIGN_OR_RETURN(const ValueId y,
                               builder.Add(conv, {x, filters}));
      WEEBILL_ASSIGN_OR_RETURN(x, builder.Add(add, {x, y}));
    }
    return ValueIds{x};
  };
  test::ExpectTunedMatchesReference(recipe, NoiseRuns({{{1, 9, 30, 32}}}),
                                    kTolerance);
}

// Shapes are given as if neither operand were transposed.
void ExpectMatMulMatches(const std::vector<std::vector<Sizes>>& shapes,
                         bool constant_b) {
  for (const int transposes : {0, 1, 2, 3}) {
    MatMul product;
    product.attrs.transpose_a = (transposes & 1) != 0;
    product.attrs.transpose_b = (transposes & 2) != 0;
    std::vector<std::vector<Sizes>> runs = shapes;
    for (std::vector<Sizes>& run : runs) {
      if (product.attrs.transpose_a) std::swap(run[0].back(), run[0].end()[-2]);
      if (product.attrs.transpose_b) std::swap(run[1].back(), run[1].end()[-2]);
    }
    const Sizes b_shape = runs[0][1];
    for (size_t i = 0; i < runs.size(); ++i) {
      runs[i].push_back({shapes[i][1].back()});  // The bias.
      if (constant_b) runs[i].erase(runs[i].begin() + 1);
    }
    const auto recipe = [&](GraphBuilder& builder) {
      const auto add_input = [&](size_t rank) {
        return test::AddInput(builder, {kFloat}, Sizes(rank, -1));
      };
      const ValueId a = add_input(runs[0][0].size());
      const ValueId b =
          constant_b ? AddNoise(builder, b_shape) : add_input(b_shape.size());
      const ValueId bias = add_input(1);
      return AddWithEpilogues(builder, [&](bool with_bias) {
        return builder.Add(product, {a, b, with_bias ? bias : kNoValue});
      });
    };
    test::ExpectTunedMatchesReference(recipe, NoiseRuns(runs), kTolerance);
  }
}

TEST(FloatMatMulTest, ConstantWeights) {
  const Sizes b = {70, 150};
  ExpectMatMulMatches(
      {{{1, 1, 70}, b}, {{3, 37, 70}, b}, {{2, 0, 70}, b}, {{1, 4, 70}, b}},
      /*constant_b=*/true);
  const Sizes batched = {3, 9, 2};
  ExpectMatMulMatches({{{2, 1, 5, 9}, batched}, {{1, 3, 11, 9}, batched}},
                      /*constant_b=*/true);
}

TEST(FloatMatMulTest, EveryExtentDynamic) {
  ExpectMatMulMatches({{{2, 3, 17, 12}, {3, 12, 21}},
                       {{2, 1, 5, 30}, {4, 30, 1}},
                       {{1, 2, 3, 0}, {1, 0, 5}},
                       {{1, 4, 33, 64}, {4, 64, 70}},
                       {{1, 1, 1, 300}, {1, 300, 260}}},
                      /*constant_b=*/false);
}

}  // namespace
}  // namespace weebill::ops
