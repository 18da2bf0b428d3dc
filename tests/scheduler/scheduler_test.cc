#include "scheduler/scheduler.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <atomic>
#include <limits>
#include <random>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace weebill::scheduler {
namespace {

constexpr int64_t kCostly = 1'000'000;

// Each step adds one to every cell, and checks that the step before has ended.
void ExpectOrderedSteps(Scheduler& scheduler) {
  std::mt19937 random(4);
  std::vector<int> cells(97);
  const absl::Status status = scheduler.Run(true, [&] {
    for (int step = 0; step < 2000; ++step) {
      const auto tiles = static_cast<int64_t>(random() % cells.size() + 1);
      const auto add_one = [&](int thread, int64_t begin, int64_t end) {
        bool right = thread < scheduler.threads();
        for (size_t i = cells.size() * begin / tiles;
             i < cells.size() * end / tiles; ++i) {
          right = cells[i]++ == step && right;
        }
        return right ? absl::OkStatus() : absl::InternalError("out of order");
      };
      absl::Status result =
          scheduler.RunStep(tiles, random() % 50'000, add_one);
      if (!result.ok()) return result;
    }
    return absl::OkStatus();
  });
  EXPECT_TRUE(status.ok()) << status;
  EXPECT_EQ(cells, std::vector<int>(cells.size(), 2000));
}

TEST(SchedulerTest, RunsEachTileOnceAndStepsInOrder) {
  for (const int threads : {1, 2, 3, 64}) {
    Scheduler scheduler(threads);
    ExpectOrderedSteps(scheduler);
    ExpectOrderedSteps(scheduler);
  }
}

TEST(SchedulerTest, FinishesWhenNoHelperArrives) {
  Scheduler scheduler(2);
  const tbb::global_control alone(tbb::global_control::max_allowed_parallelism,
                                  1);
  ExpectOrderedSteps(scheduler);
}

TEST(SchedulerTest, ReportsATileErrorAndCarriesOn) {
  Scheduler scheduler(2);
  const absl::Status status = scheduler.Run(true, [&] {
    return scheduler.RunStep(10, kCostly, [](int, int64_t, int64_t end) {
      return end == 10 ? absl::DataLossError("last") : absl::OkStatus();
    });
  });
  EXPECT_EQ(status, absl::DataLossError("last"));
  ExpectOrderedSteps(scheduler);
}

bool FlushesDenormals() {
  const volatile float smallest = std::numeric_limits<float>::min();
  const volatile float half = smallest / 2;
  return half == 0;
}

TEST(SchedulerTest, HelpersTakePartAndAllFlushDenormalsForTheRunAlone) {
  if (tbb::info::default_concurrency() < 2) GTEST_SKIP() << "there is one core";
  Scheduler scheduler(2);
  std::atomic<int> arrived = 0;
  std::atomic<int> flushing = 0;
  const absl::Status status = scheduler.Run(true, [&] {
    return scheduler.RunStep(2, kCostly, [&](int, int64_t, int64_t) {
      flushing += FlushesDenormals() ? 1 : 0;
      // Holding one tile leaves the other to the helper.
      for (++arrived; arrived < 2;) std::this_thread::yield();
      return absl::OkStatus();
    });
  });
  EXPECT_TRUE(status.ok());
  EXPECT_EQ(flushing, 2);
  EXPECT_FALSE(FlushesDenormals());
}

}  // namespace
}  // namespace weebill::scheduler
