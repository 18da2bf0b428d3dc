#ifndef WEEBILL_BINDINGS_PYTHON_CORE_OBJECTS_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_OBJECTS_H_

// Plain values, to and from Python. An argument `what` names the value in the
// exception that a wrong one raises.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weebill/key.h"

namespace weebill::python {

namespace nb = nanobind;

// Takes the result of a call to Python's C API, which is null if it raised.
nb::object Own(PyObject* result);

// A class or function of the package, such as ("_info", "TensorInfo").
nb::object FromPackage(const char* module, const char* name);

// Names are any bytes. Those that are not UTF-8 become lone surrogates, as in
// Python's file names, and so survive the way there and back.
nb::object ToStr(std::string_view name);
std::string ParseText(nb::handle value, const char* what);
std::string ParsePath(nb::handle value);

std::span<const std::byte> BytesOf(const nb::bytes& bytes);

int64_t ParseInteger(nb::handle value, const char* what, int64_t least,
                     int64_t most);
template <typename Integer = int>
Integer ParseInteger(nb::handle value, const char* what) {
  constexpr Integer kMost = std::numeric_limits<Integer>::max();
  return static_cast<Integer>(ParseInteger(
      value, what, std::numeric_limits<Integer>::min(),
      std::in_range<int64_t>(kMost) ? static_cast<int64_t>(kMost) : INT64_MAX));
}
double ParseNumber(nb::handle value, const char* what);
bool ParseFlag(nb::handle value);

// The position of a string among `choices`.
int ParseChoice(nb::handle value, const char* what,
                std::span<const char* const> choices);
// `names` are in the order of the enumerators.
template <typename Enum>
Enum ParseEnum(nb::handle value, const char* what,
               std::initializer_list<const char*> names) {
  return static_cast<Enum>(ParseChoice(value, what, names));
}

// The elements of anything iterable but a string. None has none.
std::vector<nb::object> ParseList(nb::handle value, const char* what);
std::vector<nb::object> ParseList(nb::handle value, const char* what,
                                  size_t count);
// The keys and values of a mapping. None has none.
std::vector<std::pair<nb::object, nb::object>> ParseItems(nb::handle value,
                                                          const char* what);
// None becomes `kDynamic`.
std::vector<int64_t> ParseExtents(nb::handle value, const char* what);

// A name or an index. Unlike a `Key`, it owns the name.
class OwnedKey {
 public:
  explicit OwnedKey(nb::handle value);

  Key get() const { return by_name_ ? Key(name_) : Key(index_); }

 private:
  bool by_name_;
  std::string name_;
  int64_t index_ = 0;
};

template <typename Range, typename Convert>
nb::tuple ToTuple(const Range& elements, const Convert& convert) {
  nb::list list;
  for (const auto& element : elements) list.append(convert(element));
  return nb::tuple(list);
}

template <typename Range>
nb::tuple ToTuple(const Range& numbers) {
  return ToTuple(numbers, [](auto number) { return number; });
}

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_OBJECTS_H_
