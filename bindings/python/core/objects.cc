#include "bindings/python/core/objects.h"

#include "bindings/python/core/errors.h"
#include "weebill/info.h"

namespace weebill::python {
namespace {

[[noreturn]] void WrongType(nb::handle value, const char* what,
                            const char* wanted) {
  PyErr_Clear();
  nb::raise_type_error("%s must be %s, not %s", what, wanted,
                       Py_TYPE(value.ptr())->tp_name);
}

[[noreturn]] void WrongValue(nb::handle value, const char* what,
                             const std::string& wanted) {
  Raise({StatusCode::kInvalidArgument, std::string(what) + " must be " +
                                           wanted + ", not " +
                                           nb::repr(value).c_str()});
}

std::string CopyOfBytes(const nb::object& value) {
  const auto bytes = nb::borrow<nb::bytes>(value);
  return {bytes.c_str(), bytes.size()};
}

}  // namespace

nb::object Own(PyObject* result) {
  if (result == nullptr) nb::raise_python_error();
  return nb::steal(result);
}

nb::object FromPackage(const char* module, const char* name) {
  const std::string path = std::string("weebill.") + module;
  return nb::module_::import_(path.c_str()).attr(name);
}

nb::object ToStr(std::string_view name) {
  return Own(PyUnicode_DecodeUTF8(name.data(), name.size(), "surrogateescape"));
}

std::string ParseText(nb::handle value, const char* what) {
  if (!PyUnicode_Check(value.ptr())) WrongType(value, what, "a string");
  return CopyOfBytes(
      Own(PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogateescape")));
}

std::string ParsePath(nb::handle value) {
  PyObject* encoded = nullptr;
  PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&encoded));
  return CopyOfBytes(Own(encoded));
}

std::span<const std::byte> BytesOf(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

int64_t ParseInteger(nb::handle value, const char* what, int64_t least,
                     int64_t most) {
  if (!PyIndex_Check(value.ptr())) WrongType(value, what, "an integer");
  const nb::object integer = Own(PyNumber_Index(value.ptr()));
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow != 0 || number < least || number > most) {
    WrongValue(value, what,
               "from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return number;
}

double ParseNumber(nb::handle value, const char* what) {
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred()) WrongType(value, what, "a number");
  return number;
}

bool ParseFlag(nb::handle value) { return static_cast<bool>(nb::bool_(value)); }

int ParseChoice(nb::handle value, const char* what,
                std::span<const char* const> choices) {
  const std::string name = ParseText(value, what);
  std::string listed;
  for (int i = 0; i < choices.size(); ++i) {
    if (name == choices[i]) return i;
    listed += std::string(i == 0 ? "'" : ", '") + choices[i] + "'";
  }
  WrongValue(value, what, "one of " + listed);
}

std::vector<nb::object> ParseList(nb::handle value, const char* what) {
  std::vector<nb::object> elements;
  if (value.is_none()) return elements;
  if (PyUnicode_Check(value.ptr()) || !nb::isinstance<nb::iterable>(value)) {
    WrongType(value, what, "a sequence");
  }
  for (const nb::handle element : value) {
    elements.push_back(nb::borrow(element));
  }
  return elements;
}

std::vector<nb::object> ParseList(nb::handle value, const char* what,
                                  size_t count) {
  std::vector<nb::object> elements = ParseList(value, what);
  if (elements.size() != count) {
    Raise({StatusCode::kInvalidArgument, std::string(what) +
                                             " must have the length " +
                                             std::to_string(count) + ", not " +
                                             std::to_string(elements.size())});
  }
  return elements;
}

std::vector<std::pair<nb::object, nb::object>> ParseItems(nb::handle value,
                                                          const char* what) {
  std::vector<std::pair<nb::object, nb::object>> items;
  if (value.is_none()) return items;
  const bool is_dict = PyDict_CheckExact(value.ptr());
  if (!is_dict && !nb::hasattr(value, "keys")) {
    WrongType(value, what, "a mapping");
  }
  for (const auto [key, item] :
       is_dict ? nb::borrow<nb::dict>(value)
               : nb::borrow<nb::dict>(nb::builtins()["dict"](value))) {
    items.emplace_back(nb::borrow(key), nb::borrow(item));
  }
  return items;
}

std::vector<int64_t> ParseExtents(nb::handle value, const char* what) {
  if (value.is_none()) WrongType(value, what, "a sequence");
  std::vector<int64_t> extents;
  for (const nb::object& extent : ParseList(value, what)) {
    extents.push_back(extent.is_none()
                          ? kDynamic
                          : ParseInteger<int64_t>(extent, "an extent"));
  }
  return extents;
}

OwnedKey::OwnedKey(nb::handle value) : by_name_(PyUnicode_Check(value.ptr())) {
  if (by_name_) {
    name_ = ParseText(value, "a name");
  } else {
    index_ = ParseInteger<int64_t>(value, "a key that is not a name");
  }
}

}  // namespace weebill::python
