#include "ops/elementwise/unary.h"
#include "ops/image/resize.h"
#include "ops/product/matmul.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

using schema::BinaryFunction;
using schema::UnaryFunction;

// Expects these operators on the tuned path, and the plain graph's results.
void ExpectRewritten(const NetRecipe& recipe,
                     const std::vector<std::string>& operators,
                     const Array& input = Noise({1, 7, 6, 4})) {
  EXPECT_EQ(OperatorsOf(NewModel(recipe)), operators);
  ExpectTunedMatchesReference(AsGraphRecipe(recipe), {{input}}, 1e-5);
}

TEST(PassesTest, AConvolutionTakesItsPaddingResidualAndActivation) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    const ValueId x = net.Input({1, 7, 6, 4});
    const ValueId padded = net.Pad(net.Pad(x, 1, 2, 1), 2, 0, 3);
    const ValueId y = net.Conv(padded, 8, 3, 2);
    return {net.Relu(net.Add(y, net.Conv(y, 8, 1)))};
  };
  ExpectRewritten(recipe, {"Conv", "Conv+Add+Clamp"});
  EXPECT_THAT(OperatorsOf(NewModel(recipe, {.isa = Isa::kReference})),
              ElementsAre("Pad", "Pad", "Conv", "Conv", "Add", "Clamp"));
}

TEST(PassesTest, PaddedChannelsStayAPad) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        return {net.Conv(net.Pad(net.Input({1, 7, 6, 4}), 3, 0, 2), 3, 1)};
      },
      {"Pad", "Conv"});
}

TEST(PassesTest, AResidualNeedsNoZeroChannels) {
  for (const int groups : {1, 4}) {
    ExpectRewritten(
        [=](Net& net) -> ValueIds {
          const ValueId x = net.Input({1, 7, 6, 4});
          const ValueId y = net.Conv(x, 28, 3, 1, groups);
          return {net.Relu(net.Add(net.Pad(x, 3, 0, 24), y))};
        },
        {"Conv+Add+Clamp"});
  }
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        const ValueId x = net.Input({1, 7, 6, 4});
        return {net.Add(net.Pad(x, 3, 1, 2), net.Conv(x, 7, 1))};
      },
      {"Pad", "Conv+Add"});
}

TEST(PassesTest, AChainTakesAShortResidualAndSlopes) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        const ValueId x = net.Input({2, 70, 64, 12});
        const ValueId y = net.Conv(net.Conv(x, 12, 3, 1, 12), 20, 1);
        return {net.Binary(BinaryFunction::kPrelu,
                           net.Add(net.Pad(x, 3, 0, 8), y), net.Weights({20}))};
      },
      {"Chain(Conv, Conv+Add+Prelu)"}, Noise({2, 70, 64, 12}));
}

TEST(PassesTest, APointwiseConvolutionRunsOnThePartsOfItsInput) {
  const auto with_filter = [](int size) -> NetRecipe {
    return [=](Net& net) -> ValueIds {
      const ValueId x = net.Input({1, 7, 6, 4});
      const ValueId enlarged =
          net.builder()
              .Add(ops::Resize{{.method = schema::ResizeMethod::kBilinear}},
                   {net.Conv(x, 9, 3, 2)}, {.dims = {7, 6}})
              .value();
      return {net.Relu(net.Conv(net.Concat({enlarged, x}, 3), 20, size))};
    };
  };
  ExpectRewritten(with_filter(1), {"Conv", "Conv", "Resize", "Conv+Add+Clamp"});
  ExpectRewritten(with_filter(3), {"Conv", "Resize", "Concat", "Conv+Clamp"});
}

TEST(PassesTest, AnOuterProductIsABroadcast) {
  for (const int columns : {2, 3, 4, 5}) {
    ExpectRewritten(
        [=](Net& net) -> ValueIds {
          const ValueId x = net.Input({2, 1101, 1});
          const ValueId y =
              net.builder()
                  .Add(ops::MatMul{}, {x, net.Weights({1, columns})})
                  .value();
          return {y, net.Binary(BinaryFunction::kSubtract, y, x)};
        },
        {"Multiply", "Subtract"}, Noise({2, 1101, 1}));
  }
}

TEST(PassesTest, AValueThatOthersUseIsNotFusedAway) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        const ValueId y = net.Conv(net.Input({1, 7, 6, 4}), 5, 1);
        return {net.Relu(y), y};
      },
      {"Conv", "Clamp"});
}

TEST(PassesTest, OperandsKeepTheirSides) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        ValueId y = net.Conv(net.Input({1, 7, 6, 4}), 5, 1);
        y = net.Binary(BinaryFunction::kSubtract, net.Float(2), y);
        y = net.Binary(BinaryFunction::kPrelu, y, net.Weights({1, 1, 5}));
        return {net.Add(y, net.Weights({6, 1}))};
      },
      {"Conv+Subtract+Prelu", "Add"});
}

TEST(PassesTest, SwishIsOneFunction) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        const ValueId y = net.Dense(net.Input({1, 7, 6, 4}), 9);
        return {net.Binary(BinaryFunction::kMultiply,
                           net.Unary(UnaryFunction::kSigmoid, y), y)};
      },
      {"MatMul+Swish"});
}

TEST(PassesTest, MovesThatCancelDisappear) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        ValueId y = net.Conv(net.Input({1, 7, 6, 4}), 5, 1);
        y = net.Transpose(net.Transpose(y, {0, 3, 1, 2}), {0, 2, 3, 1});
        return {net.Relu(net.Reshape(net.Reshape(y, {-1}), {1, 7, 6, 5}))};
      },
      {"Conv+Clamp"});
}

TEST(PassesTest, ConstantsFoldAndUnusedNodesGo) {
  ExpectRewritten(
      [](Net& net) -> ValueIds {
        const ValueId x = net.Input({1, 7, 6, 4});
        net.Conv(x, 3, 3);
        return {net.Add(x, net.Relu(net.Dense(net.Weights({1, 9}), 4)))};
      },
      {"Add"});
}

TEST(PassesTest, LongWorkOnConstantsIsLeftToTheRun) {
  const Model model = NewModel([](Net& net) -> ValueIds {
    return {net.Conv(net.Weights({1, 256, 256, 1}), 1, 255)};
  });
  EXPECT_THAT(OperatorsOf(model), ElementsAre("Conv"));
}

TEST(PassesTest, OnlyExactConversionsMerge) {
  const auto through = [](float last_scale) -> NetRecipe {
    return [=](Net& net) -> ValueIds {
      ValueId y = net.Input({1, 7, 6, 4});
      for (const graph::Encoding& result :
           {graph::PerTensor(graph::ElementType::kUint8, 0.25F, 130),
            graph::PerTensor(graph::ElementType::kInt8, last_scale, 2)}) {
        y = net.builder().Add(ops::Unary{}, {y}, {.result = result}).value();
      }
      return {y};
    };
  };
  ExpectRewritten(through(0.25F), {"Convert"});
  ExpectRewritten(through(0.1F), {"Convert", "Convert"});
}

}  // namespace
}  // namespace weebill::test
