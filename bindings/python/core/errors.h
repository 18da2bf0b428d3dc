#ifndef WEEBILL_BINDINGS_PYTHON_CORE_ERRORS_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_ERRORS_H_

#include <nanobind/nanobind.h>

#include <string_view>
#include <utility>

#include "weebill/status.h"

namespace weebill::python {

// A message may quote a model's names. This makes it safe to print.
nanobind::object Printable(std::string_view message);

// Throws the exception of `weebill._errors` that stands for the status.
[[noreturn]] void Raise(const Status& status);

inline void Check(const Status& status) {
  if (!status.ok()) Raise(status);
}

template <typename T>
T ValueOf(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

// Keeps what a callback raised, for the next `Raise` on this thread to give as
// its cause. One such as KeyboardInterrupt is raised as it is.
void KeepCause(nanobind::handle exception);

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_ERRORS_H_
