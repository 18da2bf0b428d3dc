#include <cstdint>
#include <limits>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/reduce/reduce.h"
#include "tests/ops/elementwise/recipes.h"

namespace weebill::test {
namespace {

using enum graph::ElementType;
using graph::Dim;
using graph::Dims;
using graph::ValueId;
using graph::ValueIds;
using ops::GraphBuilder;
using Binary = schema::BinaryFunction;
using Unary = schema::UnaryFunction;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(BinaryTest, BroadcastsWhateverTheDimensionsTurnOutToBe) {
  for (const graph::ElementType element : kTunedElements) {
    const GraphRecipe recipe = [&](GraphBuilder& builder) {
      const ValueId a =
          AddInput(builder, FloatOrInt8(element, 0.02F, 3), {-1, -1, -1, -1});
      const ValueId b =
          AddInput(builder, FloatOrInt8(element, 0.03F, -9), {-1, -1, -1});
      return ValueIds{AddBinary(builder, Binary::kSubtract, a, b,
                                FloatOrInt8(element, 0.04F, 1))};
    };
    ExpectSameAsReference(recipe, element,
                          {{{1, 40, 41, 17}, {40, 41, 17}},
                           {{2, 70, 41, 3}, {1, 1, 3}},
                           {{1, 1, 1, 24}, {33, 35, 24}},
                           {{1, 9, 70, 33}, {9, 70, 1}},
                           {{3, 5, 1, 7}, {1, 50, 1}},
                           {{2, 3, 2, 5001}, {3, 1, 5001}},
                           {{2, 9, 31, 8}, {9, 1, 8}},
                           {{1, 1, 1, 1}, {3, 4, 999}},
                           {{1, 1, 1, 1}, {1, 1, 1}},
                           {{2, 0, 3, 4}, {1, 3, 4}},
                           {{2, 1, 3, 4}, {0, 1, 1}}});
  }
}

// Every kind of stage, after a binary and after a unary function.
ValueIds AddChains(GraphBuilder& builder, graph::ElementType element,
                   int64_t channels, bool keeps_steps) {
  std::mt19937 random(5);
  int made = 0;
  const auto next = [&] {
    return FloatOrInt8(element, 0.02F + 0.003F * (made % 5),
                       7 - 3 * (made % 4));
  };
  const auto constant = [&](const Sizes& shape) {
    return AddConstant(builder, RandomArray(element, shape, random),
                       next().quantization);
  };
  const ValueId input = AddInput(builder, next(), {-1, channels});
  ValueIds ends;
  ValueIds steps;
  ValueId x = input;
  const auto unary = [&](const schema::UnaryT& attrs) {
    made += attrs.function == Unary::kClamp ? 0 : 1;
    steps.push_back(x = AddUnary(builder, attrs, x, next()));
  };
  const auto binary = [&](Binary function, ValueId a, ValueId b) {
    ++made;
    steps.push_back(x = AddBinary(builder, function, a, b, next()));
  };

  binary(Binary::kAdd, x, constant({channels}));
  unary({.function = Unary::kClamp, .alpha = -1.5F, .beta = 1.25F});
  binary(Binary::kPrelu, x, constant({channels}));
  unary({.function = Unary::kHardSwish});
  binary(Binary::kSubtract, constant({}), x);
  unary({.function = Unary::kSin});
  binary(Binary::kSubtract, input, x);
  unary({.function = Unary::kClamp, .alpha = -1, .beta = 2});
  binary(Binary::kAtan2, x, constant({channels}));
  ends.push_back(x);

  // The producer's own input is also an operand, so it must not be written
  // over.
  const ValueId shared = x =
      AddBinary(builder, Binary::kMultiply, input, input, next());
  unary({.function = Unary::kSigmoid});
  binary(Binary::kMultiply, x, constant({1}));
  unary({.function = Unary::kTanh});
  binary(Binary::kMultiply, x, shared);
  ends.push_back(AddUnary(builder, {.function = Unary::kNegate}, x));
  for (const ValueId step : steps) {
    if (keeps_steps && step != ends[0]) ends.push_back(step);
  }
  return ends;
}

TEST(EpilogueTest, FusionChangesNoBit) {
  for (const graph::ElementType element : kTunedElements) {
    for (const int64_t channels : {1, 3, 24, 2500}) {
      const auto recipe = [&](bool keeps_steps) -> GraphRecipe {
        return [=](GraphBuilder& builder) {
          return AddChains(builder, element, channels, keeps_steps);
        };
      };
      const auto runs = RandomRuns(
          element,
          {{{7500 / channels, channels}}, {{1, channels}}, {{0, channels}}});
      ExpectTunedMatchesReference(recipe(false), runs,
                                  element == kInt8 ? 0 : 1e-4);
      // Values that are outputs cannot be fused away.
      std::vector<Array> outputs[2];
      for (const bool keeps_steps : {false, true}) {
        Result<Model> model = BuildModel(recipe(keeps_steps));
        ASSERT_TRUE(model.ok()) << model.status().message();
        Result<Executor> executor = model->NewExecutor();
        outputs[keeps_steps ? 1 : 0] = *test::Run(*executor, runs[0]);
      }
      EXPECT_TRUE(outputs[0][0] == outputs[1][0] &&
                  outputs[0][1] == outputs[1][1]);
    }
  }
}

TEST(UnaryTest, ConvertsBetweenEncodings) {
  const graph::Encoding encodings[] = {{kFloat32},
                                       {kFloat16},
                                       graph::PerTensor(kInt8, 0.01F, -5),
                                       graph::PerTensor(kUint8, 0.01F, 123),
                                       graph::PerTensor(kInt16, 1e-4F, 0)};
  for (const graph::Encoding& from : encodings) {
    ExpectTunedMatchesReference(
        [&](GraphBuilder& builder) {
          const ValueId input = AddInput(builder, from, {-1});
          ValueIds outputs;
          for (const graph::Encoding& to : encodings)
            outputs.push_back(AddUnary(builder, {}, input, to));
          return outputs;
        },
        RandomRuns(from.element, {{{4133}}, {{0}}}), 0);
  }
}

TEST(UnaryTest, RunsAnEpilogueAfterDequantizingByAxis) {
  const GraphRecipe recipe = [](GraphBuilder& builder) {
    const graph::Encoding by_axis = {kInt8,
                                     std::make_shared<graph::Quantization>(
                                         graph::Quantization{{1, 2}, {0, 3}})};
    const ValueId reals =
        AddUnary(builder, {}, AddInput(builder, by_axis, {2, 9}), {{kFloat32}});
    return ValueIds{AddUnary(builder, {.function = Unary::kNegate}, reals)};
  };
  ExpectSameAsReference(recipe, kInt8, {{{2, 9}}});
}

TEST(UnaryTest, DequantizesInt4ByAxisAndByBlock) {
  ops::ModuleBuilder module;
  GraphBuilder builder(module);
  const auto dequantize = [&](const graph::Quantization& quantization) {
    // [[1, 2, -1, -8], [7, 0, 3, 4]]
    const auto nibbles =
        graph::Constant::From(std::vector<uint8_t>{0x21, 0x8F, 0x07, 0x43});
    const graph::Encoding encoding = {
        kInt4, std::make_shared<graph::Quantization>(quantization)};
    const ValueId weights =
        builder.AddConstant({encoding, {2, 4}}, nibbles).value();
    const auto reals =
        builder.constant(AddUnary(builder, {}, weights, {{kFloat32}}))
            ->as<float>();
    return std::vector(reals.begin(), reals.end());
  };
  EXPECT_THAT(dequantize({{1, 10}, {0, 1}, 0}),
              ElementsAre(1, 2, -1, -8, 60, -10, 20, 30));
  EXPECT_THAT(dequantize({{1, 2, 3, 4}, {0, 0, 0, 0}, 1}),
              ElementsAre(1, 4, -3, -32, 7, 0, 9, 16));
  EXPECT_THAT(dequantize({{1, 2, 3, 4}, {0, 0, 0, 0}, 0, 2}),
              ElementsAre(1, 2, -2, -16, 21, 0, 12, 16));
}

Result<std::vector<Array>> RunOnInt64(Binary function, int64_t a, int64_t b) {
  return RunReference(
      [&](GraphBuilder& builder) {
        const ValueId first = AddInput(builder, {kInt64}, {});
        return ValueIds{AddBinary(builder, function, first,
                                  AddInput(builder, {kInt64}, {}))};
      },
      {Array::Of<int64_t>(kInt64, {}, {a}),
       Array::Of<int64_t>(kInt64, {}, {b})});
}

TEST(BinaryTest, IntegersWrap) {
  constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  const struct {
    Binary function;
    int64_t a, b, result;
  } cases[] = {
      {Binary::kAdd, kMax, 1, kMin},
      {Binary::kSubtract, kMin, 1, kMax},
      {Binary::kMultiply, kMin, -1, kMin},
      {Binary::kDivide, kMin, -1, kMin},
      {Binary::kFloorDivide, kMin, -1, kMin},
      {Binary::kFloorModulo, kMin, -1, 0},
      {Binary::kRemainder, -7, 2, -1},
      {Binary::kPower, 2, kMax, 0},
      {Binary::kShiftRight, kMin, 999, -1},
  };
  for (const auto& [function, a, b, result] : cases) {
    const auto outputs = RunOnInt64(function, a, b);
    ASSERT_TRUE(outputs.ok()) << outputs.status().message();
    EXPECT_TRUE((*outputs)[0] == Array::Of<int64_t>(kInt64, {}, {result}))
        << EnumNameBinaryFunction(function);
  }
  EXPECT_THAT(RunOnInt64(Binary::kFloorModulo, 5, 0).status().message(),
              HasSubstr("divided by zero"));
}

TEST(CastTest, FloatsSaturate) {
  const auto outputs = RunReference(
      [](GraphBuilder& builder) {
        const ValueId input = AddInput(builder, {kFloat32}, {5});
        return ValueIds{
            builder.Add(ops::Cast{}, {input}, {.result = {{kInt16}}}).value()};
      },
      {Array::Of<float>(kFloat32, {5}, {-1.9F, 2.9F, 1e20F, -INFINITY, NAN})});
  ASSERT_TRUE(outputs.ok());
  EXPECT_THAT((*outputs)[0].values(), ElementsAre(-1, 2, 32767, -32768, 0));
}

class ShapeArithmeticTest : public testing::Test {
 protected:
  ValueId Of(const Dims& dims) {
    return builder.AddDims(kInt32, {std::ssize(dims)}, dims).value();
  }
  ValueId Apply(Binary function, const Dims& a, const Dims& b) {
    return AddBinary(builder, function, Of(a), Of(b));
  }
  std::optional<Dims> Known(ValueId id) {
    return graph::KnownElements(builder.graph().values[id]);
  }

  ops::ModuleBuilder module;
  GraphBuilder builder{module};
  Dim n = module.NewSymbol("n", 1);
  Dim m = module.NewSymbol("m", 1);
};

TEST_F(ShapeArithmeticTest, Folds) {
  EXPECT_EQ(Known(Apply(Binary::kMultiply, {n, 3}, {m})), (Dims{n * m, 3 * m}));
  EXPECT_EQ(Known(Apply(Binary::kDivide, {6 * n, -7}, {2})), (Dims{3 * n, -3}));
  EXPECT_EQ(Known(Apply(Binary::kFloorModulo, {4 * n + 1, -7}, {4})),
            (Dims{1, 1}));
  const ValueId negative = Apply(Binary::kLess, {n, -1}, {0});
  EXPECT_EQ(
      Known(
          builder.Add(ops::Select{}, {negative, Of({m}), Of({n, 5})}).value()),
      (Dims{n, m}));
  const ops::Reduce product = {
      {.function = schema::ReduceFunction::kProduct, .axes = {0}}};
  const ValueId count = builder.Add(product, {Of({n, m, 4})}).value();
  EXPECT_EQ(
      Known(builder.Add(ops::Cast{}, {count}, {.result = {{kInt64}}}).value()),
      Dims{4 * n * m});
  EXPECT_EQ(Known(AddUnary(builder, {.function = Unary::kNegate}, Of({n}))),
            Dims{-n});
}

TEST_F(ShapeArithmeticTest, LeavesWhatItCannotTell) {
  EXPECT_EQ(Known(Apply(Binary::kLess, {n}, {m})), std::nullopt);
  EXPECT_EQ(Known(Apply(Binary::kFloorDivide, {n}, {0})), std::nullopt);
}

}  // namespace
}  // namespace weebill::test
