#include "engine/compile/directory.h"

#include <string>

namespace weebill::engine {

Directory::Directory(const char* kind, const std::vector<TensorInfo>& tensors)
    : kind_(kind) {
  for (const TensorInfo& tensor : tensors) Add(tensor.name);
  // A signature name wins over another tensor's own name.
  for (int i = 0; i < tensors.size(); ++i) {
    indices_.try_emplace(tensors[i].tensor_name, i);
  }
}

Directory::Directory(const std::vector<EntryPoint>& entry_points)
    : kind_("entry point") {
  for (const EntryPoint& entry : entry_points) Add(entry.name);
}

void Directory::Add(std::string_view name) {
  indices_.try_emplace(name, names_.size());
  names_.push_back(name);
}

absl::StatusOr<int> Directory::Find(Key key) const {
  if (key.by_name()) {
    const auto found = indices_.find(key.name());
    if (found != indices_.end()) return found->second;
  } else if (key.index() >= 0 && key.index() < names_.size()) {
    return static_cast<int>(key.index());
  }
  return NoSuch(kind_, key, names_);
}

absl::Status NoSuch(std::string_view kind, Key key,
                    const std::vector<std::string_view>& choices) {
  std::string names;
  for (const std::string_view choice : choices) {
    names.append(names.empty() ? "'" : ", '").append(choice).append("'");
  }
  const std::string wanted = key.by_name() ? "'" + std::string(key.name()) + "'"
                                           : std::to_string(key.index());
  return graph::MakeError(absl::StatusCode::kNotFound,
                          {"there is no ", kind, " ", wanted,
                           "; the model has ", names.empty() ? "none" : names});
}

}  // namespace weebill::engine
