// ThreadSanitizer gives these their full meaning.

#include <oneapi/tbb/global_control.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <thread>
#include <vector>

#include "ops/image/pool.h"
#include "tests/engine/allocations.h"
#include "tests/engine/samples.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

// Large enough that helpers are woken.
constexpr int64_t kSharedExtent = 10;

std::vector<Array> RunAlone(const Model& model, int64_t extent) {
  Executor executor = *model.NewExecutor();
  return *Run(executor, InputsFor(model, extent));
}

// Repeats a call for as long as it is cancelled.
template <typename Call>
auto Insist(const Call& call) {
  for (;;) {
    auto result = call();
    if (StatusOf(result).code() != StatusCode::kCancelled) return result;
  }
}

void ShareModel(const char* path, int64_t large_extent) {
  constexpr int kExecutors = 6;
  constexpr int kRuns = 10;
  const Model model = *Model::Load(path);
  const std::vector<Array> inputs[] = {InputsFor(model, 2),
                                       InputsFor(model, large_extent)};
  const std::vector<Array> expected[] = {RunAlone(model, 2),
                                         RunAlone(model, large_extent)};
  std::vector<Executor> executors;
  executors.reserve(kExecutors);
  for (int i = 0; i < kExecutors; ++i) {
    executors.push_back(*model.NewExecutor({.threads = 1 + i % 2}));
  }
  std::atomic<int> working = kExecutors;
  const auto work = [&](Executor& executor) {
    for (int run = 0; run < kRuns; ++run) {
      EXPECT_THAT(Insist([&] { return executor.ResetState(); }), IsOk());
      const auto outputs =
          Insist([&] { return Run(executor, inputs[run % 2]); });
      EXPECT_TRUE(outputs.ok() && *outputs == expected[run % 2]);
      // Other executors come and go meanwhile.
      EXPECT_THAT(model.NewExecutor(), IsOk());
    }
    --working;
  };
  std::vector<std::thread> threads;
  threads.reserve(kExecutors + 1);
  for (Executor& executor : executors) {
    threads.emplace_back(work, std::ref(executor));
  }
  threads.emplace_back([&] {
    while (working > 0) {
      for (Executor& executor : executors) executor.Trim();
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  });
  // A bounded number, so that even a slow run gets through in the end.
  for (int i = 0; i < 500 && working > 0; ++i) {
    executors[i % kExecutors].Cancel();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(ThreadsTest, ExecutorsShareAModelWhileOthersCancelAndTrimThem) {
  ShareModel(kControlSample, 1);
  ShareModel(kProductsSample, kSharedExtent);
}

TEST(ThreadsTest, ARunFinishesWithMoreThreadsThanCoresOrWithNoWorker) {
  const Model model = *Model::Load(kProductsSample, {.threads = 256});
  const std::vector<Array> inputs = InputsFor(model, kSharedExtent);
  const std::vector<Array> expected = RunAlone(model, kSharedExtent);
  Executor executor = *model.NewExecutor({.threads = 256});
  EXPECT_TRUE(*test::Run(executor, inputs) == expected);
  const tbb::global_control alone(tbb::global_control::max_allowed_parallelism,
                                  1);
  EXPECT_TRUE(*test::Run(executor, inputs) == expected);
}

// In a new process, which has no workers yet, and no room for the stack of one.
TEST(ThreadsDeathTest, RunsFinishWhenNoThreadCanStart) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer needs the address space";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto runs_rightly = [] {
    const Model model = *Model::Load(kProductsSample);
    const std::vector<Array> inputs = InputsFor(model, kSharedExtent);
    const std::vector<Array> expected = RunAlone(model, kSharedExtent);
    std::vector<Executor> executors;
    executors.push_back(*model.NewExecutor({.threads = 2}));
    executors.push_back(*model.NewExecutor({.threads = 2}));
    const rlim_t room = MappedBytes() + (3 << 20);
    const rlimit tight = {room, room};
    bool right = setrlimit(RLIMIT_AS, &tight) == 0;
    for (int run = 0; run < 6; ++run) {
      const auto outputs = test::Run(executors[run % 2], inputs);
      right = right && outputs.ok() && *outputs == expected;
    }
    return right;
  };
  EXPECT_EXIT(std::exit(runs_rightly() ? 0 : 1), testing::ExitedWithCode(0),
              "");
}

TEST(ThreadsTest, OneEndlessTileCanBeCancelled) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    ops::Pool pool;
    pool.attrs.height = pool.attrs.width =
        schema::Window(1, 1, schema::Padding::kSameUpper, 0, 0);
    pool.attrs.filter_height = 1;
    pool.attrs.filter_width = 1 << 20;
    return {net.builder().Add(pool, {net.Input({1, 1, 1 << 22, 1})}).value()};
  };
  const std::vector<float> zeros(1 << 22);
  for (const Isa isa : {Isa::kReference, Isa::kPortable}) {
    Executor executor = *NewModel(recipe, {.isa = isa}).NewExecutor();
    ASSERT_THAT(executor.SetInput(0, {zeros, {1, 1, 1 << 22, 1}}), IsOk());
    std::atomic<bool> ended = false;
    std::thread canceller([&] {
      while (!ended) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        executor.Cancel();
      }
    });
    EXPECT_THAT(executor.Run(), FailsWith(StatusCode::kCancelled, "Pool"));
    ended = true;
    canceller.join();
  }
}

// Workers linger for a moment, however long a busy machine makes that. One that
// spun or polled would show in every interval.
TEST(ThreadsTest, AnIdleExecutorUsesNoCpu) {
  const Model model = *Model::Load(kProductsSample);
  Executor executor = *model.NewExecutor({.threads = 2});
  ASSERT_THAT(test::Run(executor, InputsFor(model, kSharedExtent)), IsOk());
  bool quiet = false;
  for (int interval = 0; interval < 100 && !quiet; ++interval) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    quiet = std::clock() - before < CLOCKS_PER_SEC / 2000;
  }
  EXPECT_TRUE(quiet);
}

}  // namespace
}  // namespace weebill::test
