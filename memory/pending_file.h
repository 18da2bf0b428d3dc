#ifndef WEEBILL_MEMORY_PENDING_FILE_H_
#define WEEBILL_MEMORY_PENDING_FILE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "memory/mapped_file.h"

namespace weebill::memory {

// A file that takes its name only once it is whole, so that a full disk, a kill
// or another writer leaves any earlier file as it was. Until then it is a
// hidden file in the same folder. One that a killed writer left is used again.
class PendingFile {
 public:
  PendingFile() = default;
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  // Removes it, unless it was committed.
  ~PendingFile();

  absl::Status Open(const std::string& path);
  absl::Status Append(const void* data, size_t bytes);
  // What has been written. It stays valid when this object has gone.
  absl::StatusOr<MappedFile> Map() const;
  absl::Status SetModified(int64_t seconds) const;
  // Waits for the disk, and then renames.
  absl::Status Commit();

 private:
  std::string path_;
  std::string hidden_path_;  // Empty unless it is ours to remove.
  int descriptor_ = -1;
  int64_t bytes_ = 0;
};

}  // namespace weebill::memory

#endif  // WEEBILL_MEMORY_PENDING_FILE_H_
