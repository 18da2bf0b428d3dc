#include <array>
#include <thread>

#include "tests/engine/allocations.h"
#include "tests/engine/c/calls.h"

namespace weebill::test::c {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class CExecutorTest : public testing::Test {
 protected:
  // The arena's size after a run of `sums` on so many elements.
  static size_t ArenaAfter(const ExecutorHandle& executor, size_t count) {
    RunOn(executor, {std::vector<float>(count)});
    return UsageOf(executor).arena_bytes;
  }

  const ModelHandle sums = Load(ModelFile("sums.onnx"));
  const ModelHandle signatures = Load(ModelFile("signatures.tflite"));
  weebill_executor_options options = Started(weebill_executor_options_init);
  weebill_buffer_policy policy = Started(weebill_buffer_policy_init);
};

TEST_F(CExecutorTest, TakesANewShapeEachRun) {
  options.threads = 2;
  const ExecutorHandle executor = Start(sums, &options);
  EXPECT_THAT(RunOn(executor, {{1, 2, 3}}), ElementsAre(1, 4, 10));
  EXPECT_THAT(FloatsOf(OutputOf(executor, 1)), ElementsAre(1, 3));
  EXPECT_THAT(ExtentsOf(OutputOf(executor, 1).shape), ElementsAre(2));
  EXPECT_THAT(RunOn(executor, {std::vector<float>()}), IsEmpty());
  EXPECT_THAT(RunOn(executor, {{5}}), ElementsAre(5));
}

TEST_F(CExecutorTest, OutlivesItsModelAndKeepsTheDescription) {
  ModelHandle model = Load(ModelFile("sums.onnx"));
  const weebill_entry_point* entry = &FirstEntry(model);
  const ExecutorHandle executor = Start(model);
  model.reset();
  EXPECT_EQ(weebill_executor_entry_point(executor.get()), entry);
  EXPECT_STREQ(entry->outputs[1]->name, "evens");
  EXPECT_THAT(RunOn(executor, {{1, 2}}), ElementsAre(1, 4));
}

TEST_F(CExecutorTest, RefusesWrongInputsAndGoesOn) {
  const ExecutorHandle executor = Start(sums);
  const std::vector<float> values = {1, 2};
  const weebill_tensor good = TensorOf(values);
  weebill_tensor output = good;
  EXPECT_THAT(weebill_executor_output(executor.get(), 0, &output),
              IsInvalid("until a run has succeeded"));
  EXPECT_EQ(output.data, nullptr);
  EXPECT_THAT(weebill_executor_run(executor.get()),
              IsInvalid("'x' has not been set"));

  Must(weebill_executor_set_input(executor.get(), 0, &good));
  const auto set = [&](weebill_tensor tensor) {
    return weebill_executor_set_input(executor.get(), 0, &tensor);
  };
  const auto* data = static_cast<const char*>(good.data);
  EXPECT_THAT(set({WEEBILL_INT32, good.shape, data, 8}), IsInvalid("int32"));
  EXPECT_THAT(set({-7, good.shape, data, 8}), IsInvalid("unknown"));
  EXPECT_THAT(set({good.type, {2, {1, 2}}, data, 8}), IsInvalid("takes [n]"));
  EXPECT_THAT(set({good.type, {9}, data, 8}), IsInvalid("rank 9"));
  EXPECT_THAT(set({good.type, {1, {-1}}, data, 8}), IsInvalid("negative"));
  EXPECT_THAT(set({good.type, good.shape, data, 7}), IsInvalid("has 7"));
  EXPECT_THAT(set({good.type, good.shape, nullptr, 8}), IsInvalid("has 0"));
  EXPECT_THAT(set({good.type, {1, {1}}, data + 1, 4}), IsInvalid("aligned"));
  for (const size_t index : {size_t{2}, SIZE_MAX / 2 + 1, SIZE_MAX}) {
    EXPECT_THAT(weebill_executor_set_input(executor.get(), index, &good),
                Fails(WEEBILL_NOT_FOUND, "no input"));
    EXPECT_THAT(weebill_executor_output(executor.get(), index, &output),
                Fails(WEEBILL_NOT_FOUND, "no output"));
    EXPECT_THAT(weebill_executor_select_entry_point(executor.get(), index),
                Fails(WEEBILL_NOT_FOUND, "no entry point"));
  }
  EXPECT_THAT(RunOn(executor, {}), ElementsAre(1, 4));
}

TEST_F(CExecutorTest, WritesToTheCallersMemory) {
  const ExecutorHandle executor = Start(sums);
  std::array<float, 2> mine = {};
  Must(weebill_executor_set_output(executor.get(), 0, &mine, sizeof mine));
  RunOn(executor, {{1, 2}});
  EXPECT_THAT(mine, ElementsAre(1, 4));

  const std::vector<float> longer = {3, 0, 0};
  const weebill_tensor tensor = TensorOf(longer);
  Must(weebill_executor_set_input(executor.get(), 0, &tensor));
  EXPECT_THAT(weebill_executor_run(executor.get()), IsInvalid("12 bytes"));
  Must(weebill_executor_set_output(executor.get(), 0, nullptr, 0));
  EXPECT_THAT(RunOn(executor, {}), ElementsAre(3, 6, 9));
  EXPECT_THAT(mine, ElementsAre(1, 4));
}

TEST_F(CExecutorTest, SwitchesEntryPoints) {
  options.entry_point = "count";
  const ExecutorHandle executor = Start(signatures, &options);
  EXPECT_STREQ(weebill_executor_entry_point(executor.get())->name, "count");
  Must(weebill_executor_select_entry_point(executor.get(), 0));
  EXPECT_STREQ(weebill_executor_entry_point(executor.get())->name, "add");
  EXPECT_THAT(RunOn(executor, {{1, 2}, {3, 4}}), ElementsAre(4, 6));
}

TEST_F(CExecutorTest, SavesLoadsAndResetsVariables) {
  options.entry_point = "count";
  const ExecutorHandle first = Start(signatures, &options);
  RunOn(first, {{1, 2}});
  EXPECT_THAT(RunOn(first, {{1, 2}}), ElementsAre(2, 4));
  EXPECT_GT(UsageOf(first).state_bytes, 0);
  void* state = nullptr;
  size_t bytes = 0;
  Must(weebill_executor_save_state(first.get(), &state, &bytes));

  const ExecutorHandle second = Start(signatures, &options);
  EXPECT_THAT(weebill_executor_load_state(second.get(), state, bytes),
              Succeeds());
  EXPECT_THAT(weebill_executor_load_state(second.get(), state, bytes - 1),
              IsInvalid("state"));
  weebill_free(state);
  EXPECT_THAT(RunOn(second, {{1, 1}}), ElementsAre(3, 5));
  Must(weebill_executor_reset_state(second.get()));
  EXPECT_THAT(RunOn(second, {{1, 1}}), ElementsAre(1, 1));
}

TEST_F(CExecutorTest, CarriesAnOutput) {
  const weebill_carry carry = {"sum", "b"};
  options.carry = &carry;
  options.carry_count = 1;
  const ExecutorHandle executor = Start(signatures, &options);
  EXPECT_THAT(RunOn(executor, {{1, 2}}), ElementsAre(1, 2));
  EXPECT_THAT(RunOn(executor, {{1, 2}}), ElementsAre(2, 4));
  Must(weebill_executor_reset_state(executor.get()));
  EXPECT_THAT(RunOn(executor, {{1, 2}}), ElementsAre(1, 2));
}

TEST_F(CExecutorTest, FollowsItsBufferPolicy) {
  policy.growth_factor = 3;
  policy.shrink_threshold = 0.5;
  policy.shrink_after = 2;
  options.buffer_policy = &policy;
  const ExecutorHandle executor = Start(sums, &options);
  const size_t exact = ArenaAfter(executor, 4096);
  EXPECT_GE(exact, 4096 * sizeof(float));
  EXPECT_EQ(ArenaAfter(executor, 7000), 3 * exact);
  EXPECT_EQ(ArenaAfter(executor, 4096), 3 * exact);
  EXPECT_EQ(ArenaAfter(executor, 4096), exact);
  EXPECT_EQ(UsageOf(executor).growths, 2);
  EXPECT_EQ(UsageOf(executor).shrinks, 1);

  policy.shrink_threshold = 0;
  Must(weebill_executor_set_buffer_policy(executor.get(), &policy));
  for (int run = 0; run < 3; ++run) EXPECT_EQ(ArenaAfter(executor, 1), exact);
}

TEST_F(CExecutorTest, RefusesAPolicyOutOfRange) {
  const ExecutorHandle executor = Start(sums);
  const auto set = [&](double growth, double threshold, int after) {
    const weebill_buffer_policy wrong = {sizeof wrong, growth, threshold,
                                         after};
    return weebill_executor_set_buffer_policy(executor.get(), &wrong);
  };
  EXPECT_THAT(set(4.5, 0.5, 1), IsInvalid("4.5"));
  EXPECT_THAT(set(2, -0.5, 1), IsInvalid("-0.5"));
  EXPECT_THAT(set(2, 0.5, -3), IsInvalid("-3"));
}

TEST_F(CExecutorTest, TakesTheDefaultPolicy) {
  EXPECT_EQ(policy.growth_factor, 1.25);
  EXPECT_EQ(policy.shrink_threshold, 0.25);
  EXPECT_EQ(policy.shrink_after, 64);
  weebill_buffer_policy before = policy;
  Must(weebill_buffer_policy_default(&before));
  policy.growth_factor = 4;
  Must(weebill_buffer_policy_set_default(&policy));
  auto now = Started(weebill_buffer_policy_init);
  EXPECT_EQ(now.growth_factor, 1.25);
  EXPECT_THAT(weebill_buffer_policy_default(&now), Succeeds());
  EXPECT_EQ(now.growth_factor, 4);
  const ExecutorHandle executor = Start(sums);
  Must(weebill_buffer_policy_set_default(&before));
  const size_t exact = ArenaAfter(executor, 4096);
  EXPECT_EQ(ArenaAfter(executor, 6000), 4 * exact);
}

TEST_F(CExecutorTest, BindsReservesAndTrims) {
  const ExecutorHandle executor = Start(sums);
  const std::vector<float> values(4096, 1);
  const weebill_tensor tensor = TensorOf(values);
  Must(weebill_executor_set_input(executor.get(), 0, &tensor));
  EXPECT_EQ(UsageOf(executor).arena_bytes, 0);
  Must(weebill_executor_bind_shapes(executor.get()));
  EXPECT_GE(UsageOf(executor).arena_bytes, tensor.bytes);

  const weebill_named_shape largest = {"x", {1, {100'000}}};
  Must(weebill_executor_reserve(executor.get(), &largest, 1));
  EXPECT_GE(UsageOf(executor).arena_bytes, 400'000);
  EXPECT_THAT(weebill_executor_reserve(executor.get(), nullptr, 0),
              IsInvalid("largest shape must be stated"));

  const std::vector<float> expected = RunOn(executor, {});
  weebill_executor_trim(executor.get());
  EXPECT_EQ(UsageOf(executor).arena_bytes, 0);
  EXPECT_EQ(FloatsOf(OutputOf(executor, 0)), expected);
  EXPECT_EQ(RunOn(executor, {}), expected);
}

TEST_F(CExecutorTest, ARealtimeRunAllocatesNothing) {
  options.realtime = true;
  EXPECT_THAT(TryStart(sums, &options), IsInvalid("largest shape"));
  const weebill_named_shape largest = {"x", {1, {8}}};
  options.largest_shapes = &largest;
  options.largest_shape_count = 1;
  const ExecutorHandle executor = Start(sums, &options);
  const std::vector<float> values = {1, 2};
  const weebill_tensor input = TensorOf(values);
  weebill_tensor output = {};
  EXPECT_EQ(CountAllocations([&] {
              weebill_executor_set_input(executor.get(), 0, &input);
              weebill_executor_run(executor.get());
              weebill_executor_output(executor.get(), 0, &output);
            }),
            0);
  EXPECT_THAT(FloatsOf(output), ElementsAre(1, 4));
}

class CStopTest : public CExecutorTest {
 protected:
  ExecutorHandle StartEndless() {
    ExecutorHandle executor = Start(Load(ModelFile("counter.onnx")), &options);
    const weebill_tensor tensor = {WEEBILL_INT64, {0}, &steps, sizeof steps};
    Must(weebill_executor_set_input(executor.get(), 0, &tensor));
    return executor;
  }

  int64_t steps = INT64_MAX;
};

TEST_F(CStopTest, AnotherThreadIsToldBusyAndCancels) {
  const ExecutorHandle executor = StartEndless();
  std::thread runner([&] {
    weebill_status status;
    do {
      status = weebill_executor_run(executor.get());
    } while (status == WEEBILL_BUSY);
    EXPECT_THAT(status, Fails(WEEBILL_CANCELLED, "cancelled"));
  });
  auto usage = Started(weebill_memory_usage_init);
  weebill_status status;
  while (!(status = weebill_executor_memory_usage(executor.get(), &usage))) {
    std::this_thread::yield();
  }
  EXPECT_THAT(status, Fails(WEEBILL_BUSY, "busy"));
  weebill_executor_trim(executor.get());
  weebill_executor_cancel(executor.get());
  runner.join();

  // With no run in progress, there is nothing to cancel.
  weebill_executor_cancel(executor.get());
  steps = 3;
  EXPECT_THAT(RunOn(executor, {}), ElementsAre(3));
}

TEST_F(CStopTest, ARunTimesOut) {
  options.timeout_nanoseconds = 1'000'000;
  EXPECT_THAT(weebill_executor_run(StartEndless().get()),
              Fails(WEEBILL_TIMED_OUT, "timed out"));
  options.timeout_nanoseconds = -1;
  EXPECT_THAT(TryStart(sums, &options), IsInvalid("negative"));
}

}  // namespace
}  // namespace weebill::test::c
