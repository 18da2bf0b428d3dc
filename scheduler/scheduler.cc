#include "scheduler/scheduler.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "scheduler/big_cores.h"
#include "scheduler/float_mode.h"

namespace weebill::scheduler {
namespace {

// Two lines, because x86 prefetches them in pairs and Apple's are this long.
constexpr size_t kCacheLine = 128;

// Spins for some microseconds, and then lets other threads have the core.
class Backoff {
 public:
  void Wait() {
    constexpr int kSpins = 1000;
    if (spins_ >= kSpins) {
      std::this_thread::yield();
      return;
    }
    ++spins_;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }

 private:
  int spins_ = 0;
};

struct Claim {
  uint32_t begin;
  uint32_t end;
};

// The chunks of a step that are left in one thread's share. The owner takes
// them from the front and others from the back, so each stays on its own rows.
//
// A claim that succeeds is always on the present step, even if the thread read
// the same range during an earlier one, because the step is read afterwards.
class alignas(kCacheLine) Share {
 public:
  void Offer(Claim all) { range_.store(all, std::memory_order_release); }

  bool empty() const {
    const Claim left = range_.load(std::memory_order_relaxed);
    return left.begin == left.end;
  }

  // Takes half of what is left, so that claims are few but end finely.
  std::optional<Claim> Take(bool from_front) {
    Claim left = range_.load(std::memory_order_relaxed);
    while (left.begin != left.end) {
      const uint32_t count = (left.end - left.begin + 1) / 2;
      const uint32_t cut = from_front ? left.begin + count : left.end - count;
      const Claim front = {left.begin, cut};
      const Claim back = {cut, left.end};
      if (range_.compare_exchange_weak(left, from_front ? back : front,
                                       std::memory_order_acquire,
                                       std::memory_order_relaxed)) {
        return from_front ? front : back;
      }
    }
    return std::nullopt;
  }

 private:
  alignas(sizeof(Claim)) std::atomic<Claim> range_ = Claim{0, 0};
};

}  // namespace

class Scheduler::Team {
 public:
  // Asking oneTBB for more threads than cores only makes it print a warning.
  explicit Team(int threads)
      : shares_(std::min(threads, tbb::info::default_concurrency())),
        arena_(static_cast<int>(shares_.size())) {
    // The first call reads files and allocates, which no run should.
    CorePreference::ForRun(threads);
  }

  absl::Status Run(absl::FunctionRef<absl::Status()> body) {
    preference_ = CorePreference::ForRun(static_cast<int>(shares_.size()));
    return arena_.execute([&] {
      finished_.store(false, std::memory_order_relaxed);
      // A helper that never started runs here, and returns at once.
      const absl::Cleanup dismiss = [this] {
        finished_.store(true, std::memory_order_relaxed);
        helpers_.wait();
      };
      for (int thread = 1; thread < shares_.size(); ++thread) {
        try {
          helpers_.run([this, thread] { Help(thread); });
        } catch (const std::runtime_error&) {
          break;  // The system has no room for a thread, and none is needed.
        }
      }
      const ScopedFloatMode mode;
      return body();
    });
  }

  absl::Status ShareStep(int64_t tiles, int64_t cost, TileFunction function) {
    // A chunk is the least that is claimed. It must be worth the claim.
    constexpr int64_t kLeastChunkCost = 1000;
    constexpr int64_t kMostChunksPerThread = 16;
    const auto threads = static_cast<int64_t>(shares_.size());
    const int64_t sharers = std::min({threads, tiles, cost / kLeastChunkCost});
    const int64_t chunks_each = std::clamp<int64_t>(
        cost / kLeastChunkCost / sharers, 1, kMostChunksPerThread);
    const int64_t chunks = std::min(tiles, chunks_each * sharers);

    step_ = {&function, tiles, chunks};
    unfinished_.store(chunks, std::memory_order_relaxed);
    for (int64_t thread = sharers - 1; thread >= 0; --thread) {
      shares_[thread].Offer(
          {static_cast<uint32_t>(chunks * thread / sharers),
           static_cast<uint32_t>(chunks * (thread + 1) / sharers)});
    }
    Work(0);
    Backoff backoff;
    while (unfinished_.load(std::memory_order_acquire) != 0) backoff.Wait();
    if (!failed_.load(std::memory_order_relaxed)) return absl::OkStatus();
    failed_.store(false, std::memory_order_relaxed);
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
    return std::exchange(error_, absl::OkStatus());
  }

 private:
  struct alignas(kCacheLine) Step {
    const TileFunction* function = nullptr;
    int64_t tiles = 0;
    int64_t chunks = 0;
  };

  void Help(int thread) {
    // This may then be the caller's thread, which must stay where it is.
    if (finished_.load(std::memory_order_relaxed)) return;
    const ScopedCorePreference big_cores(preference_);
    const ScopedFloatMode mode;
    Backoff backoff;
    while (!finished_.load(std::memory_order_relaxed)) {
      if (shares_[thread].empty()) {
        backoff.Wait();
      } else {
        Work(thread);
        backoff = Backoff();
      }
    }
  }

  // Runs this thread's share, and then what is left of the others'.
  void Work(int thread) {
    int64_t done = 0;
    for (size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(thread + i) % shares_.size()];
      while (const std::optional<Claim> claim = share.Take(i == 0)) {
        RunClaim(thread, *claim);
        done += claim->end - claim->begin;
      }
    }
    if (done > 0) unfinished_.fetch_sub(done, std::memory_order_release);
  }

  void RunClaim(int thread, Claim claim) {
    absl::Status status;
    std::exception_ptr exception;
    try {
      status =
          (*step_.function)(thread, step_.tiles * claim.begin / step_.chunks,
                            step_.tiles * claim.end / step_.chunks);
    } catch (...) {
      // The step must still end, or the other threads would wait for ever.
      exception = std::current_exception();
    }
    if ((exception || !status.ok()) &&
        !failed_.exchange(true, std::memory_order_relaxed)) {
      error_ = std::move(status);
      exception_ = std::move(exception);
    }
  }

  Step step_;
  alignas(kCacheLine) std::atomic<int64_t> unfinished_ = 0;
  alignas(kCacheLine) std::atomic<bool> finished_ = false;
  std::atomic<bool> failed_ = false;
  absl::Status error_;
  std::exception_ptr exception_;
  CorePreference preference_;
  std::vector<Share> shares_;
  tbb::task_arena arena_;
  // Isolated, so that an app cancelling its own tasks does not reach ours.
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group helpers_{context_};
};

Scheduler::Scheduler(int threads) : threads_(threads) {
  if (threads > 1) team_ = std::make_unique<Team>(threads);
}

Scheduler::~Scheduler() = default;

absl::Status Scheduler::Run(bool wake_helpers,
                            absl::FunctionRef<absl::Status()> body) {
  helped_ = wake_helpers && team_ != nullptr;
  if (helped_) return team_->Run(body);
  const ScopedFloatMode mode;
  return body();
}

absl::Status Scheduler::ShareStep(int64_t tiles, int64_t cost,
                                  TileFunction function) {
  return team_->ShareStep(tiles, cost, function);
}

}  // namespace weebill::scheduler
