#ifndef WEEBILL_ENGINE_RUN_INTERRUPT_H_
#define WEEBILL_ENGINE_RUN_INTERRUPT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "engine/run/turn_keeper.h"
#include "ops/reference/watch.h"

namespace weebill::engine {

// Says when a run must stop early.
class Interrupt final : public ops::Stopper {
 public:
  Interrupt(const TurnKeeper& turns, std::chrono::nanoseconds timeout)
      : turns_(turns), timeout_(timeout) {}

  void StartRun() {
    if (timeout_.count() > 0) start_ = Clock::now();
    expired_.store(false, std::memory_order_relaxed);
  }

  // For kernels. After a yes, `Check` fails.
  bool MustStop(int64_t /*work*/) const override {
    if (timeout_.count() > 0 && Clock::now() - start_ > timeout_) {
      expired_.store(true, std::memory_order_relaxed);
    }
    return turns_.cancelled() || expired_.load(std::memory_order_relaxed);
  }

  // For each thread to call between pieces of work, which cost about `cost`
  // nanoseconds. `unclocked` is the thread's own sum since it read the clock.
  absl::Status Check(int64_t cost, int64_t& unclocked) const {
    if (turns_.cancelled()) {
      return absl::CancelledError("the run was cancelled");
    }
    if (timeout_.count() <= 0) return absl::OkStatus();
    constexpr int64_t kLeastCost = 500;
    constexpr int64_t kClockInterval = 20'000;
    unclocked += kLeastCost + cost;
    if (unclocked >= kClockInterval) MustStop(std::exchange(unclocked, 0));
    if (!expired_.load(std::memory_order_relaxed)) return absl::OkStatus();
    return absl::DeadlineExceededError("the run timed out");
  }

 private:
  using Clock = std::chrono::steady_clock;

  const TurnKeeper& turns_;
  std::chrono::nanoseconds timeout_;
  Clock::time_point start_;
  mutable std::atomic<bool> expired_ = false;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_INTERRUPT_H_
