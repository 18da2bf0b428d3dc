#include "runner/names.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "runner/data/files.h"
#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {

std::vector<Assignment> Readings(const std::string& argument) {
  std::vector<Assignment> readings;
  for (size_t i = argument.size(); i-- > 0;) {
    if (argument[i] != '=') continue;
    readings.push_back({argument.substr(0, i), argument.substr(i + 1)});
  }
  return readings;
}

std::optional<size_t> FindTensor(const std::vector<TensorInfo>& tensors,
                                 std::string_view name) {
  for (const auto member : {&TensorInfo::name, &TensorInfo::tensor_name}) {
    const auto found = std::ranges::find(tensors, name, member);
    if (found != tensors.end()) return found - tensors.begin();
  }
  return std::nullopt;
}

std::string NamesOf(const std::vector<TensorInfo>& tensors) {
  if (tensors.empty()) return "none";
  return Join(tensors,
              [](const TensorInfo& tensor) { return Quoted(tensor.name); });
}

Assignment NameAndFile(const char* flag, const std::string& argument) {
  const std::vector<Assignment> readings = Readings(argument);
  if (readings.empty()) WrongForm(flag, argument, "NAME=FILE");
  for (const Assignment& reading : readings) {
    if (FileExists(reading.value)) return reading;
  }
  return readings[0];
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::optional<double> ParseNumber(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(number))
    return std::nullopt;
  return number;
}

std::optional<int64_t> ParseCount(std::string_view text) {
  int64_t count = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), text.data() + text.size(), count).ptr !=
          end ||
      count < 0) {
    return std::nullopt;
  }
  return count;
}

std::optional<std::vector<int64_t>> ParseSizes(std::string_view text) {
  std::vector<int64_t> extents;
  if (text.empty()) return extents;
  for (const std::string& part : Split(text, 'x')) {
    const std::optional<int64_t> extent =
        part == "?" ? kDynamic : ParseCount(part);
    if (!extent) return std::nullopt;
    extents.push_back(*extent);
  }
  return extents;
}

void WrongForm(const std::string& flag, const std::string& argument,
               const std::string& form) {
  throw UsageError(Cat(flag, " ", Quoted(argument), ": expected ", form));
}

double NumberIn(const std::string& flag, const std::string& argument,
                double least, double most) {
  const std::optional<double> number = ParseNumber(argument);
  if (number && *number >= least && *number <= most) return *number;
  WrongForm(flag, argument, Cat("a number from ", least, " to ", most));
}

int IntegerIn(const std::string& flag, const std::string& argument, int least,
              int most) {
  const double number = ParseNumber(argument).value_or(NAN);
  if (number >= least && number <= most && number == std::floor(number)) {
    return static_cast<int>(number);
  }
  WrongForm(flag, argument, Cat("a whole number from ", least, " to ", most));
}

}  // namespace weebill::runner
