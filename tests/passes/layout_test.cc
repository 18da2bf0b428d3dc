#include "passes/layout/layout.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "ops/elementwise/unary.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/gather.h"
#include "ops/movement/transpose.h"
#include "ops/product/matmul.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/reduce/cumulative_sum.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/softmax.h"
#include "passes/passes.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

constexpr auto kTimes = schema::BinaryFunction::kMultiply;

// As a reader lowers a convolution over NCHW.
ValueId PlanarConv(Net& net, ValueId x, int channels, int size = 3) {
  return net.Transpose(net.Conv(net.Transpose(x, {0, 2, 3, 1}), channels, size),
                       {0, 3, 1, 2});
}

ValueId MeanOver(Net& net, ValueId x, std::vector<int> axes, bool keep_dims) {
  const ops::Reduce mean = {{.function = schema::ReduceFunction::kMean,
                             .axes = std::move(axes),
                             .keep_dims = keep_dims}};
  return net.builder().Add(mean, {x}).value();
}

using PlanarRecipe = std::function<ValueIds(Net& net, ValueId x)>;

// The recipe gets the result of a first convolution, with 4 channels. Expects
// these operators after that input's one transpose, and the plain results.
void ExpectPlanar(const PlanarRecipe& rest, std::vector<std::string> operators,
                  bool dynamic = true) {
  const NetRecipe recipe = [&](Net& net) {
    const ValueId x =
        dynamic ? net.Input({-1, 3, -1, -1}) : net.Input({2, 3, 5, 6});
    return rest(net, PlanarConv(net, x, 4));
  };
  operators.insert(operators.begin(), "Transpose");
  std::vector<std::string> found = OperatorsOf(NewModel(recipe));
  std::erase(found, "Reshape");
  EXPECT_EQ(found, operators);
  std::vector<std::vector<Array>> runs = {{Noise({2, 3, 5, 6})}};
  if (dynamic) runs.push_back({Noise({1, 3, 1, 7})});
  ExpectTunedMatchesReference(AsGraphRecipe(recipe), runs, 1e-5);
}

TEST(LayoutTest, AResidualBlockWithBatchNormKeepsItsChannelsLast) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        ValueId y = PlanarConv(net, net.Pad(net.Pad(x, 2, 0, 0), 3, 0, 0), 4);
        y = net.Binary(kTimes, y, net.Weights({4, 1, 1}));
        y = net.Add(net.Weights({1, 4, 1, 1}), y);
        return {net.Relu(net.Add(y, x))};
      },
      {"Conv", "Conv+Add+Clamp", "Transpose"});
}

TEST(LayoutTest, SqueezeAndExcitationMovesNothing) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        const graph::Dim batch = net.shape(x)[0];
        ValueId gate = net.Dense(MeanOver(net, x, {2, 3}, false), 4);
        gate = net.Reshape(gate, {batch, 4, 1, 1});
        return {MeanOver(net, net.Binary(kTimes, x, gate), {2, 3}, true)};
      },
      {"Conv", "Reduce", "MatMul", "Multiply", "Reduce"});
}

TEST(LayoutTest, AChannelShuffleIsOneTranspose) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        const graph::Shape in = net.shape(x);
        ValueId y = net.Concat({net.Slice(x, 1, 1, 2), x}, 1);
        y = net.Reshape(y, {in[0], 2, 3, in[2], in[3]});
        y = net.Transpose(y, {0, 2, 1, 3, 4});
        y = PlanarConv(net, net.Reshape(y, {in[0], 6, in[2], in[3]}), 5);
        return {net.Transpose(y, {0, 2, 3, 1})};
      },
      {"Conv", "Slice", "Concat", "Transpose", "Conv"});
}

TEST(LayoutTest, APixelShuffleIsOneTranspose) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        const graph::Shape in = net.shape(x);
        ValueId y = PlanarConv(net, x, 12);
        y = net.Reshape(y, {in[0], 3, 2, 2, in[2], in[3]});
        y = net.Transpose(y, {0, 1, 4, 2, 5, 3});
        y = net.Reshape(y, {in[0], 3, in[2] * 2, in[3] * 2});
        return {PlanarConv(net, y, 1)};
      },
      {"Chain(Conv, Conv)", "Transpose", "Conv"});
}

TEST(LayoutTest, ClassesAreFoundInTheLastAxis) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        ops::GraphBuilder& builder = net.builder();
        ValueId y = net.Transpose(x, {0, 3, 2, 1});
        y = net.Transpose(builder.Add(ops::Softmax{}, {y}).value(),
                          {0, 3, 2, 1});
        return {
            builder
                .Add(ops::ArgExtreme{{.axis = 1}}, {y},
                     {.result = graph::Encoding{graph::ElementType::kInt64}})
                .value()};
      },
      {"Conv", "Softmax", "ArgExtreme"});
}

TEST(LayoutTest, FlatteningReordersTheWeights) {
  for (const bool transposed : {false, true}) {
    ExpectPlanar(
        [&](Net& net, ValueId x) -> ValueIds {
          const ValueId rows = net.Reshape(net.Relu(x), {2, 120});
          const ValueId weights =
              transposed ? net.Weights({7, 120}) : net.Weights({120, 7});
          const ValueId y = net.builder()
                                .Add(ops::MatMul{{.transpose_b = transposed}},
                                     {rows, weights})
                                .value();
          return {net.Binary(kTimes, net.Add(y, net.Weights({7})),
                             net.Weights({7}))};
        },
        {"Conv+Clamp", "MatMul"}, /*dynamic=*/false);
  }
}

TEST(LayoutTest, OutputsShareOneTranspose) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        const ValueId y = net.Relu(x);
        return {net.Unary(schema::UnaryFunction::kExp, y),
                net.Unary(schema::UnaryFunction::kTanh, y)};
      },
      {"Conv+Clamp", "Transpose", "Exp", "Tanh"});
}

TEST(LayoutTest, ScalesForEachChannelFollowTheirAxis) {
  ExpectPlanar(
      [](Net& net, ValueId x) -> ValueIds {
        const graph::Encoding bytes = {
            graph::ElementType::kInt8,
            std::make_shared<graph::Quantization>(
                graph::Quantization{{8, 16, 32, 64}, {0, 1, 2, 3}, 1})};
        ValueId y = net.Binary(
            kTimes, net.Unary(schema::UnaryFunction::kSign, x), net.Float(50));
        for (const graph::Encoding& result : {bytes, graph::Encoding{}}) {
          y = net.builder().Add(ops::Unary{}, {y}, {.result = result}).value();
        }
        return {PlanarConv(net, y, 1)};
      },
      {"Conv+Sign+Multiply", "Convert", "Convert", "Conv"});
}

TEST(LayoutTest, ASequenceOfConvolutionsFusesThroughItsReshapes) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    const auto convolve = [&](ValueId x) {
      x = net.Reshape(net.Transpose(x, {0, 2, 1}), {1, 1, -1, 8});
      return net.Transpose(net.Reshape(net.Conv(x, 8, 3), {1, -1, 8}),
                           {0, 2, 1});
    };
    const ValueId x = net.Relu(convolve(net.Input({1, 8, 9})));
    const ValueId y = net.Relu(convolve(net.Pad(x, 2, 2, 0)));
    return {net.Add(convolve(y), y)};
  };
  EXPECT_THAT(OperatorsOf(NewModel(recipe)),
              ::testing::ElementsAre("Transpose", "Conv+Clamp", "Conv+Clamp",
                                     "Conv+Add", "Transpose"));
  ExpectTunedMatchesReference(AsGraphRecipe(recipe), {{Noise({1, 8, 9})}},
                              1e-5);
}

// Grows a graph of the operators that have an axis rule, and of some that lack
// one.
class RandomLayouts {
 public:
  RandomLayouts(Net& net, int seed) : net_(net), random_(seed) {}

  ValueIds Grow(ValueId input) {
    values_ = {input};
    for (int step = 0; step < 14; ++step) {
      const ValueId x =
          values_[values_.size() - 1 - Below(std::min<int>(values_.size(), 3))];
      const ValueId y = Below(3) == 0 ? Shuffled(x) : Step(x);
      if (!net_.shape(y).empty()) values_.push_back(y);
    }
    return {values_.back(), values_[Below(values_.size())]};
  }

 private:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }

  ValueId Shuffled(ValueId x) {
    std::vector<int32_t> order(net_.shape(x).size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = 1; i < order.size(); ++i) {
      std::swap(order[i], order[Below(i + 1)]);
    }
    return net_.Transpose(x, order);
  }

  // An earlier value that has the shape of `x` once it is transposed.
  ValueId Partner(ValueId x) {
    for (int attempt = 0; attempt < 40; ++attempt) {
      const ValueId other = Shuffled(values_[Below(values_.size())]);
      if (net_.shape(other) == net_.shape(x)) return other;
    }
    return x;
  }

  ValueId Regrouped(ValueId x, int axis) {
    graph::Shape shape = net_.shape(x);
    if (axis > 0 && (shape.size() > 4 || Below(2) == 0)) {
      shape[axis - 1] *= shape[axis];
      shape.erase(shape.begin() + axis);
    } else if (shape.size() < 6) {
      const bool halves =
          shape[axis].is_static() && shape[axis].value() % 2 == 0;
      if (halves) shape[axis] = shape[axis].value() / 2;
      shape.insert(shape.begin() + axis + Below(2), halves ? 2 : 1);
    }
    return net_.Reshape(x, shape);
  }

  ValueId SmallOperand(ValueId x, int axis) {
    const graph::Shape shape = net_.shape(x);
    std::vector<int64_t> small;
    for (size_t i = axis; i < shape.size(); ++i) {
      small.push_back(shape[i].is_static() && Below(2) == 0 ? shape[i].value()
                                                            : 1);
    }
    return net_.Weights(small);
  }

  ValueId Step(ValueId x) {
    ops::GraphBuilder& builder = net_.builder();
    const graph::Shape shape = net_.shape(x);
    const int axis = Below(shape.size());
    switch (Below(14)) {
      case 0:
        return net_.Unary(schema::UnaryFunction::kTanh, x);
      case 1:
        return net_.Add(x, Partner(x));
      case 2:
        return net_.Binary(kTimes, SmallOperand(x, axis), x);
      case 3:
        return net_.Concat({x, Partner(x)}, axis);
      case 4:
        return net_.Slice(x, axis, FloorDiv(shape[axis], 2),
                          CeilDiv(shape[axis], 2));
      case 5:
        return net_.Pad(x, axis, 1, Below(2));
      case 6:
        return MeanOver(net_, x, {axis}, Below(2) == 0);
      case 7:
        return ops::AddBroadcast(builder, MeanOver(net_, x, {axis}, axis > 0),
                                 shape)
            .value();
      case 8:
        return builder.Add(ops::Softmax{}, {x}).value();
      case 9:
        return builder
            .Add(ops::Gather{{.axis = axis, .negative_indices = true}},
                 {x, Below(2) == 0 || shape.size() > 4
                         ? net_.Int(-1)
                         : AddConstant(builder, Ints({2, 2}, {0, -1, -1, -1}))})
            .value();
      case 10:
        return builder.Add(ops::CumulativeSum{{.axis = axis}}, {x}).value();
      case 11:
        if (shape.size() == 4 && shape[3].is_static())
          return net_.Conv(x, 3, 1);
        return shape.size() > 1 && shape.back().is_static() ? net_.Dense(x, 4)
                                                            : x;
      default:
        return Regrouped(x, axis);
    }
  }

  Net& net_;
  std::mt19937 random_;
  ValueIds values_;
};

TEST(LayoutTest, RandomGraphsKeepTheirResults) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const GraphRecipe recipe = AsGraphRecipe([&](Net& net) {
      const int64_t height = seed % 2 == 0 ? 3 : -1;
      return RandomLayouts(net, seed).Grow(net.Input({2, 4, height, 2}));
    });
    const std::vector<Array> inputs = {Noise({2, 4, seed % 4 == 1 ? 1 : 3, 2})};
    const Result<Model> model = BuildModel(recipe);
    ASSERT_THAT(model, IsOk());
    Result<Executor> executor = model->NewExecutor();
    const auto actual = test::Run(*executor, inputs);
    const auto expected = RunReference(recipe, inputs);
    ASSERT_THAT(actual, IsOk());
    ASSERT_THAT(expected, IsOk());
    for (size_t i = 0; i < expected->size(); ++i) {
      ExpectClose((*actual)[i], (*expected)[i], 1e-4);
    }
  }
}

int64_t TransposedElements(const graph::Graph& graph) {
  int64_t count = 0;
  for (const graph::Node& node : graph.nodes) {
    const auto* transpose = ops::As<ops::Transpose>(node);
    if (transpose == nullptr) continue;
    const graph::Shape& shape = graph.values[node.inputs[0]].type.shape;
    if (!ops::KeepsOrder(shape, transpose->attrs.permutation)) {
      count += graph::ElementCount(shape).value();
    }
  }
  return count;
}

TEST(LayoutTest, RandomGraphsNeverMoveMore) {
  int64_t all_before = 0;
  int64_t all_after = 0;
  for (int seed = 0; seed < 300; ++seed) {
    ops::ModuleBuilder module;
    ops::GraphBuilder builder(module);
    Net net(builder);
    ValueIds outputs = RandomLayouts(net, seed).Grow(net.Input({2, 4, 3, 2}));
    graph::Graph graph = std::move(builder).Finish(std::move(outputs));
    passes::RemoveDeadNodes(graph);
    const int64_t before = TransposedElements(graph);
    passes::ChooseLayouts(graph);
    passes::ApplyRewrites(graph, {passes::FoldMovedConstant});
    EXPECT_EQ(Validate(graph), absl::OkStatus()) << seed;
    EXPECT_LE(TransposedElements(graph), before) << seed;
    all_before += before;
    all_after += TransposedElements(graph);
  }
  EXPECT_LT(all_after, all_before * 2 / 3);
}

}  // namespace
}  // namespace weebill::test
