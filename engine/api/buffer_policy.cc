#include "weebill/buffer_policy.h"

#include <cstdlib>
#include <locale>
#include <mutex>
#include <sstream>

#include "engine/api/boundary.h"

namespace weebill {
namespace {

// By the C++ runtime, since Abseil's tables for this take 15 KB.
template <typename Number>
bool Parse(const char* text, Number& value) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  char more = 0;
  return stream >> value && !(stream >> more);
}

template <typename Number>
absl::Status ApplyVariable(const char* name, memory::BufferPolicy& policy,
                           absl::Status (memory::BufferPolicy::*set)(Number)) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return absl::OkStatus();
  Number value = 0;
  if (!Parse(text, value)) {
    return graph::Invalid(
        name, " is '", text, "', but must be a ",
        std::is_integral_v<Number> ? "whole number" : "number");
  }
  const absl::Status status = (policy.*set)(value);
  return status.ok() ? status : graph::WithContext(status, name);
}

absl::StatusOr<BufferPolicy> FromEnvironment() {
  using Policy = memory::BufferPolicy;
  Policy policy;
  WEEBILL_RETURN_IF_ERROR(ApplyVariable("WEEBILL_GROWTH_FACTOR", policy,
                                        &Policy::set_growth_factor));
  WEEBILL_RETURN_IF_ERROR(ApplyVariable("WEEBILL_SHRINK_THRESHOLD", policy,
                                        &Policy::set_shrink_threshold));
  WEEBILL_RETURN_IF_ERROR(
      ApplyVariable("WEEBILL_SHRINK_AFTER", policy, &Policy::set_shrink_after));
  return engine::ToPublic(policy);
}

// Both are constant-initialised, so other static initialisers may use them.
constinit std::mutex default_mutex;
constinit std::optional<BufferPolicy> default_policy;

// Has the internal policy judge a value, so that the ranges stand in one place.
template <typename Number>
Status Set(absl::Status (memory::BufferPolicy::*check)(Number), Number value,
           Number& field) {
  return engine::Guard([&] {
    memory::BufferPolicy judge;
    WEEBILL_RETURN_IF_ERROR((judge.*check)(value));
    field = value;
    return absl::OkStatus();
  });
}

}  // namespace

BufferPolicy::BufferPolicy()
    : growth_factor_(memory::BufferPolicy().growth_factor()),
      shrink_threshold_(memory::BufferPolicy().shrink_threshold()),
      shrink_after_(memory::BufferPolicy().shrink_after()) {}

Result<BufferPolicy> BufferPolicy::Default() {
  return engine::Guard([]() -> absl::StatusOr<BufferPolicy> {
    const std::lock_guard lock(default_mutex);
    if (!default_policy) {
      WEEBILL_ASSIGN_OR_RETURN(default_policy, FromEnvironment());
    }
    return *default_policy;
  });
}

void BufferPolicy::SetDefault(const BufferPolicy& policy) {
  const std::lock_guard lock(default_mutex);
  default_policy = policy;
}

Status BufferPolicy::set_growth_factor(double factor) {
  return Set(&memory::BufferPolicy::set_growth_factor, factor, growth_factor_);
}

Status BufferPolicy::set_shrink_threshold(double threshold) {
  return Set(&memory::BufferPolicy::set_shrink_threshold, threshold,
             shrink_threshold_);
}

Status BufferPolicy::set_shrink_after(int runs) {
  return Set(&memory::BufferPolicy::set_shrink_after, runs, shrink_after_);
}

namespace engine {

// Either kind holds only values in range, so no setter here can fail.

BufferPolicy ToPublic(const memory::BufferPolicy& policy) {
  BufferPolicy result;
  result.set_growth_factor(policy.growth_factor());
  result.set_shrink_threshold(policy.shrink_threshold());
  result.set_shrink_after(policy.shrink_after());
  return result;
}

memory::BufferPolicy FromPublic(const BufferPolicy& policy) {
  memory::BufferPolicy result;
  result.set_growth_factor(policy.growth_factor()).IgnoreError();
  result.set_shrink_threshold(policy.shrink_threshold()).IgnoreError();
  result.set_shrink_after(policy.shrink_after()).IgnoreError();
  return result;
}

}  // namespace engine
}  // namespace weebill
