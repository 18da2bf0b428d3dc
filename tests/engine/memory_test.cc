#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <random>
#include <vector>

#include "ops/control/variable.h"
#include "tests/engine/allocations.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

// Its arena is proportional to the input's height.
ValueIds Network(Net& net) {
  const ValueId x = net.Conv(net.Input({1, kDynamic, 8, 1}), 16, 1);
  const ValueId y = net.Add(x, net.Relu(net.Conv(x, 16, 3, 1, 16)));
  return {net.Conv(y, 1, 1)};
}

// Runs it on the first rows of one tall input.
class MemoryTest : public testing::Test {
 protected:
  Status RunRows(Executor& executor, int64_t rows) {
    const Status status = executor.SetInput(0, {pixels, {1, rows, 8, 1}});
    return status.ok() ? executor.Run() : status;
  }

  std::vector<float> pixels = std::vector<float>(size_t{8} * 100'000, 1.0F);
};

TEST_F(MemoryTest, ARunThatFitsAllocatesNothingEvenInANewShape) {
  Executor executor = NewExecutor(Network);
  EXPECT_GT(CountAllocations([&] { RunRows(executor, 20); }), 0);
  EXPECT_EQ(CountAllocations([&] {
              for (const int rows : {20, 7, 19, 0, 20}) RunRows(executor, rows);
            }),
            0);
  EXPECT_EQ(executor.MemoryUsage()->growths, 1);
  EXPECT_EQ(executor.Output(0)->shape()[1], 20);
}

TEST_F(MemoryTest, LogNormalSizesSeldomReallocate) {
  Executor executor = NewExecutor(Network, {.buffer_policy = BufferPolicy()});
  std::mt19937 random(6);
  std::lognormal_distribution<double> rows(std::log(24.0), 0.5);
  for (int run = 0; run < 10'000; ++run) {
    ASSERT_TRUE(RunRows(executor, std::lround(rows(random))).ok());
  }
  const MemoryUsage usage = *executor.MemoryUsage();
  RecordProperty("reallocations",
                 static_cast<int>(usage.growths + usage.shrinks));
  EXPECT_GT(usage.growths, 1);
  EXPECT_LT(usage.growths + usage.shrinks, 30);
}

TEST_F(MemoryTest, ResidentMemoryFallsBackAfterOneHugeInput) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer holds on to freed memory";
  Executor executor = NewExecutor(Network, {.buffer_policy = BufferPolicy()});
  ASSERT_THAT(RunRows(executor, 10), IsOk());
  const size_t before = ResidentBytes();
  ASSERT_THAT(RunRows(executor, 100'000), IsOk());
  EXPECT_GT(ResidentBytes(), before + (size_t{50} << 20));
  for (int run = 0; run < 64; ++run) ASSERT_THAT(RunRows(executor, 10), IsOk());
  EXPECT_EQ(executor.MemoryUsage()->shrinks, 1);
  EXPECT_LT(ResidentBytes(), before + (size_t{1} << 20));
}

TEST_F(MemoryTest, ReserveIsAFloorAndTrimFreesAllButTheOutputs) {
  BufferPolicy eager;
  ASSERT_THAT(eager.set_shrink_after(1), IsOk());
  Executor executor = NewExecutor(Network, {.buffer_policy = eager});
  EXPECT_THAT(executor.Reserve({}),
              FailsWith(StatusCode::kInvalidArgument, "largest shape"));
  ASSERT_THAT(executor.Reserve({{"in0", {1, 500, 8, 1}}}), IsOk());
  EXPECT_EQ(CountAllocations([&] {
              for (const int rows : {3, 500, 1, 400}) RunRows(executor, rows);
            }),
            0);
  EXPECT_EQ(executor.MemoryUsage()->growths, 1);
  EXPECT_EQ(executor.MemoryUsage()->shrinks, 0);
  const Array output = Array::CopyOf(*executor.Output(0));
  executor.Trim();
  EXPECT_EQ(executor.MemoryUsage()->arena_bytes, 0);
  EXPECT_TRUE(Array::CopyOf(*executor.Output(0)) == output);
}

TEST_F(MemoryTest, AnInputPastTheLimitIsRefusedAndLosesNothing) {
  Executor executor =
      *NewModel(Network, {.limits = {.max_memory_bytes = 1 << 20}})
           .NewExecutor();
  EXPECT_THAT(RunRows(executor, 100'000),
              FailsWith(StatusCode::kResourceExhausted, "limit is 1048576"));
  EXPECT_THAT(RunRows(executor, 10), IsOk());
}

TEST(PlanTest, ViewsAndInPlaceResultsTakeNoRoom) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    const ValueId x = net.Input({1, 16});
    const ValueId joined =
        net.Concat({net.Dense(x, 256), net.Dense(x, 768)}, 1);
    const ValueId rows = net.Relu(net.Reshape(joined, {32, 32}));
    return {net.Dense(net.Slice(rows, 0, 4, 8), 1)};
  };
  EXPECT_THAT(OperatorsOf(NewModel(recipe)),
              ElementsAre("MatMul", "MatMul", "Clamp", "MatMul"));
  Executor executor = NewExecutor(recipe);
  RunFor(executor, {Noise({1, 16})});
  std::vector<ArenaBlock> blocks = executor.MemoryPlan()->blocks;
  std::erase_if(blocks,
                [](const ArenaBlock& block) { return block.is_scratch; });
  ASSERT_EQ(blocks.size(), 1);
  EXPECT_EQ(blocks[0].bytes, 4096);
}

TEST_F(MemoryTest, RealtimeRunsAllocateNothingAndMakeNoSystemCall) {
  const NetRecipe stateful = [](Net& net) -> ValueIds {
    const ValueId y = Network(net)[0];
    const graph::TensorType type = {graph::ElementType::kFloat32, {1}};
    const int variable = net.builder().module().AddVariable("v", type);
    const ValueId sum = net.Add(
        net.builder().Add(ops::ReadVariable{variable, type}, {}).value(),
        net.Input({1}));
    net.builder().AddMany(ops::AssignVariable{variable, type}, {sum}).value();
    return {y, net.Add(sum, net.Float(1))};
  };
  ExecutorOptions options = {.carry = {{"out1", "in1"}}};
  Executor ordinary = NewExecutor(stateful, options);
  options.largest_shapes = {{"in0", {1, 300, 8, 1}}};
  options.realtime = true;
  Executor realtime = NewExecutor(stateful, options);
  const auto quietly = [&](Executor& executor) {
    return RunsWithoutSystemCalls([&] {
      bool ok = true;
      const int64_t allocations = CountAllocations([&] {
        for (int run = 0; run < 200; ++run) {
          ok = RunRows(executor, run % 100 == 0 ? 300 : run % 9).ok() &&
               executor.Output(1).ok() && ok;
          executor.Trim();
        }
      });
      return allocations == 0 && ok;
    });
  };
  EXPECT_TRUE(quietly(realtime));
  EXPECT_FALSE(quietly(ordinary));
  EXPECT_FALSE(RunsWithoutSystemCalls([] { return getppid() > 0; }));
  EXPECT_THAT(RunRows(realtime, 3000),
              FailsWith(StatusCode::kResourceExhausted, "reserved"));
  EXPECT_THAT(RunRows(realtime, 300), IsOk());
}

TEST(RealtimeTest, EverySmallerImageFits) {
  const Model model = NewModel([](Net& net) -> ValueIds {
    return {net.Conv(net.Input({1, kDynamic, kDynamic, 32}), 64, 5, 2)};
  });
  Executor executor = *model.NewExecutor(
      {.largest_shapes = {{"in0", {1, 21, 21, 32}}}, .realtime = true});
  const std::vector<float> pixels(size_t{21} * 21 * 32);
  for (int height = 0; height <= 21; ++height) {
    for (int width = 0; width <= 21; ++width) {
      ASSERT_THAT(executor.SetInput(0, {pixels, {1, height, width, 32}}),
                  IsOk());
      ASSERT_THAT(executor.BindShapes(), IsOk());
    }
  }
}

TEST(RealtimeTest, CreationFailsWhereThePromiseCannotHold) {
  using enum StatusCode;
  const Model dynamic = NewModel(Network);
  EXPECT_THAT(dynamic.NewExecutor({.realtime = true}),
              FailsWith(kInvalidArgument, "largest shape"));
  EXPECT_THAT(dynamic.NewExecutor({.threads = 2, .realtime = true}),
              FailsWith(kInvalidArgument, "one thread"));
  const Model from_data = NewModel([](Net& net) -> ValueIds {
    const ValueId x = net.Input({8});
    net.builder().set_scope("head");
    return {net.Slice(x, 0, 0,
                      net.builder()
                          .DimsOf(net.Input({1}, graph::ElementType::kInt32))
                          .value()[0])};
  });
  EXPECT_THAT(from_data.NewExecutor({.realtime = true}),
              FailsWith(kUnsupported, "node 'head'"));
}

TEST(DefaultPolicyTest, AppliesToNewExecutors) {
  const BufferPolicy original = *BufferPolicy::Default();
  BufferPolicy policy;
  EXPECT_THAT(policy.set_growth_factor(5),
              FailsWith(StatusCode::kInvalidArgument, "from 1 to 4"));
  ASSERT_THAT(policy.set_growth_factor(4), IsOk());
  BufferPolicy::SetDefault(policy);
  EXPECT_EQ(BufferPolicy::Default()->growth_factor(), 4);
  Executor executor = NewExecutor(Network);
  BufferPolicy::SetDefault(original);
  RunFor(executor, {Noise({1, 100, 8, 1})});
  const size_t first = executor.MemoryUsage()->arena_bytes;
  RunFor(executor, {Noise({1, 110, 8, 1})});
  EXPECT_EQ(executor.MemoryUsage()->arena_bytes, 4 * first);
}

}  // namespace
}  // namespace weebill::test
