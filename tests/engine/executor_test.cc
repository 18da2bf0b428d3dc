#include <array>
#include <optional>
#include <vector>

#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

ValueIds Doubler(Net& net) {
  const ValueId x = net.Input({kDynamic});
  return {net.Add(x, x)};
}

TEST(ExecutorTest, ABindingLastsAndIsReadAnewButNeverWritten) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    return {
        net.Unary(schema::UnaryFunction::kNegate, net.Relu(net.Input({2})))};
  });
  std::array<float, 2> input = {1, -2};
  ASSERT_THAT(executor.SetInput("in0", {input, {2}}), IsOk());
  ASSERT_THAT(executor.Run(), IsOk());
  EXPECT_THAT(input, ElementsAre(1, -2));
  input[1] = 5;
  ASSERT_THAT(executor.Run(), IsOk());
  EXPECT_THAT(executor.Output("out0")->elements<float>(), ElementsAre(-1, -5));
}

TEST(ExecutorTest, BadInputsAreNamedAndLeaveItUsable) {
  using enum StatusCode;
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    return {net.Relu(net.Input({kDynamic, 2}))};
  });
  std::array<float, 4> floats = {};
  std::array<int32_t, 4> ints = {};
  EXPECT_THAT(executor.Run(),
              FailsWith(kInvalidArgument, "'in0' has not been set"));
  EXPECT_THAT(executor.Output(0), FailsWith(kInvalidArgument, "until a run"));
  EXPECT_THAT(executor.SetInput("image", {floats, {2, 2}}),
              FailsWith(kNotFound, "'in0'"));
  EXPECT_THAT(executor.SetInput(-1, {floats, {2, 2}}),
              FailsWith(kNotFound, "-1"));
  EXPECT_THAT(executor.SetInput(0, {ints, {2, 2}}),
              FailsWith(kInvalidArgument, "takes float32"));
  EXPECT_THAT(executor.SetInput(0, {floats, {1, 4}}),
              FailsWith(kInvalidArgument, "takes [d, 2]"));
  EXPECT_THAT(executor.SetInput(0, {floats, {4}}),
              FailsWith(kInvalidArgument, "takes [d, 2]"));
  EXPECT_THAT(executor.SetInput(0, {floats, {-1, 2}}),
              FailsWith(kInvalidArgument, "negative"));
  EXPECT_THAT(executor.SetInput(0, {floats, {3, 2}}),
              FailsWith(kInvalidArgument, "needs 24 bytes"));
  const void* askew = reinterpret_cast<const char*>(floats.data()) + 1;
  EXPECT_THAT(executor.SetInput(0, {ElementType::kFloat32, {1, 2}, askew, 8}),
              FailsWith(kInvalidArgument, "aligned"));
  EXPECT_THAT(RunFor(executor, {Floats({1, 2}, {-1, 3})}), ElementsAre(0, 3));
}

TEST(ExecutorTest, BadOptionsAreRefused) {
  const Model model = NewModel(Doubler);
  EXPECT_THAT(model.NewExecutor({.threads = 0}),
              FailsWith(StatusCode::kInvalidArgument, "threads"));
  EXPECT_THAT(model.NewExecutor({.entry_point = "x"}),
              FailsWith(StatusCode::kNotFound, "'main'"));
}

TEST(ExecutorTest, WritesToTheCallersMemory) {
  Executor executor = NewExecutor(Doubler);
  std::array<float, 3> output = {9, 9, 9};
  ASSERT_THAT(executor.SetOutput(0, output.data(), sizeof(output)), IsOk());
  RunFor(executor, {Floats({1, 2})});
  EXPECT_THAT(output, ElementsAre(2, 4, 9));
  EXPECT_EQ(executor.Output(0)->data(), output.data());
  EXPECT_THAT(test::Run(executor, {Noise({4})}),
              FailsWith(StatusCode::kInvalidArgument, "needs 16 bytes"));
  ASSERT_THAT(executor.SetInput(0, {output, {1}}), IsOk());
  EXPECT_THAT(executor.Run(),
              FailsWith(StatusCode::kInvalidArgument, "overlaps"));
  ASSERT_THAT(executor.SetOutput(0, nullptr, 0), IsOk());
  ASSERT_THAT(executor.Run(), IsOk());
  EXPECT_THAT(output, ElementsAre(2, 4, 9));
}

TEST(ExecutorTest, AnOutputMayBeTheNextInput) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId x = net.Input({kDynamic});
    return {net.Concat({net.Add(x, x), x}, 0)};
  });
  RunFor(executor, {Floats({1})});
  ASSERT_THAT(executor.SetInput(0, *executor.Output(0)), IsOk());
  // The second time, the same binding must still hold the same values.
  for (int i = 0; i < 2; ++i) {
    ASSERT_THAT(executor.Run(), IsOk());
    executor.Trim();
    EXPECT_THAT(executor.Output(0)->elements<float>(), ElementsAre(4, 2, 2, 1));
  }
}

TEST(ExecutorTest, OutputsMayBeInputsConstantsOrEachOther) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId x = net.Input({2});
    const ValueId y = net.Add(x, x);
    return {x, net.Float(7), y, y, net.Slice(y, 0, 1, 1)};
  });
  RunFor(executor, {Floats({1, 2})});
  EXPECT_THAT(executor.Output(0)->elements<float>(), ElementsAre(1, 2));
  EXPECT_THAT(executor.Output(1)->elements<float>(), ElementsAre(7));
  EXPECT_THAT(executor.Output(2)->elements<float>(), ElementsAre(2, 4));
  EXPECT_THAT(executor.Output(3)->elements<float>(), ElementsAre(2, 4));
  EXPECT_THAT(executor.Output(4)->elements<float>(), ElementsAre(4));
}

TEST(ExecutorTest, AnObserverSeesEachTensor) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId y = net.Relu(net.Input({2}));
    net.builder().Rename(y, "positive");
    return {net.Add(y, y)};
  });
  std::map<std::string, std::vector<double>> seen;
  ASSERT_THAT(executor.SetObserver(
                  [&](const TensorInfo& info, const TensorView& tensor) {
                    seen[info.name] = Array::CopyOf(tensor).values();
                  }),
              IsOk());
  RunFor(executor, {Floats({-1, 2})});
  EXPECT_EQ(seen.size(), 2);
  EXPECT_THAT(seen["positive"], ElementsAre(0, 2));
}

TEST(ExecutorTest, NoExceptionCrossesTheApi) {
  Executor executor = NewExecutor(Doubler, {.threads = 2});
  executor.SetObserver(
      [](const TensorInfo&, const TensorView&) { throw std::bad_alloc(); });
  EXPECT_THAT(test::Run(executor, {Noise({1 << 20})}),
              FailsWith(StatusCode::kResourceExhausted, "memory"));
  executor.SetObserver(nullptr);
  EXPECT_THAT(RunFor(executor, {Floats({3})}), ElementsAre(6));
}

}  // namespace
}  // namespace weebill::test
