#include "engine/c/errors.h"

#include <new>
#include <string>

#include "engine/api/boundary.h"

namespace weebill::engine::c {
namespace {

static_assert(WEEBILL_INTERNAL == static_cast<int>(StatusCode::kInternal));

struct LastError {
  std::string text;
  // Set by `weebill_fail`, and not yet passed on as a callback's.
  bool is_from_app = false;
};

LastError& ThisThreadsError() {
  thread_local LastError error;
  return error;
}

void SetError(const char* text, bool is_from_app) noexcept {
  LastError& error = ThisThreadsError();
  error.is_from_app = is_from_app;
  try {
    error.text = text;
  } catch (const std::bad_alloc&) {
    error.text = "out of memory";  // Short enough to need no allocation.
  }
}

weebill_status Report(const Status& status) noexcept {
  SetError(status.message().c_str(), false);
  return static_cast<weebill_status>(status.code());
}

}  // namespace

weebill_status Call(absl::FunctionRef<void()> body) noexcept {
  try {
    body();
    return WEEBILL_OK;
  } catch (const Status& status) {
    return Report(status);
  } catch (...) {
    return Report(CaughtException());
  }
}

// NOLINTBEGIN(bugprone-std-exception-baseclass,bugprone-exception-copy-constructor-throws)
void Refuse(std::initializer_list<graph::MessagePart> parts) {
  throw ToPublic(graph::MakeError(absl::StatusCode::kInvalidArgument, parts));
}

void Check(const Status& status) {
  if (!status.ok()) throw Status(status);
}
// NOLINTEND(bugprone-std-exception-baseclass,bugprone-exception-copy-constructor-throws)

void CheckNotNull(const void* pointer, const char* name) {
  if (pointer == nullptr) Refuse({"`", name, "` is null"});
}

Status FromCallback(weebill_status status) {
  if (status == WEEBILL_OK) return {};
  LastError& error = ThisThreadsError();
  const bool is_known = status > WEEBILL_OK && status <= WEEBILL_INTERNAL;
  return {is_known ? static_cast<StatusCode>(status) : StatusCode::kInternal,
          std::exchange(error.is_from_app, false)
              ? error.text
              : absl::StrCat("it returned the status ", status)};
}

extern "C" {

WEEBILL_API const char* weebill_last_error() {
  return ThisThreadsError().text.c_str();
}

WEEBILL_API weebill_status weebill_fail(weebill_status status,
                                        const char* message) {
  SetError(message == nullptr ? "" : message, status != WEEBILL_OK);
  return status;
}

}  // extern "C"
}  // namespace weebill::engine::c
