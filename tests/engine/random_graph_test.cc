#include <random>
#include <string>
#include <vector>

#include "ops/control/control_flow.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using schema::BinaryFunction;
using schema::UnaryFunction;

// Grows a graph of images whose tensors are shared, viewed, joined and written
// over at random, with outputs in the middle of it.
class RandomGraph {
 public:
  RandomGraph(Net& net, unsigned seed) : net_(net), random_(seed) {}

  ValueIds Build(bool dynamic_batch) {
    pool_ = {net_.Input({dynamic_batch ? kDynamic : 1, kDynamic, kDynamic, 3})};
    flag_ = net_.Input({}, graph::ElementType::kBool);
    count_ = net_.Input({1}, graph::ElementType::kInt32);
    for (int i = Below(20) + 3; i > 0; --i) pool_.push_back(NewNode(Pick()));
    return {pool_.back(), Pick(), pool_[Below(pool_.size())]};
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }

  // Mostly a recent value, which makes chains.
  ValueId Pick() {
    return pool_[pool_.size() - 1 - Below(Below(pool_.size()) / 2 + 1)];
  }

  // A value whose shape is that of `x`, but for one axis if it is given.
  ValueId PickLike(ValueId x, int free_axis = -1) {
    ValueIds matches;
    for (const ValueId id : pool_) {
      graph::Shape shape = net_.shape(id);
      if (free_axis >= 0) shape[free_axis] = net_.shape(x)[free_axis];
      if (shape == net_.shape(x)) matches.push_back(id);
    }
    return matches[Below(matches.size())];
  }

  ValueId NewNode(ValueId x) {
    const graph::Shape shape = net_.shape(x);
    const int channels = static_cast<int>(shape[3].value());
    const int axis = Below(3) + 1;
    const int size = 2 * Below(2) + 1;
    const int stride = Below(4) == 0 ? 2 : 1;
    switch (Below(15)) {
      case 0:
        return net_.Conv(x, Below(2) == 0 ? channels : Below(20) + 1, size,
                         stride);
      case 1:
        return net_.Conv(x, channels, size + 2, stride, channels);
      case 2:
        return net_.Relu(x);
      case 3:
        return net_.Unary(
            Below(2) == 0 ? UnaryFunction::kTanh : UnaryFunction::kNegate, x);
      case 4:
        return net_.Add(x, PickLike(x));
      case 5:
        return net_.Binary(BinaryFunction::kSubtract, PickLike(x), x);
      case 6:
        return net_.Binary(BinaryFunction::kMultiply, x,
                           net_.Weights({channels}));
      case 7:
        return net_.Concat({x, PickLike(x, axis)}, axis);
      case 8:
        return net_.Slice(x, axis, FloorDiv(shape[axis], 2),
                          CeilDiv(shape[axis], 2));
      case 9:
        return net_.Reshape(x, {shape[0], shape[2], shape[1], shape[3]});
      case 10:
        return net_.Pad(x, axis, Below(3), Below(2));
      case 11:
        return net_.Transpose(x, {0, 2, 1, 3});
      case 12:
        return net_.Slice(
            x, 1, 0,
            Min(net_.builder().DimsOf(count_, false).value()[0], shape[1]));
      case 13:
        return Loop(x);
      default:
        return Branch(x);
    }
  }

  ValueId Branch(ValueId x) {
    const auto grow = [](ops::GraphBuilder& builder,
                         const ValueIds& in) -> ValueIds {
      Net net(builder);
      return {net.Pad(net.Relu(in[0]), 2, 1, 0)};
    };
    const auto keep = [](ops::GraphBuilder&, const ValueIds& in) { return in; };
    return ops::AddIf(net_.builder(), flag_, {x}, grow, keep).value()[0];
  }

  // Runs a few times, by an input, and half of the loops grow their value.
  ValueId Loop(ValueId x) {
    const int growth = Below(2);
    const auto goes_on = [](ops::GraphBuilder& builder,
                            const ValueIds& in) -> ValueIds {
      Net net(builder);
      return {net.Binary(BinaryFunction::kLess, net.Int(5), in[0])};
    };
    const auto step = [&](ops::GraphBuilder& builder,
                          const ValueIds& in) -> ValueIds {
      Net net(builder);
      return {net.Add(in[0], net.Int(-1)),
              net.Pad(net.Add(in[1], net.Float(1)), 1, growth, 0)};
    };
    return ops::AddWhile(net_.builder(), {count_, x}, {false, false}, goes_on,
                         step)
        .value()[1];
  }

  Net& net_;
  std::mt19937 random_;
  ValueIds pool_;
  ValueId flag_ = 0;
  ValueId count_ = 0;
};

TEST(RandomGraphTest, AReusedExecutorEqualsANewOneAndTheReference) {
  BufferPolicy restless;
  ASSERT_THAT(restless.set_shrink_threshold(0.9), IsOk());
  ASSERT_THAT(restless.set_shrink_after(1), IsOk());
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const bool dynamic_batch = seed % 3 == 0;
    const NetRecipe recipe = [&](Net& net) {
      return RandomGraph(net, seed).Build(dynamic_batch);
    };
    const Model model = NewModel(recipe);
    Executor reused =
        *model.NewExecutor({.threads = 2, .buffer_policy = restless});
    Executor reference =
        *NewModel(recipe, {.isa = Isa::kReference}).NewExecutor();

    std::mt19937 random(seed);
    const auto below = [&](int bound) {
      return static_cast<int32_t>(random() % bound);
    };
    for (int run = 0; run < 6; ++run) {
      const std::vector<Array> inputs = {
          Noise({dynamic_batch ? below(3) : 1, below(12), below(12), 3}),
          RandomArray(graph::ElementType::kBool, {}, random),
          Ints({1}, {below(9)})};
      Executor fresh = *model.NewExecutor();
      const Result<std::vector<Array>> outputs = test::Run(reused, inputs);
      ASSERT_THAT(outputs, IsOk());
      EXPECT_TRUE(*outputs == *test::Run(fresh, inputs));
      const std::vector<Array> expected = *test::Run(reference, inputs);
      for (size_t i = 0; i < expected.size(); ++i)
        ExpectClose((*outputs)[i], expected[i], 1e-3);
      if (below(4) == 0) reused.Trim();
    }
  }
}

}  // namespace
}  // namespace weebill::test
