#ifndef WEEBILL_ENGINE_RUN_TURN_KEEPER_H_
#define WEEBILL_ENGINE_RUN_TURN_KEEPER_H_

#include <atomic>
#include <thread>

namespace weebill::engine {

// Lets one call at a time into an executor, without a lock, and lets another
// thread cancel that call, or have the executor trimmed as soon as it ends.
class TurnKeeper {
 public:
  // False if another call has the turn. A trim is brief, so it is waited for.
  bool Enter() {
    for (;;) {
      State expected = State::kIdle;
      if (state_.compare_exchange_strong(expected, State::kInCall)) return true;
      if (expected != State::kTrimming) return false;
      std::this_thread::yield();
    }
  }

  // Marks the call in progress, if there is one, until it leaves.
  void Cancel() {
    State expected = State::kInCall;
    state_.compare_exchange_strong(expected, State::kCancelled);
  }
  bool cancelled() const {
    return state_.load(std::memory_order_relaxed) == State::kCancelled;
  }

  template <typename Trim>
  void Leave(const Trim& trim) {
    state_ = State::kIdle;
    TrimIfIdle(trim);
  }

  template <typename Trim>
  void RequestTrim(const Trim& trim) {
    trim_wanted_ = true;
    TrimIfIdle(trim);
  }

 private:
  enum class State { kIdle, kInCall, kCancelled, kTrimming };

  // Both sides write and then read, so one of them sees the other's write.
  template <typename Trim>
  void TrimIfIdle(const Trim& trim) {
    State expected = State::kIdle;
    while (trim_wanted_ &&
           state_.compare_exchange_strong(expected, State::kTrimming)) {
      trim_wanted_ = false;
      trim();
      state_ = State::kIdle;
    }
  }

  std::atomic<State> state_ = State::kIdle;
  std::atomic<bool> trim_wanted_ = false;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_TURN_KEEPER_H_
