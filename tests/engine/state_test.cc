#include <atomic>
#include <chrono>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "ops/control/control_flow.h"
#include "ops/control/variable.h"
#include "tests/engine/allocations.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

using schema::BinaryFunction;

// Adds input 0 to a running total, which starts at 100, and gives the total.
// Then counts up to input 1, which can take as long as a test likes.
ValueIds Accumulator(Net& net) {
  ops::GraphBuilder& builder = net.builder();
  const graph::TensorType type = {graph::ElementType::kFloat32, {1}};
  const int variable = builder.module().AddVariable("total", type);
  ops::GraphBuilder start(builder.module());
  start
      .AddMany(ops::AssignVariable{variable, type},
               {AddConstant(start, Floats({100}))})
      .value();
  builder.module().module().initializers.push_back(std::move(start).Finish({}));

  const ValueId total =
      net.Add(net.Input({1}),
              builder.Add(ops::ReadVariable{variable, type}, {}).value());
  builder.AddMany(ops::AssignVariable{variable, type}, {total}).value();
  const auto goes_on = [](ops::GraphBuilder& inner,
                          const ValueIds& in) -> ValueIds {
    return {Net(inner).Binary(BinaryFunction::kLess, in[0], in[1])};
  };
  const auto step = [](ops::GraphBuilder& inner,
                       const ValueIds& in) -> ValueIds {
    Net body(inner);
    return {body.Add(in[0], body.Float(1)), in[1]};
  };
  const ValueIds loop = {net.Float(0), net.Input({})};
  return {
      total,
      ops::AddWhile(builder, loop, {false, true}, goes_on, step).value()[0]};
}

std::vector<Array> Adding(float amount, float count = 3) {
  return {Floats({amount}), Floats({}, {count})};
}

// A float stops growing at 2^24.
std::vector<Array> Endless() { return Adding(1000, 1e9F); }

TEST(StateTest, BelongsToTheExecutorAndResets) {
  const Model model = NewModel(Accumulator);
  Executor first = *model.NewExecutor();
  Executor second = *model.NewExecutor();
  EXPECT_THAT(RunFor(first, Adding(1)), ElementsAre(101));
  first.Trim();
  EXPECT_THAT(RunFor(first, Adding(2)), ElementsAre(103));
  EXPECT_THAT(first.Output(1)->elements<float>(), ElementsAre(3));
  EXPECT_THAT(RunFor(second, Adding(5)), ElementsAre(105));
  ASSERT_THAT(first.ResetState(), IsOk());
  EXPECT_THAT(RunFor(first, Adding(1)), ElementsAre(101));
}

TEST(StateTest, SavesAndLoadsAndRefusesDamage) {
  Executor source = NewExecutor(Accumulator);
  RunFor(source, Adding(7));
  std::vector<std::byte> state = *source.SaveState();
  Executor target = NewExecutor(Accumulator);
  for (size_t size = 0; size < state.size(); ++size) {
    EXPECT_FALSE(target.LoadState(std::span(state).first(size)).ok());
  }
  state.emplace_back();
  EXPECT_THAT(target.LoadState(state),
              FailsWith(StatusCode::kInvalidArgument, "damaged"));
  state.pop_back();
  EXPECT_THAT(RunFor(target, Adding(0)), ElementsAre(100));
  ASSERT_THAT(target.LoadState(state), IsOk());
  EXPECT_THAT(RunFor(target, Adding(1)), ElementsAre(108));

  Executor other = NewExecutor(
      [](Net& net) -> ValueIds { return {net.Relu(net.Input({1}))}; });
  EXPECT_THAT(other.LoadState(state),
              FailsWith(StatusCode::kInvalidArgument, "this model"));
}

TEST(StateTest, ATimeoutEndsAnEndlessLoopAndKeepsTheState) {
  Executor executor =
      NewExecutor(Accumulator, {.timeout = std::chrono::milliseconds(200)});
  EXPECT_THAT(test::Run(executor, Endless()),
              FailsWith(StatusCode::kTimedOut, "timed out"));
  EXPECT_THAT(RunFor(executor, Adding(1, 0)), ElementsAre(101));
}

TEST(StateTest, OtherThreadsAreToldBusyButMayCancelAndTrim) {
  Executor executor = NewExecutor(Accumulator, {.threads = 2});
  std::atomic<bool> running = false;
  executor.SetObserver(
      [&](const TensorInfo&, const TensorView&) { running = true; });
  std::thread other([&] {
    while (!running) std::this_thread::yield();
    EXPECT_THAT(executor.Run(), FailsWith(StatusCode::kBusy, "busy"));
    executor.Trim();
    executor.Cancel();
  });
  EXPECT_THAT(test::Run(executor, Endless()),
              FailsWith(StatusCode::kCancelled, "cancelled"));
  other.join();
  EXPECT_EQ(executor.MemoryUsage()->arena_bytes, 0);
  EXPECT_EQ(executor.MemoryUsage()->crossing_bytes, 0);
  executor.Cancel();  // No run is in progress, so this is forgotten.
  EXPECT_THAT(RunFor(executor, Adding(1)), ElementsAre(101));
}

TEST(StateTest, TrimmingAllTheTimeChangesNoResult) {
  Executor executor = NewExecutor(Accumulator);
  std::atomic<bool> done = false;
  std::thread trimmer([&] {
    while (!done) executor.Trim();
  });
  for (int i = 1; i <= 300; ++i)
    EXPECT_THAT(RunFor(executor, Adding(1)), ElementsAre(100 + i));
  done = true;
  trimmer.join();
}

// Appends input 1 to input 0, as a decoder does to its cache.
ValueIds Appender(Net& net) {
  const ValueId cache = net.Input({kDynamic});
  return {net.Concat({cache, net.Input({1})}, 0)};
}

TEST(CarryTest, AGrowingOutputGoesRoundWithoutACopy) {
  Executor executor = NewExecutor(Appender, {.carry = {{"out0", "in0"}}});
  std::array<float, 1> token = {};
  ASSERT_THAT(executor.SetInput(0, {ElementType::kFloat32, {0}, nullptr, 0}),
              IsOk());
  ASSERT_THAT(executor.SetInput(1, {token, {1}}), IsOk());
  const auto append = [&](float value) {
    token[0] = value;
    EXPECT_THAT(executor.Run(), IsOk());
    return Array::CopyOf(*executor.Output(0)).values();
  };
  EXPECT_THAT(append(1), ElementsAre(1));
  EXPECT_THAT(append(2), ElementsAre(1, 2));
  EXPECT_EQ(executor.MemoryUsage()->state_bytes, 0);
  const std::vector<std::byte> saved = *executor.SaveState();
  executor.Trim();
  ASSERT_THAT(executor.Reserve({{"in0", {1000}}}), IsOk());
  EXPECT_THAT(append(3), ElementsAre(1, 2, 3));
  ASSERT_THAT(executor.ResetState(), IsOk());
  EXPECT_THAT(append(4), ElementsAre(4));
  ASSERT_THAT(executor.LoadState(saved), IsOk());
  EXPECT_THAT(append(5), ElementsAre(1, 2, 5));
}

TEST(CarryTest, TheStartOutlivesTheMemoryThatItCameFrom) {
  Executor executor = NewExecutor(Appender, {.carry = {{"out0", "in0"}}});
  const Array token = Floats({9});
  ASSERT_THAT(executor.SetInput(1, token.view()), IsOk());
  std::vector<float> start = {0};
  ASSERT_THAT(executor.SetInput(0, {start, {1}}), IsOk());
  start[0] = 5;
  EXPECT_THAT(RunFor(executor, {}), ElementsAre(5, 9));
  start[0] = 6;
  ASSERT_THAT(executor.ResetState(), IsOk());
  EXPECT_THAT(RunFor(executor, {}), ElementsAre(5, 9));
}

TEST(CarryTest, AStaticInputStartsAtZero) {
  Executor executor = NewExecutor(
      [](Net& net) -> ValueIds {
        return {net.Add(net.Input({2}), net.Float(1))};
      },
      {.carry = {{"out0", "in0"}}});
  EXPECT_THAT(RunFor(executor, {}), ElementsAre(1, 1));
  EXPECT_THAT(RunFor(executor, {}), ElementsAre(2, 2));
}

TEST(CarryTest, TheTypesMustMatch) {
  EXPECT_THAT(NewModel(Accumulator).NewExecutor({.carry = {{"out0", "in1"}}}),
              FailsWith(StatusCode::kInvalidArgument, "cannot be carried"));
}

TEST(EntryPointTest, EachKeepsItsBindingsAndReserveButAllShareTheVariables) {
  const NetRecipe recipe = [](Net& net) {
    ValueIds outputs = Accumulator(net);
    ops::ModuleBuilder& module = net.builder().module();
    ops::GraphBuilder builder(module);
    Net peek(builder);
    const ValueId x = peek.Relu(peek.Input({kDynamic, 1}));
    const ValueId total =
        builder.Add(ops::ReadVariable{0, module.module().variables[0].type}, {})
            .value();
    const ValueId sum = peek.Concat({peek.Add(x, total), x}, 1);
    module.module().entry_points.push_back(
        {"peek", std::move(builder).Finish({sum}), {{"x"}}, {{"sum"}}});
    return outputs;
  };
  Executor executor =
      NewExecutor(recipe, {.largest_shapes = {{"x", {10'000, 1}}}});
  const std::vector<Array> one = {Floats({1, 1}, {1})};
  EXPECT_THAT(RunFor(executor, one), ElementsAre(101, 1));

  ASSERT_THAT(executor.SelectEntryPoint("main"), IsOk());
  ASSERT_THAT(executor.Reserve({}), IsOk());
  BufferPolicy eager;
  ASSERT_THAT(eager.set_shrink_after(1), IsOk());
  ASSERT_THAT(executor.SetBufferPolicy(eager), IsOk());
  EXPECT_THAT(RunFor(executor, Adding(20)), ElementsAre(120));
  EXPECT_EQ(executor.MemoryUsage()->shrinks, 0);

  ASSERT_THAT(executor.SelectEntryPoint(0), IsOk());
  EXPECT_THAT(executor.Output("sum")->elements<float>(), ElementsAre(101, 1));
  EXPECT_THAT(RunFor(executor, {}), ElementsAre(121, 1));
}

TEST(ControlFlowTest, ABranchThatDoesNotAdmitAShapeFailsOnlyIfItIsTaken) {
  const Model model = NewModel([](Net& net) {
    const ValueId flag = net.Input({}, graph::ElementType::kBool);
    const auto head = [](ops::GraphBuilder& inner,
                         const ValueIds& in) -> ValueIds {
      return {Net(inner).Slice(in[0], 0, 0, 2)};
    };
    const auto pair = [](ops::GraphBuilder& inner,
                         const ValueIds& in) -> ValueIds {
      return {Net(inner).Reshape(in[0], {2})};
    };
    return ops::AddIf(net.builder(), flag, {net.Input({kDynamic})}, head, pair)
        .value();
  });
  const auto inputs = [](uint8_t flag) -> std::vector<Array> {
    return {Array::Of(graph::ElementType::kBool, {}, std::vector{flag}),
            Floats({1, 2, 3})};
  };
  Result<Executor> executor =
      model.NewExecutor({.largest_shapes = {{"in1", {3}}}});
  ASSERT_THAT(executor, IsOk());
  EXPECT_THAT(RunFor(*executor, inputs(1)), ElementsAre(1, 2));
  EXPECT_THAT(executor->BindShapes(), IsOk());
  EXPECT_THAT(test::Run(*executor, inputs(0)),
              FailsWith(StatusCode::kInvalidArgument, "must be 2"));
  EXPECT_THAT(
      model.NewExecutor({.largest_shapes = {{"in1", {3}}}, .realtime = true}),
      FailsWith(StatusCode::kInvalidArgument, "(If)"));
}

TEST(ControlFlowTest, AGrowingLoopAllocatesOnlyInItsFirstRuns) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const auto goes_on = [](ops::GraphBuilder& inner,
                            const ValueIds& in) -> ValueIds {
      Net condition(inner);
      return {
          condition.Binary(BinaryFunction::kLess, in[0], condition.Int(1000))};
    };
    const auto step = [](ops::GraphBuilder& inner,
                         const ValueIds& in) -> ValueIds {
      Net body(inner);
      return {body.Add(in[0], body.Int(1)), body.Pad(in[1], 0, 0, 1)};
    };
    const ValueIds start = {net.Int(0), net.Weights({1})};
    return {ops::AddWhile(net.builder(), start, {false, false}, goes_on, step)
                .value()[1]};
  });
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(RunFor(executor, {}).size(), 1001);
  EXPECT_EQ(CountAllocations([&] { executor.Run(); }), 0);
}

// The stack stays at one address from turn to turn, until it needs more room.
// A slice of it is no stack, and must leave the rest alone.
TEST(ControlFlowTest, AStackGrowsWhereItLies) {
  for (const int dropped : {0, 1}) {
    Executor executor = NewExecutor([&](Net& net) -> ValueIds {
      const auto goes_on = [](ops::GraphBuilder& inner,
                              const ValueIds& in) -> ValueIds {
        Net condition(inner);
        return {condition.Binary(BinaryFunction::kLess, in[0],
                                 condition.Float(1000))};
      };
      const auto step = [&](ops::GraphBuilder& inner,
                            const ValueIds& in) -> ValueIds {
        Net body(inner);
        const graph::Dim size = body.shape(in[1])[0];
        const ValueId turn = body.Reshape(in[0], {1});
        const ValueId stack = body.Concat(
            {body.Slice(in[1], 0, 0, size - dropped), turn, turn}, 0);
        inner.Rename(stack, "stack");
        const ValueId last = body.Slice(in[1], 0, size - 1, 1);
        return {body.Add(in[0], body.Float(1)), stack, body.Add(in[2], last)};
      };
      const ValueId zero = AddConstant(net.builder(), Floats({0}));
      const ValueIds end =
          ops::AddWhile(net.builder(), {net.Float(0), zero, zero},
                        {false, false, false}, goes_on, step)
              .value();
      return {end[2], end[1]};
    });
    int moves = 0;
    const void* address = nullptr;
    executor.SetObserver([&](const TensorInfo& info, const TensorView& tensor) {
      if (info.name != "stack") return;
      if (std::exchange(address, tensor.data()) != tensor.data()) ++moves;
    });
    EXPECT_THAT(RunFor(executor, {}), ElementsAre(998 * 999 / 2));
    const std::span<const float> stack = executor.Output(1)->elements<float>();
    ASSERT_EQ(stack.size(), 2001 - 1000 * dropped);
    EXPECT_EQ(stack[1000 - 500 * dropped], 499 + dropped);
    EXPECT_EQ(moves < 100, dropped == 0) << moves;
  }
}

TEST(ControlFlowTest, ALoopMaySwapAndGrowItsValues) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const auto goes_on = [](ops::GraphBuilder& inner,
                            const ValueIds& in) -> ValueIds {
      Net condition(inner);
      return {condition.Binary(BinaryFunction::kLess, condition.Int(0), in[0])};
    };
    const auto step = [](ops::GraphBuilder& inner,
                         const ValueIds& in) -> ValueIds {
      Net body(inner);
      return {body.Add(in[0], body.Int(-1)), in[2],
              body.Concat({in[2], in[1]}, 0)};
    };
    const ValueIds start = {net.Input({}, graph::ElementType::kInt32),
                            net.Relu(net.Input({1})),
                            AddConstant(net.builder(), Floats({0}))};
    const ValueIds end = ops::AddWhile(net.builder(), start,
                                       {false, false, false}, goes_on, step)
                             .value();
    return {net.Concat({net.Add(start[1], start[1]), end[1], end[2]}, 0)};
  });
  const auto words = [&](int32_t steps) {
    return RunFor(executor, {Ints({}, {steps}), Floats({1})});
  };
  EXPECT_THAT(words(3), ElementsAre(2, 0, 1, 0, 0, 1, 0, 0, 1));
  EXPECT_THAT(words(0), ElementsAre(2, 1, 0));
  EXPECT_THAT(words(1), ElementsAre(2, 0, 0, 1));
}

}  // namespace
}  // namespace weebill::test
