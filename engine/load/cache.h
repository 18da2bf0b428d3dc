#ifndef WEEBILL_ENGINE_LOAD_CACHE_H_
#define WEEBILL_ENGINE_LOAD_CACHE_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "engine/load/source.h"

namespace weebill::engine {

// Where `cache_dir` keeps one source with one set of options: a .wbm file, and
// after it a seal that tells whether it may be used.
class CacheEntry {
 public:
  // The options' constants must be valid views.
  CacheEntry(const Source& source, const LoadOptions& options);

  // Nothing if it is missing, stale or damaged.
  std::optional<memory::MappedFile> Find() const;

  // Replaces it. `external_files` are the other files that the model came from.
  absl::StatusOr<memory::MappedFile> Store(
      const formats::native::WrittenFile& contents,
      const std::set<std::string>& external_files) const;

  const std::string& path() const { return path_; }

 private:
  std::string folder_;
  std::string path_;
  uint64_t source_hash_;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_LOAD_CACHE_H_
