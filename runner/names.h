#ifndef WEEBILL_RUNNER_NAMES_H_
#define WEEBILL_RUNNER_NAMES_H_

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

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_NAMES_H_
