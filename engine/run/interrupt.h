#ifndef WEEBILL_ENGINE_RUN_INTERRUPT_H_
#define WEEBILL_ENGINE_RUN_INTERRUPT_H_

#include <chrono>
#include <cstdint>

#include "absl/status/status.h"
#include "engine/run/turn_keeper.h"

namespace weebill::engine {

// Says when a run must stop early.
class Interrupt {
 public:
  Interrupt(const TurnKeeper& turns, std::chrono::nanoseconds timeout)
      : turns_(turns), timeout_(timeout) {}

  void StartRun() {
    if (timeout_.count() > 0) start_ = Clock::now();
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
    if (unclocked < kClockInterval) return absl::OkStatus();
    unclocked = 0;
    if (Clock::now() - start_ <= timeout_) return absl::OkStatus();
    return absl::DeadlineExceededError("the run timed out");
  }

 private:
  using Clock = std::chrono::steady_clock;

  const TurnKeeper& turns_;
  std::chrono::nanoseconds timeout_;
  Clock::time_point start_;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_INTERRUPT_H_
