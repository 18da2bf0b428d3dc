#ifndef WEEBILL_MEMORY_MAPPED_FILE_H_
#define WEEBILL_MEMORY_MAPPED_FILE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace weebill::memory {

// Read-only bytes of a file, unmapped when the last copy of `data` goes.
struct MappedFile {
  std::shared_ptr<const void> data;
  size_t bytes = 0;
};

absl::StatusOr<MappedFile> MapFile(const std::string& path);
// The offset need not be aligned. The descriptor stays the caller's.
absl::StatusOr<MappedFile> MapFile(int descriptor, int64_t offset,
                                   int64_t length);

// Takes the pages out of this process's resident set. They stay readable, and
// come back from the file when they are next read.
void ReleasePages(const MappedFile& file);
// Brings the pages of any readable range back.
void ReadPages(const void* data, size_t bytes);

}  // namespace weebill::memory

#endif  // WEEBILL_MEMORY_MAPPED_FILE_H_
