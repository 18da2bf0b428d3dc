#ifndef WEEBILL_RUNNER_ERROR_H_
#define WEEBILL_RUNNER_ERROR_H_

#include <stdexcept>
#include <string>
#include <utility>

#include "weebill/status.h"

namespace weebill::runner {

// A bad model, a bad input or a failed check: exit status 1.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong call: exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws a `Failure` unless the call succeeded. `subject` starts its message.
inline void Check(const Status& status, const std::string& subject = "") {
  if (status.ok()) return;
  throw Failure(subject + (subject.empty() ? "" : ": ") + status.message());
}

template <typename T>
T ValueOf(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_ERROR_H_
