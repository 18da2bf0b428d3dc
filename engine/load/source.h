#ifndef WEEBILL_ENGINE_LOAD_SOURCE_H_
#define WEEBILL_ENGINE_LOAD_SOURCE_H_

#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "formats/native/writer/write_native.h"
#include "graph/module.h"
#include "memory/mapped_file.h"
#include "memory/pending_file.h"
#include "weebill/model.h"

namespace weebill::engine {

// A model file, as the app gave it.
struct Source {
  // Borrowed bytes are no mapping of ours, and have no stamp.
  bool is_mapped() const { return file.stamp.has_value(); }

  memory::MappedFile file;
  std::string path;  // Empty unless it came by its path.
};

// Adds the paths of other files that it has read to `external_files`.
absl::StatusOr<graph::Module> ReadSource(
    const Source& source, const LoadOptions& options,
    std::set<std::string>* external_files = nullptr);

// Adapts the edges, normalizes the module, and lays it out as a .wbm file.
absl::StatusOr<formats::native::WrittenFile> Serialize(
    graph::Module module, const LoadOptions& options,
    bool float16_weights = false);

// Opens `file`, and writes all the pieces to it.
absl::Status StartFile(const formats::native::WrittenFile& contents,
                       const std::string& path, memory::PendingFile& file);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_LOAD_SOURCE_H_
