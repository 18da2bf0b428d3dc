#ifndef WEEBILL_ENGINE_C_ERRORS_H_
#define WEEBILL_ENGINE_C_ERRORS_H_

// Nearly every line of the C API checks an argument. To keep that small, a
// check throws its `Status`, and `Call` catches it. No other folder throws.

#include <initializer_list>
#include <utility>

#include "absl/functional/function_ref.h"
#include "graph/status.h"
#include "weebill/status.h"
#include "weebill/weebill.h"

namespace weebill::engine::c {

// Runs the body of a C function. A failure becomes this thread's last error.
weebill_status Call(absl::FunctionRef<void()> body) noexcept;

// Throws `kInvalidArgument`.
[[noreturn]] void Refuse(std::initializer_list<graph::MessagePart> parts);

// These throw unless all is well.
void Check(const Status& status);
void CheckNotNull(const void* pointer, const char* name);

template <typename T>
T* Required(T* pointer, const char* name) {
  CheckNotNull(static_cast<const void*>(pointer), name);
  return pointer;
}

template <typename T>
T Take(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

// What a callback has just returned on this thread, with the text that it gave
// to `weebill_fail`.
Status FromCallback(weebill_status status);

}  // namespace weebill::engine::c

#endif  // WEEBILL_ENGINE_C_ERRORS_H_
