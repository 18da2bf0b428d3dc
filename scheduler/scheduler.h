#ifndef WEEBILL_SCHEDULER_SCHEDULER_H_
#define WEEBILL_SCHEDULER_SCHEDULER_H_

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace weebill::scheduler {

// Runs tiles `begin` up to `end`. Calls that run at once differ in `thread`,
// which is below the scheduler's thread count. An exception reaches the caller
// of `RunStep` once the step has ended.
using TileFunction =
    absl::FunctionRef<absl::Status(int thread, int64_t begin, int64_t end)>;

// Runs steps of tiles on oneTBB. Steps last microseconds, too little to pay for
// a `parallel_for` each, so helpers join once for a whole run and watch for
// steps. The caller never waits for one to arrive, and can finish alone.
class Scheduler {
 public:
  // Steps cheaper than this, in nanoseconds, stay on the calling thread.
  static constexpr int64_t kLeastSharedCost = 3000;

  // With one thread, oneTBB is never touched.
  explicit Scheduler(int threads);
  ~Scheduler();

  int threads() const { return threads_; }

  // Calls `body` on this thread, with denormals flushed. Helpers are woken only
  // if `wake_helpers`.
  absl::Status Run(bool wake_helpers, absl::FunctionRef<absl::Status()> body);

  // Whether `RunStep` would offer such a step to helpers, once they are awake.
  static bool WorthSharing(int64_t tiles, int64_t cost) {
    return tiles > 1 && cost >= kLeastSharedCost;
  }

  // For `body`: runs all tiles of one step, and returns when they have ended,
  // with an error of theirs if there was any. `cost` is in nanoseconds.
  absl::Status RunStep(int64_t tiles, int64_t cost, TileFunction function) {
    if (!helped_ || !WorthSharing(tiles, cost)) return function(0, 0, tiles);
    return ShareStep(tiles, cost, function);
  }

 private:
  class Team;

  absl::Status ShareStep(int64_t tiles, int64_t cost, TileFunction function);

  int threads_;
  bool helped_ = false;
  std::unique_ptr<Team> team_;
};

}  // namespace weebill::scheduler

#endif  // WEEBILL_SCHEDULER_SCHEDULER_H_
