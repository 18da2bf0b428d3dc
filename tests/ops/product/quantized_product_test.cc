#include <functional>
#include <random>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/product/quantized/add_product.h"
#include "ops/product/quantized/dynamic_quantize.h"
#include "tests/support/graph_test.h"

namespace weebill::ops {
namespace {

using enum ElementType;
using graph::PerTensor;
using schema::Padding;
using schema::Window;
using test::Array;
using testing::HasSubstr;
using Sizes = std::vector<int64_t>;

// The types of one product.
struct Scheme {
  const char* name;
  Encoding input = PerTensor(kInt8, 0.02F, -7);
  Encoding result = PerTensor(kInt8, 0.1F, 11);
  ElementType weights = kInt8;
  bool per_channel = true;
  int weight_zero_point = 0;
  int block_size = 0;
  DynamicRange range = DynamicRange::kAsymmetric;
};

std::vector<Scheme> Schemes() {
  const Encoding floats = {kFloat32};
  return {{.name = "PerChannel"},
          {.name = "WeightZeroPoint",
           .per_channel = false,
           .weight_zero_point = -90},
          {.name = "RawSums", .result = {kInt32}, .weight_zero_point = 3},
          {.name = "ToFloat", .result = floats},
          {.name = "Asymmetric",
           .input = floats,
           .result = floats,
           .weight_zero_point = 5},
          {.name = "Symmetric",
           .input = floats,
           .result = floats,
           .range = DynamicRange::kSymmetric},
          {.name = "Int4", .weights = kInt4},
          {.name = "Int4DynamicRange",
           .input = floats,
           .result = floats,
           .weights = kInt4}};
}

std::shared_ptr<graph::Quantization> WeightScales(const Scheme& scheme,
                                                  const Sizes& shape,
                                                  int channel_axis) {
  auto quantization = std::make_shared<graph::Quantization>();
  int64_t count = scheme.per_channel ? shape[channel_axis] : 1;
  if (scheme.block_size != 0) count = ElementCount(shape) / scheme.block_size;
  for (int64_t i = 0; i < count; ++i) {
    quantization->scales.push_back((scheme.weights == kInt4 ? 0.01F : 0.001F) *
                                   (1 + i % 7));
  }
  quantization->zero_points.assign(count, scheme.weight_zero_point);
  quantization->axis = channel_axis;
  quantization->block_size = scheme.block_size;
  return quantization;
}

ValueId AddWeights(GraphBuilder& builder, const Scheme& scheme,
                   const Sizes& shape, int channel_axis) {
  std::mt19937 random(1);
  const Encoding encoding = {scheme.weights,
                             WeightScales(scheme, shape, channel_axis)};
  const Array bytes = test::RandomArray(kInt8, shape, random);
  return builder
      .AddConstant({encoding, graph::ToDims(shape)},
                   Constant::From(bytes.bytes))
      .value();
}

ValueId AddBias(GraphBuilder& builder, const Scheme& scheme, int64_t channels) {
  std::mt19937 random(2);
  if (scheme.result.element == kFloat32) {
    return test::AddConstant(builder,
                             test::RandomArray(kFloat32, {channels}, random));
  }
  std::vector<int32_t> values(channels);
  for (int32_t& value : values)
    value = static_cast<int32_t>(random() % 9000) - 4500;
  return test::AddConstant(builder, Array::Of(kInt32, {channels}, values));
}

// The product alone, and again with a bias and with functions that passes fold
// into it.
template <typename Op>
absl::StatusOr<ValueIds> AddTwice(GraphBuilder& builder, const Scheme& scheme,
                                  const Op& op, ValueId input, ValueId weights,
                                  const Dims& dims = {}) {
  const NodeArgs args = {dims, scheme.result};
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId plain,
      AddProduct(builder, op, {input, weights}, args, scheme.range));
  const Dim channels = builder.shape(plain).back();
  const ValueId bias = channels.is_static()
                           ? AddBias(builder, scheme, channels.value())
                           : kNoValue;
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId fused,
      AddProduct(builder, op, {input, weights, bias}, args, scheme.range));
  if (scheme.result.element == kInt32) return ValueIds{plain, fused};
  Unary clamp;
  clamp.attrs.function = schema::UnaryFunction::kClamp;
  clamp.attrs.alpha = -1;
  clamp.attrs.beta = 6;
  Binary add;
  add.attrs.function = schema::BinaryFunction::kAdd;
  WEEBILL_ASSIGN_OR_RETURN(fused, builder.Add(clamp, {fused}));
  WEEBILL_ASSIGN_OR_RETURN(fused, builder.Add(add, {fused, plain}));
  return ValueIds{plain, fused};
}

// `runs` lists each run's input shapes. Any second input is int8.
void ExpectMatches(const Scheme& scheme, const test::GraphRecipe& recipe,
                   const std::vector<std::vector<Sizes>>& runs) {
  std::mt19937 random(3);
  std::vector<std::vector<Array>> inputs;
  for (const std::vector<Sizes>& shapes : runs) {
    inputs.push_back(
        {test::RandomArray(scheme.input.element, shapes[0], random)});
    if (shapes.size() > 1)
      inputs.back().push_back(test::RandomArray(kInt8, shapes[1], random));
  }
  // The reference adds blocks up in double precision.
  test::ExpectTunedMatchesReference(recipe, inputs,
                                    scheme.block_size != 0 ? 1e-5 : 0);
}

class QuantizedProductTest : public testing::TestWithParam<Scheme> {
 protected:
  static Window Same(int stride = 1, int dilation = 1) {
    return {stride, dilation, Padding::kSameUpper, 0, 0};
  }

  template <typename Op>
  static void Convolve(const Sizes& filters, int groups = 1,
                       Window height = Same(), Window width = Same()) {
    SCOPED_TRACE(graph::ToString(filters));
    const Scheme& scheme = GetParam();
    const int64_t channels = filters[3] * groups;
    Op op;
    op.attrs.height = height;
    op.attrs.width = width;
    op.attrs.groups = groups;
    const auto recipe = [&](GraphBuilder& builder) {
      const ValueId x =
          test::AddInput(builder, scheme.input, {-1, -1, -1, channels});
      Dims size;
      if (std::is_same_v<Op, TransposeConv>) {
        size = {builder.shape(x)[1] * height.stride() + 2,
                builder.shape(x)[2] * width.stride() + 1};
      }
      return AddTwice(builder, scheme, op, x,
                      AddWeights(builder, scheme, filters, 0), size);
    };
    ExpectMatches(scheme, recipe,
                  {{{2, 5, 7, channels}},
                   {{1, 1, 1, channels}},
                   {{1, 0, 3, channels}},
                   {{1, 3, 0, channels}},
                   {{1, 2, ElementCount(filters) < 200 ? 200 : 40, channels}}});
  }
};

void MultiplyByConstant(const Scheme& scheme, int64_t depth, int64_t columns,
                        bool transpose_a, bool transpose_b) {
  MatMul op;
  op.attrs.transpose_a = transpose_a;
  op.attrs.transpose_b = transpose_b;
  const auto left = [&](int64_t batch, int64_t rows) {
    return transpose_a ? Sizes{batch, depth, rows} : Sizes{batch, rows, depth};
  };
  const auto recipe = [&](GraphBuilder& builder) {
    const ValueId a = test::AddInput(builder, scheme.input, left(-1, -1));
    return AddTwice(builder, scheme, op, a,
                    transpose_b
                        ? AddWeights(builder, scheme, {columns, depth}, 0)
                        : AddWeights(builder, scheme, {depth, columns}, 1));
  };
  ExpectMatches(scheme, recipe,
                {{left(1, 1)},
                 {left(3, 5)},
                 {left(2, 0)},
                 {left(1, depth < 50 ? 230 : 2)}});
}

TEST_P(QuantizedProductTest, Conv) {
  Convolve<Conv>({24, 1, 1, 8});
  Convolve<Conv>({5, 1, 1, 7});
  Convolve<Conv>({17, 3, 3, 3}, 1, Same(2), Same(2));
  Convolve<Conv>({4, 2, 3, 24}, 1, {1, 2, Padding::kExplicit, 3, 1}, Same());
  Convolve<Conv>({6, 1, 1, 4}, 3);
  Convolve<Conv>({10, 2, 2, 3}, 2, Same(), Same(1, 2));
}

TEST_P(QuantizedProductTest, DepthwiseConv) {
  Convolve<Conv>({20, 3, 3, 1}, 20);
  Convolve<Conv>({8, 5, 5, 1}, 8, Same(2), Same(2));
  Convolve<Conv>({18, 2, 3, 1}, 6, Same(1, 2),
                 {3, 2, Padding::kExplicit, 7, 2});
}

TEST_P(QuantizedProductTest, TransposeConv) {
  Convolve<TransposeConv>({3, 3, 3, 2}, 1, Same(2), Same(2));
  Convolve<TransposeConv>({18, 2, 2, 3}, 2, Same(3),
                          {2, 3, Padding::kExplicit, 1, 0});
}

TEST_P(QuantizedProductTest, MatMulByAConstant) {
  MultiplyByConstant(GetParam(), 16, 9, false, true);
  MultiplyByConstant(GetParam(), 13, 35, true, false);
  MultiplyByConstant(GetParam(), 301, 200, false, true);
}

TEST_P(QuantizedProductTest, MatMulOfTwoInputs) {
  const Scheme& scheme = GetParam();
  for (const bool transposed : {false, true}) {
    MatMul op;
    op.attrs.transpose_a = op.attrs.transpose_b = transposed;
    const auto recipe = [&](GraphBuilder& builder) {
      const ValueId a = test::AddInput(builder, scheme.input, {-1, -1, -1, -1});
      const ValueId b = test::AddInput(
          builder, PerTensor(kInt8, 0.003F, scheme.weight_zero_point),
          {-1, -1, -1});
      return AddTwice(builder, scheme, op, a, b);
    };
    std::vector<std::vector<Sizes>> runs = {{{2, 3, 5, 7}, {3, 7, 37}},
                                            {{2, 1, 9, 16}, {2, 16, 4}},
                                            {{1, 2, 3, 0}, {1, 0, 20}},
                                            {{1, 2, 50, 64}, {1, 64, 70}}};
    for (std::vector<Sizes>& shapes : runs) {
      for (Sizes& shape : shapes) {
        if (transposed) std::swap(shape.back(), shape[shape.size() - 2]);
      }
    }
    ExpectMatches(scheme, recipe, runs);
  }
}

INSTANTIATE_TEST_SUITE_P(, QuantizedProductTest, testing::ValuesIn(Schemes()),
                         [](const auto& info) { return info.param.name; });

TEST(Int4BlocksTest, MatchTheReference) {
  Scheme scheme = {.input = {kFloat32},
                   .result = {kFloat32},
                   .weights = kInt4,
                   .block_size = 8};
  MultiplyByConstant(scheme, 8, 3, false, true);
  scheme.block_size = 32;
  MultiplyByConstant(scheme, 320, 150, false, true);
  scheme.input = PerTensor(kInt8, 0.5F, 100);
  MultiplyByConstant(scheme, 32, 20, false, true);
}

TEST(QuantizedScalesTest, ExtremeOnesSaturateAlike) {
  for (const float scale : {1.2e-38F, 1e-9F, 1e-5F, 1e38F}) {
    MultiplyByConstant({.result = PerTensor(kInt8, scale, -3)}, 24, 20, false,
                       true);
  }
}

TEST(QuantizedReferenceTest, GivesAWorkedExample) {
  const auto recipe = [](GraphBuilder& builder) -> absl::StatusOr<ValueIds> {
    const ValueId a =
        test::AddInput(builder, PerTensor(kInt8, 0.5F, 1), {1, 2});
    const ValueId b = test::AddConstant(
        builder, Array::Of<int8_t>(kInt8, {2, 3}, {3, 1, 127, 4, 8, 127}),
        PerTensor(kInt8, 1, 2).quantization);
    return builder.AddMany(MatMul{}, {a, b},
                           {.result = PerTensor(kInt8, 1, -1)});
  };
  // The sums are 7, 15 and 500, and are halved with ties to even.
  const auto outputs =
      test::RunReference(recipe, {Array::Of<int8_t>(kInt8, {1, 2}, {2, 4})});
  ASSERT_TRUE(outputs.ok());
  EXPECT_THAT((*outputs)[0].values(), testing::ElementsAre(3, 7, 127));
}

TEST(DynamicQuantizeTest, SpansEachRowsRange) {
  const auto recipe = [](GraphBuilder& builder) {
    DynamicQuantize quantize;
    quantize.attrs.axis = 1;
    return builder.AddMany(quantize,
                           {test::AddInput(builder, {kFloat32}, {2, 3})});
  };
  const auto outputs = test::RunReference(
      recipe, {Array::Of<float>(kFloat32, {2, 3}, {-10, 0, 500, 0, 0, 0})});
  ASSERT_TRUE(outputs.ok());
  EXPECT_THAT((*outputs)[0].values(),
              testing::ElementsAre(-128, -123, 127, 0, 0, 0));
  EXPECT_THAT((*outputs)[1].values(), testing::ElementsAre(2, 1));
  EXPECT_THAT((*outputs)[2].values(), testing::ElementsAre(-123, 0));
}

TEST(QuantizedOperandsTest, RefusesWhatHasNoMeaning) {
  const auto error = [](const Scheme& scheme, int channel_axis,
                        ElementType bias) {
    ModuleBuilder module;
    GraphBuilder builder(module);
    const ValueIds inputs = {test::AddInput(builder, scheme.input, {2, 8}),
                             AddWeights(builder, scheme, {8, 8}, channel_axis),
                             test::AddInput(builder, {bias}, {8})};
    return builder.Add(MatMul{}, inputs, {.result = scheme.result})
        .status()
        .ToString();
  };
  EXPECT_EQ(error({}, 1, kInt32), "OK");
  EXPECT_THAT(error({}, 0, kInt32), HasSubstr("scales along axis 0"));
  EXPECT_THAT(error({}, 1, kInt64), HasSubstr("int64"));
  EXPECT_THAT(error({}, 1, kFloat32), HasSubstr("float32"));
  EXPECT_THAT(error({.block_size = 4}, 1, kInt32), HasSubstr("in blocks"));
  EXPECT_THAT(error({.input = {kInt8}}, 1, kInt32),
              HasSubstr("must each have a scale"));
  EXPECT_THAT(error({.result = {kBool}}, 1, kInt32),
              HasSubstr("the result is bool"));
}

}  // namespace
}  // namespace weebill::ops
