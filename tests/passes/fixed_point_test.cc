// Graphs in the forms that TOSA's converters give them, against the plain
// loops.

#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "ops/elementwise/unary.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/transpose_conv.h"
#include "ops/reduce/reduce.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using graph::ElementType;

class IntegerNet : public Net {
 public:
  using Net::Net;

  ValueId Bytes(const std::vector<int64_t>& shape) {
    return Input(shape, ElementType::kInt8);
  }
  ValueId RandomBytes(std::vector<int64_t> shape) {
    return AddConstant(
        builder(), RandomArray(ElementType::kInt8, std::move(shape), random_));
  }
  ValueId WithZeroPoint(ValueId x, int zero_point) {
    return builder()
        .Add(ops::Reshape{}, {x},
             {shape(x), graph::PerTensor(ElementType::kInt8, 1, zero_point)})
        .value();
  }

  // With random multipliers, unless `attrs` has its own.
  ValueId Rescale(ValueId x, ElementType result, int shift,
                  schema::RescaleT attrs = {}, int channels = 1) {
    while (std::ssize(attrs.multipliers) < channels) {
      attrs.multipliers.push_back(static_cast<int32_t>(random_() >> 2) |
                                  1 << 30);
    }
    attrs.shifts.assign(channels, shift);
    if (attrs.min == INT32_MIN) {
      attrs.min = static_cast<int32_t>(graph::RangeOf(result).min);
      attrs.max = static_cast<int32_t>(graph::RangeOf(result).max);
    }
    return builder()
        .Add(ops::Rescale{std::move(attrs)}, {x}, {.result = {{result}}})
        .value();
  }
  ValueId Widen(ValueId x, int zero_point, int bits) {
    return Rescale(x, ElementType::kInt32, 30 - bits,
                   {.multipliers = {1 << 30}, .input_zero_point = zero_point});
  }
  // To int8, with a scale for each channel and a zero point of -20.
  ValueId Narrow(ValueId sums, int shift) {
    return Rescale(sums, ElementType::kInt8, shift,
                   {.double_round = true, .output_zero_point = -20},
                   static_cast<int>(shape(sums).back().value()));
  }
  ValueId Clamp(ValueId x, float low, float high) {
    return builder()
        .Add(ops::Unary{{.function = schema::UnaryFunction::kClamp,
                         .alpha = low,
                         .beta = high}},
             {x})
        .value();
  }
  ValueId Table(ValueId x) {
    ops::LookUp table;
    while (table.attrs.entries.size() < 256) {
      table.attrs.entries.push_back(static_cast<int8_t>(random_()));
    }
    return builder().Add(std::move(table), {x}).value();
  }

  // The sums of a product whose input has the zero point -20.
  template <typename Product>
  ValueId Sums(Product op, ValueId x, ValueId weights, graph::Dims dims = {}) {
    return builder()
        .Add(std::move(op), {WithZeroPoint(x, -20), weights},
             {std::move(dims), graph::Encoding{ElementType::kInt32}})
        .value();
  }
  ValueId Convolve(ValueId x, int channels, int size, int groups = 1) {
    const int64_t inputs = shape(x)[3].value() / groups;
    return Sums(ops::Conv{{{}, Slide(1), Slide(1), groups}}, x,
                RandomBytes({channels, size, size, inputs}));
  }
  static schema::Window Slide(int stride) {
    return {stride, 1, schema::Padding::kExplicit, 0, 0};
  }

 private:
  std::mt19937 random_{11};
};

// The recipe adds int8 inputs of these shapes, and gives one output.
void ExpectExact(
    const std::vector<std::vector<int64_t>>& shapes,
    const std::function<ValueId(IntegerNet&, const ValueIds&)>& add,
    const std::vector<std::string>& operators) {
  const GraphRecipe recipe = [&](ops::GraphBuilder& builder) {
    IntegerNet net(builder);
    ValueIds inputs;
    for (const auto& shape : shapes) inputs.push_back(net.Bytes(shape));
    return ValueIds{add(net, inputs)};
  };
  std::mt19937 random(3);
  std::vector<Array> inputs;
  inputs.reserve(shapes.size());
  for (const auto& shape : shapes) {
    inputs.push_back(RandomArray(ElementType::kInt8, shape, random));
  }
  const Result<Model> model = BuildModel(recipe);
  ASSERT_THAT(model, IsOk());
  EXPECT_EQ(OperatorsOf(*model), operators);
  ExpectTunedMatchesReference(recipe, {inputs}, 0);
}

TEST(FixedPointTest, ConvolutionsTakeTheirRescalesAndFormAChain) {
  ExpectExact(
      {{1, 66, 64, 2}},
      [](IntegerNet& net, const ValueIds& in) {
        ValueId x =
            net.Clamp(net.Narrow(net.Convolve(in[0], 52, 1), 38), -20, 90);
        const ValueId fill = AddConstant(
            net.builder(), Array::Of<int8_t>(ElementType::kInt8, {}, {-20}));
        x = net.builder()
                .Add(ops::Pad{}, {x, fill}, {.dims = {0, 1, 1, 0, 0, 1, 0, 0}})
                .value();
        x = net.Table(net.Narrow(net.Convolve(x, 52, 3, 52), 39));
        return net.Narrow(net.Convolve(x, 3, 1), 41);
      },
      {"Chain(Conv+Rescale, Conv+Rescale+LookUp, Conv+Rescale)"});
}

TEST(FixedPointTest, APadOfAnotherValueStays) {
  ExpectExact({{1, 5, 6, 4}},
              [](IntegerNet& net, const ValueIds& in) {
                return net.Narrow(
                    net.Convolve(net.Pad(in[0], 1, 1, 2), 40, 3, 2), 40);
              },
              {"Pad", "Conv+Rescale"});
}

TEST(FixedPointTest, EveryProductTakesARescale) {
  for (const int shift : {30, 40}) {
    ExpectExact({{2, 7, 9}, {2, 9, 21}},
                [=](IntegerNet& net, const ValueIds& in) {
                  const ValueId sums = net.Sums(ops::MatMul{}, in[0],
                                                net.WithZeroPoint(in[1], 3));
                  return net.Clamp(
                      net.Narrow(net.Reshape(sums, {14, 21}), shift), -99, 99);
                },
                {"MatMul+Rescale"});
  }
  ExpectExact(
      {{1, 5, 6, 4}},
      [](IntegerNet& net, const ValueIds& in) {
        const ops::TransposeConv op = {{{}, net.Slide(2), net.Slide(3)}};
        return net.Narrow(
            net.Sums(op, in[0], net.RandomBytes({19, 3, 3, 4}), {11, 18}), 40);
      },
      {"TransposeConv+Rescale"});
  // Weights that are inputs have only the plain loop.
  ExpectExact({{1, 5, 6, 4}, {7, 2, 2, 4}},
              [](IntegerNet& net, const ValueIds& in) {
                const ops::Conv op = {{{}, net.Slide(1), net.Slide(2)}};
                return net.Table(net.Narrow(net.Sums(op, in[0], in[1]), 40));
              },
              {"Conv+Rescale+LookUp"});
}

TEST(FixedPointTest, ARescaledSumOrProductIsOneNode) {
  using enum schema::BinaryFunction;
  const std::vector<int64_t> image = {2, 13, 11, 19};
  for (const auto& other :
       {image, {2, 1, 1, 19}, {1, 13, 11, 1}, {1, 1, 1, 1}}) {
    ExpectExact({image, other},
                [](IntegerNet& net, const ValueIds& in) {
                  const ValueId b =
                      net.Rescale(net.Widen(in[1], -7, 20), ElementType::kInt32,
                                  33, {.double_round = true});
                  return net.Rescale(
                      net.Binary(kSubtract, net.Widen(in[0], 5, 19), b),
                      ElementType::kInt8, 50, {.double_round = true});
                },
                {"RescaledBinary"});
    ExpectExact({other, image},
                [](IntegerNet& net, const ValueIds& in) {
                  const ValueId a = net.Rescale(in[0], ElementType::kInt32, 29);
                  return net.Rescale(
                      net.Binary(kMultiply, a, net.Widen(in[1], -128, 0)),
                      ElementType::kInt16, 33);
                },
                {"RescaledBinary"});
  }
}

TEST(FixedPointTest, AFunctionOfOneByteBecomesATable) {
  ExpectExact(
      {{3, 300}},
      [](IntegerNet& net, const ValueIds& in) {
        const ValueId x =
            net.Rescale(in[0], ElementType::kInt8, 31,
                        {.unsigned_input = true, .input_zero_point = 128});
        const ValueId leaky = net.Binary(
            schema::BinaryFunction::kMaximum, net.Widen(x, 4, 2),
            net.Add(net.Rescale(x, ElementType::kInt32, 31), net.Int(9)));
        return net.Clamp(net.Table(net.Rescale(leaky, ElementType::kInt8, 32)),
                         -90, 90);
      },
      {"LookUp"});
}

TEST(FixedPointTest, LoneRescalesOfEveryType) {
  using enum ElementType;
  for (const int channels : {5, 37, 1500}) {
    ExpectExact(
        {{4500 / channels, channels}},
        [=](IntegerNet& net, const ValueIds& in) {
          ValueId x = net.Rescale(in[0], kInt16, 24,
                                  {.input_zero_point = 9,
                                   .output_zero_point = 32768,
                                   .min = 0,
                                   .max = 65535},
                                  channels);
          x = net.Rescale(x, kInt16, 31,
                          {.unsigned_input = true, .input_zero_point = 32768});
          x = net.Clamp(net.Rescale(x, kInt32, 22, {}, channels), -5e6, 6e6);
          x = net.Rescale(x, kInt32, 34, {.double_round = true}, channels);
          x = net.Rescale(net.Narrow(x, 43), kInt8, 31,
                          {.output_zero_point = 100, .min = 0, .max = 255},
                          channels);
          return net.Rescale(x, kInt8, 31, {.unsigned_input = true}, channels);
        },
        std::vector<std::string>(7, "Rescale"));
  }
}

TEST(FixedPointTest, AMeanSumsInt32) {
  ExpectExact(
      {{2, 5, 7, 22}},
      [](IntegerNet& net, const ValueIds& in) {
        ValueId x = net.Widen(in[0], -3, 0);
        for (const int axis : {1, 2}) {
          const ops::Reduce sum = {{.function = schema::ReduceFunction::kSum,
                                    .axes = {axis},
                                    .keep_dims = true}};
          x = net.builder().Add(sum, {x}).value();
        }
        return net.Rescale(x, ElementType::kInt8, 34);
      },
      {"Rescale", "Reduce", "Reduce", "Rescale"});
}

TEST(FixedPointTest, RefusesScalesOutOfRange) {
  for (const auto& [multiplier, shift] : {std::pair{1, 1}, {1, 63}, {-1, 30}}) {
    const ops::Rescale op = {{.multipliers = {multiplier}, .shifts = {shift}}};
    EXPECT_THAT(BuildModel([&](ops::GraphBuilder& builder) {
                  return builder.AddMany(op, {IntegerNet(builder).Bytes({4})});
                }),
                FailsWith(StatusCode::kInvalidArgument, "from 2 to 62"));
  }
}

}  // namespace
}  // namespace weebill::test
