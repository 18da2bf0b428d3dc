#include "bindings/python/core/errors.h"

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "bindings/python/core/objects.h"

namespace weebill::python {
namespace {

// A plain pointer, since a thread ends without the GIL.
thread_local PyObject* kept_cause = nullptr;

const char* ExceptionName(const Status& status) {
  switch (status.code()) {
    case StatusCode::kInvalidArgument:
      return "InvalidArgumentError";
    case StatusCode::kNotFound:
      return status.message().ends_with(std::generic_category().message(ENOENT))
                 ? "MissingFileError"
                 : "NotFoundError";
    case StatusCode::kUnsupported:
      return "UnsupportedError";
    case StatusCode::kResourceExhausted:
      return "ResourceExhaustedError";
    case StatusCode::kCancelled:
      return "CancelledError";
    case StatusCode::kTimedOut:
      return "TimedOutError";
    case StatusCode::kBusy:
      return "BusyError";
    default:
      return "InternalError";
  }
}

}  // namespace

nb::object Printable(std::string_view message) {
  std::string text;
  for (const unsigned char byte : message) {
    if ((byte >= ' ' && byte != 0x7f) || byte == '\n') {
      text += static_cast<char>(byte);
    } else {
      char escape[5];
      std::snprintf(escape, sizeof(escape), "\\x%02x", byte);
      text += escape;
    }
  }
  return Own(
      PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

void Raise(const Status& status) {
  nb::object exception = nb::steal(std::exchange(kept_cause, nullptr));
  if (!exception.is_valid() || nb::isinstance(exception, PyExc_Exception)) {
    const nb::object cause =
        std::exchange(exception, FromPackage("_errors", ExceptionName(status))(
                                     Printable(status.message())));
    if (cause.is_valid()) exception.attr("__cause__") = cause;
  }
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  nb::raise_python_error();
}

void KeepCause(nb::handle exception) {
  Py_XDECREF(std::exchange(kept_cause, exception.inc_ref().ptr()));
}

}  // namespace weebill::python
