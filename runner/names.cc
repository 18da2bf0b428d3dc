#include "runner/names.h"

#include <algorithm>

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

}  // namespace weebill::runner
