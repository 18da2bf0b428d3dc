#ifndef WEEBILL_ENGINE_COMPILE_DIRECTORY_H_
#define WEEBILL_ENGINE_COMPILE_DIRECTORY_H_

#include <string_view>
#include <vector>

#include "graph/hash_map.h"
#include "graph/status.h"
#include "weebill/info.h"
#include "weebill/key.h"

namespace weebill::engine {

// Finds one of a list of things by its index or name. The things must stay
// where they are.
class Directory {
 public:
  Directory() = default;
  // `kind` is for errors, such as "input".
  Directory(const char* kind, const std::vector<TensorInfo>& tensors);
  explicit Directory(const std::vector<EntryPoint>& entry_points);

  // Allocates only to fail, which it does with the choices.
  absl::StatusOr<int> Find(Key key) const;

 private:
  void Add(std::string_view name);

  const char* kind_ = "";
  std::vector<std::string_view> names_;
  graph::HashMap<std::string_view, int> indices_;
};

absl::Status NoSuch(std::string_view kind, Key key,
                    const std::vector<std::string_view>& choices);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_DIRECTORY_H_
