#include <algorithm>
#include <random>
#include <string>

#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> Expressions(const TensorInfo& tensor) {
  std::vector<std::string> texts;
  texts.reserve(tensor.shape.size());
  for (const Dimension& dimension : tensor.shape)
    texts.push_back(dimension.expression);
  return texts;
}

TEST(ShapesTest, EachDimensionShowsItsState) {
  const Model model = NewModel([](Net& net) -> ValueIds {
    const ValueId half = net.Conv(net.Input({1, kDynamic, 8, 3}), 8, 3, 2);
    return {net.Conv(half, 5, 3, 2)};
  });
  EXPECT_THAT(Expressions(model.outputs()[0]),
              ElementsAre("1", "(d+3)/4", "2", "5"));
  EXPECT_TRUE(model.outputs()[0].shape[1].is_dynamic());
  EXPECT_EQ(model.outputs()[0].shape[2].size, 2);
  EXPECT_THAT(Expressions((*model.Nodes())[0].outputs[0]),
              ElementsAre("1", "(d+1)/2", "4", "8"));
}

TEST(ShapesTest, TheErrorNamesTheNodeThatPinsAShape) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId y = net.Relu(net.Input({kDynamic, 3}));
    net.builder().set_scope("flatten");
    // A later rewrite removes this node, but not its demand.
    const ValueId flat = net.Reshape(y, {6});
    net.builder().set_scope("rows");
    return {net.Reshape(flat, {2, 3})};
  });
  const Result<std::vector<Array>> refused =
      test::Run(executor, {Noise({5, 3})});
  EXPECT_THAT(refused, FailsWith(StatusCode::kInvalidArgument,
                                 "node 'flatten' (Reshape)"));
  EXPECT_THAT(refused, FailsWith(StatusCode::kInvalidArgument,
                                 "is 15 (3*d), but must be 6"));
  EXPECT_THAT(test::Run(executor, {Noise({2, 3})}), IsOk());
}

TEST(ShapesTest, ADynamicDimensionMayTurnOutOneOrZero) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId a = net.Input({kDynamic});
    return {net.Add(a, net.Input({kDynamic}))};
  });
  EXPECT_THAT(RunFor(executor, {Floats({1, 2}), Floats({10, 20})}),
              ElementsAre(11, 22));
  EXPECT_THAT(RunFor(executor, {Floats({1}), Floats({10, 20})}),
              ElementsAre(11, 21));
  EXPECT_THAT(RunFor(executor, {Floats({1, 2}), Floats({10})}),
              ElementsAre(11, 12));
  EXPECT_THAT(RunFor(executor, {Floats({1}), Noise({0})}), ElementsAre());
  EXPECT_THAT(test::Run(executor, {Noise({2}), Noise({3})}),
              FailsWith(StatusCode::kInvalidArgument, "does not broadcast"));
}

TEST(ShapesTest, ACacheOfAnySizeGivesWhatANewExecutorWould) {
  const Model model = NewModel([](Net& net) -> ValueIds {
    const ValueId past = net.Input({kDynamic, 3});
    return {net.Dense(net.Relu(net.Concat({past, net.Input({1, 3})}, 0)), 2)};
  });
  Executor reused = *model.NewExecutor();
  for (const int64_t size : {0, 1, 2, 1}) {
    const std::vector<Array> inputs = {Noise({size, 3}), Noise({1, 3})};
    Executor fresh = *model.NewExecutor();
    EXPECT_EQ(RunFor(reused, inputs), RunFor(fresh, inputs));
  }
}

TEST(ShapesTest, ShapeArithmeticFolds) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    const ValueId x = net.Input({kDynamic, kDynamic, 4});
    const ValueId shape =
        net.builder()
            .AddDims(graph::ElementType::kInt32, {3}, net.shape(x))
            .value();
    const ValueId rest =
        net.Binary(schema::BinaryFunction::kMultiply, net.Slice(shape, 0, 1, 1),
                   net.Slice(shape, 0, 2, 1));
    const ValueId flat = net.Concat({net.Slice(shape, 0, 0, 1), rest}, 0);
    return {net.Reshape(net.Relu(x), net.builder().DimsOf(flat).value())};
  };
  const Model model = NewModel(recipe);
  EXPECT_THAT(OperatorsOf(model), ElementsAre("Clamp"));
  EXPECT_THAT(Expressions(model.outputs()[0]), ElementsAre("d", "4*d_1"));
}

// One image goes to a convolution, which takes NHWC, and to a product with each
// channel's plane, which takes NCHW. The outputs are in that order.
NetRecipe SharedImage(bool convolution_first) {
  return [=](Net& net) -> ValueIds {
    const ValueId image = net.Relu(net.Input({1, kDynamic, 5, 3}));
    // Each has its own seeded weights, whichever comes first.
    const auto convolve = [&] { return Net(net.builder()).Conv(image, 4, 3); };
    const auto by_plane = [&] {
      return Net(net.builder()).Dense(net.Transpose(image, {0, 3, 1, 2}), 2);
    };
    const ValueId first = convolution_first ? convolve() : by_plane();
    const ValueId second = convolution_first ? by_plane() : convolve();
    return convolution_first ? ValueIds{first, second}
                             : ValueIds{second, first};
  };
}

TEST(LayoutTest, NodesThatShareATensorKeepTheirLayoutsInEitherOrder) {
  const Array image = Noise({1, 4, 5, 3});
  std::vector<std::vector<Array>> results;
  for (const bool convolution_first : {true, false}) {
    ExpectTunedMatchesReference(AsGraphRecipe(SharedImage(convolution_first)),
                                {{image}}, 1e-5);
    Executor executor = NewExecutor(SharedImage(convolution_first));
    results.push_back(*test::Run(executor, {image}));
  }
  EXPECT_TRUE(results[0] == results[1]);
}

Array ToChannelsFirst(const Array& image) {
  const std::vector<int64_t>& shape = image.shape;
  const std::vector<double> pixels = image.values();
  std::vector<float> planes;
  for (int64_t channel = 0; channel < shape[3]; ++channel) {
    for (size_t i = channel; i < pixels.size(); i += shape[3])
      planes.push_back(static_cast<float>(pixels[i]));
  }
  return Floats({1, shape[3], shape[1], shape[2]}, planes);
}

TEST(LayoutTest, AnAppMayUseEitherLayout) {
  const auto network = [](bool channels_first) -> NetRecipe {
    return [=](Net& net) -> ValueIds {
      if (!channels_first)
        return {net.Conv(net.Input({1, kDynamic, kDynamic, 3}), 2, 3)};
      const ValueId x =
          net.Transpose(net.Input({1, 3, kDynamic, kDynamic}), {0, 2, 3, 1});
      return {net.Transpose(net.Conv(x, 2, 3), {0, 3, 1, 2})};
    };
  };
  const Array image = Noise({1, 4, 5, 3});
  Executor plain = NewExecutor(network(false));
  const Array expected = (*test::Run(plain, {image}))[0];
  for (const bool model_nchw : {false, true}) {
    EXPECT_EQ(
        NewModel(network(model_nchw)).inputs()[0].layout == ImageLayout::kNchw,
        model_nchw);
    for (const ImageLayout layout : {ImageLayout::kNhwc, ImageLayout::kNchw}) {
      const bool nchw = layout == ImageLayout::kNchw;
      const Model model =
          NewModel(network(model_nchw),
                   {.layouts = {{"in0", layout}, {"out0", layout}}});
      EXPECT_EQ(model.outputs()[0].layout, layout);
      EXPECT_EQ(OperatorsOf(model).size(), nchw ? 3 : 1);
      Executor executor = *model.NewExecutor();
      EXPECT_TRUE(
          (*test::Run(executor, {nchw ? ToChannelsFirst(image) : image}))[0] ==
          (nchw ? ToChannelsFirst(expected) : expected));
    }
  }
  EXPECT_THAT(BuildModel(AsGraphRecipe(network(false)),
                         {.layouts = {{"x", ImageLayout::kNchw}}}),
              FailsWith(StatusCode::kNotFound, "'in0', 'out0'"));
}

TEST(QuantizedEdgesTest, GiveTheirScalesOrTakeFloat) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    return {net.Relu(
        AddInput(net.builder(),
                 graph::PerTensor(graph::ElementType::kInt8, 0.5F, 3), {3}))};
  };
  const Quantization quantization = NewModel(recipe).outputs()[0].quantization;
  EXPECT_THAT(quantization.scales, ElementsAre(0.5F));
  EXPECT_THAT(quantization.zero_points, ElementsAre(3));
  Executor executor =
      *NewModel(recipe, {.float_inputs = true, .float_outputs = true})
           .NewExecutor();
  EXPECT_THAT(RunFor(executor, {Floats({-2, 1.1F, 900})}),
              ElementsAre(0, 1, 62));
}

}  // namespace
}  // namespace weebill::test
