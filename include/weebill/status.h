#ifndef WEEBILL_STATUS_H_
#define WEEBILL_STATUS_H_

#include <optional>
#include <string>
#include <utility>

namespace weebill {

enum class StatusCode {
  kOk,
  kInvalidArgument,    // A damaged model, or an input or option that is wrong.
  kNotFound,           // No such file, input, output or entry point.
  kUnsupported,        // The model needs something that Weebill lacks.
  kResourceExhausted,  // Past a limit, or out of memory.
  kCancelled,
  kTimedOut,
  kBusy,  // Another thread is using the executor.
  kInternal,
};

// Success, or what went wrong. The message may quote names from a model, which
// are untrusted bytes.
class Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message)
      : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::kOk; }
  StatusCode code() const { return code_; }
  const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

// A value, or the error that stands in its place. Check `ok()` before use.
template <typename T>
class Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status error) : status_(std::move(error)) {}

  bool ok() const { return value_.has_value(); }
  explicit operator bool() const { return ok(); }
  const Status& status() const { return status_; }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace weebill

#endif  // WEEBILL_STATUS_H_
