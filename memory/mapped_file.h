#ifndef WEEBILL_MEMORY_MAPPED_FILE_H_
#define WEEBILL_MEMORY_MAPPED_FILE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace weebill::memory {

// What changes when a file is written or replaced.
struct FileStamp {
  bool operator==(const FileStamp&) const = default;

  uint64_t inode = 0;
  int64_t size = 0;
  int64_t offset = 0;  // Of the part that is mapped.
  // Seconds and nanoseconds.
  std::array<int64_t, 2> modified = {};
  std::array<int64_t, 2> changed = {};
};

// Nothing if there is no such file.
std::optional<FileStamp> StampOf(const std::string& path);

// `errno`, as an error such as "cannot open the file: Permission denied".
absl::Status FileError(const char* action);

// Read-only bytes of a file, unmapped when the last copy of `data` goes.
struct MappedFile {
  std::shared_ptr<const void> data;
  size_t bytes = 0;
  // From just before it was mapped. Without one, these are any other bytes.
  std::optional<FileStamp> stamp;
};

absl::StatusOr<MappedFile> MapFile(const std::string& path);
// The offset need not be aligned. The descriptor stays the caller's.
absl::StatusOr<MappedFile> MapFile(int descriptor, int64_t offset,
                                   int64_t length);

// Takes the pages out of this process's resident set. They stay readable, and
// come back from the file when they are next read.
void ReleasePages(const MappedFile& file);
// The same for the whole pages of a range, if it lies in the file.
void ReleasePages(const MappedFile& file, const void* data, size_t bytes);
// Asks at once for the pages of fresh memory that is about to be filled, which
// costs far less than a fault for each.
void ExpectWrites(void* data, size_t bytes);
// Brings the pages of any readable range back.
void ReadPages(const void* data, size_t bytes);

}  // namespace weebill::memory

#endif  // WEEBILL_MEMORY_MAPPED_FILE_H_
