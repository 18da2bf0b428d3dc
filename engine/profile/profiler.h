#ifndef WEEBILL_ENGINE_PROFILE_PROFILER_H_
#define WEEBILL_ENGINE_PROFILE_PROFILER_H_

#include <chrono>
#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/compile/program.h"
#include "ops/kernel.h"
#include "weebill/profile.h"

namespace weebill::engine {

// Times the runs of one entry point, and their nodes. Timing allocates nothing.
class Profiler {
 public:
  using Work = absl::FunctionRef<absl::Status()>;

  Profiler(const Program& program, int threads, size_t max_events);

  absl::Status TimeRun(Work run);
  // `index` is the node's in `Model::Nodes`. `bound` must last until `Finish`.
  absl::Status TimeNode(int index, const graph::Node& node,
                        const ops::BoundNode& bound, Work run);

  Profile Finish() &&;

 private:
  using Clock = std::chrono::steady_clock;

  struct Source {
    const graph::Node* node = nullptr;
    const ops::BoundNode* bound = nullptr;
  };

  struct Timed {
    absl::Status status;
    Clock::duration whole;
    Clock::duration own;  // Without what was timed inside.
  };

  Timed Time(int index, Work work);

  Profile profile_;
  std::vector<Source> sources_;  // By node. Set by its first call.
  size_t max_events_;
  Clock::time_point origin_;
  // Of the work that has ended inside the innermost that is being timed.
  Clock::duration inside_{0};
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_PROFILE_PROFILER_H_
