#ifndef WEEBILL_RUNNER_NAMES_H_
#define WEEBILL_RUNNER_NAMES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weebill/info.h"

namespace weebill::runner {

// A reading of "NAME=VALUE".
struct Assignment {
  std::string name;
  std::string value;
};

// One reading for each "=", which both sides may hold too. Longest name first.
std::vector<Assignment> Readings(const std::string& argument);

// By signature name, else by tensor name.
std::optional<size_t> FindTensor(const std::vector<TensorInfo>& tensors,
                                 std::string_view name);

// The names, quoted, for a message.
std::string NamesOf(const std::vector<TensorInfo>& tensors);

// The reading whose value is a file that exists, or else the first.
Assignment NameAndFile(const char* flag, const std::string& argument);

// There is always a part, and parts may be empty.
std::vector<std::string> Split(std::string_view text, char separator);

// These are empty unless the whole text is such a value.
std::optional<double> ParseNumber(const std::string& text);  // A finite one.
std::optional<int64_t> ParseCount(std::string_view text);
// Such as "1x?x3", where "?" is `kDynamic`.
std::optional<std::vector<int64_t>> ParseSizes(std::string_view text);

// Throws a `UsageError` that says what `form` the flag's argument should have.
[[noreturn]] void WrongForm(const std::string& flag,
                            const std::string& argument,
                            const std::string& form);
// These throw that, unless the argument lies within the bounds.
double NumberIn(const std::string& flag, const std::string& argument,
                double least, double most);
int IntegerIn(const std::string& flag, const std::string& argument, int least,
              int most);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_NAMES_H_
