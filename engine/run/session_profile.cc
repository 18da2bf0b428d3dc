// Starting, taking and stopping a session's profile.

#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/run/session.h"

namespace weebill::engine {

absl::Status Session::StartProfiling(size_t max_events) {
  const size_t limit = model_->limits.max_memory_bytes / sizeof(ProfileEvent);
  if (max_events > limit) {
    return graph::TooLarge("a profile cannot keep ", max_events,
                           " events; the memory limit has room for ", limit);
  }
  entry().profiler = std::make_unique<Profiler>(
      model_->programs[selected_], workspace_.scheduler.threads(), max_events);
  return absl::OkStatus();
}

absl::Status Session::ProfileRun() {
  workspace_.profiler = entry().profiler.get();
  const absl::Cleanup stop = [this] { workspace_.profiler = nullptr; };
  return workspace_.profiler->TimeRun([this] { return RunEntry(); });
}

absl::StatusOr<Profile> Session::StopProfiling() {
  const std::unique_ptr<Profiler> profiler = std::move(entry().profiler);
  if (!profiler) {
    return graph::Invalid("this entry point is not being profiled");
  }
  return std::move(*profiler).Finish();
}

}  // namespace weebill::engine
