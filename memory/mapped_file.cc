#include "memory/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace weebill::memory {
namespace {

FileStamp StampFrom(const struct stat& facts) {
#if defined(__APPLE__)
  const timespec modified = facts.st_mtimespec;
  const timespec changed = facts.st_ctimespec;
#else
  const timespec modified = facts.st_mtim;
  const timespec changed = facts.st_ctim;
#endif
  return {.inode = facts.st_ino,
          .size = facts.st_size,
          .modified = {modified.tv_sec, modified.tv_nsec},
          .changed = {changed.tv_sec, changed.tv_nsec}};
}

absl::StatusOr<FileStamp> RegularFileStamp(int descriptor) {
  struct stat facts = {};
  if (fstat(descriptor, &facts) != 0) return FileError("examine");
  if (!S_ISREG(facts.st_mode)) {
    return absl::InvalidArgumentError(S_ISDIR(facts.st_mode)
                                          ? "it is a folder, not a file"
                                          : "it is not a regular file");
  }
  return StampFrom(facts);
}

size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

// Less than this is not worth a system call.
constexpr size_t kLeastAdvisedBytes = 32 << 10;

void AdviseWholePages(const void* data, size_t bytes, int advice) {
  if (bytes < std::max(kLeastAdvisedBytes, 2 * PageSize())) return;
  const size_t lead = -reinterpret_cast<uintptr_t>(data) % PageSize();
  madvise(static_cast<std::byte*>(const_cast<void*>(data)) + lead,
          (bytes - lead) / PageSize() * PageSize(), advice);
}

}  // namespace

absl::Status FileError(const char* action) {
  const int error = errno;
  const bool is_full = error == ENOMEM || error == ENOSPC || error == EDQUOT;
  const absl::StatusCode code = error == ENOENT ? absl::StatusCode::kNotFound
                                : is_full ? absl::StatusCode::kResourceExhausted
                                          : absl::StatusCode::kInvalidArgument;
  return {code, absl::StrCat("cannot ", action, " the file: ",
                             std::generic_category().message(error))};
}

std::optional<FileStamp> StampOf(const std::string& path) {
  struct stat facts = {};
  if (stat(path.c_str(), &facts) != 0) return std::nullopt;
  return StampFrom(facts);
}

absl::StatusOr<MappedFile> MapFile(const std::string& path) {
  // Without O_NONBLOCK, a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return FileError("open");
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  const absl::StatusOr<FileStamp> stamp = RegularFileStamp(descriptor);
  if (!stamp.ok()) return stamp.status();
  return MapFile(descriptor, 0, stamp->size);
}

absl::StatusOr<MappedFile> MapFile(int descriptor, int64_t offset,
                                   int64_t length) {
  absl::StatusOr<FileStamp> stamp = RegularFileStamp(descriptor);
  if (!stamp.ok()) return stamp.status();
  const int64_t size = stamp->size;
  stamp->offset = offset;
  if (offset < 0 || length < 0 || offset > size || length > size - offset) {
    return absl::InvalidArgumentError(
        absl::StrCat(length, " bytes at offset ", offset,
                     " do not lie within a file of ", size, " bytes"));
  }
  if (length == 0) return MappedFile();

  const size_t lead = static_cast<size_t>(offset) % PageSize();
  const size_t mapped = lead + static_cast<size_t>(length);
  void* start = mmap(nullptr, mapped, PROT_READ, MAP_PRIVATE, descriptor,
                     offset - static_cast<int64_t>(lead));
  if (start == MAP_FAILED) return FileError("map");
  const std::shared_ptr<void> mapping(
      start, [mapped](void* address) { munmap(address, mapped); });
  return MappedFile{{mapping, static_cast<std::byte*>(start) + lead},
                    static_cast<size_t>(length),
                    *stamp};
}

void ReleasePages(const MappedFile& file) {
  if (!file.stamp) return;
  auto* data = static_cast<std::byte*>(const_cast<void*>(file.data.get()));
  const size_t lead = reinterpret_cast<uintptr_t>(data) % PageSize();
  madvise(data - lead, lead + file.bytes, MADV_DONTNEED);
}

void ReleasePages(const MappedFile& file, const void* data, size_t bytes) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(data) -
                           reinterpret_cast<uintptr_t>(file.data.get());
  if (file.stamp && offset <= file.bytes && bytes <= file.bytes - offset) {
    AdviseWholePages(data, bytes, MADV_DONTNEED);
  }
}

void ExpectWrites([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes) {
  // Linux has this from 5.14 on. Elsewhere the pages come one by one.
#if defined(MADV_POPULATE_WRITE)
  // It cannot be cancelled, so it must not take long.
  constexpr size_t kMostBytes = 32 << 20;
  AdviseWholePages(data, std::min(bytes, kMostBytes), MADV_POPULATE_WRITE);
#endif
}

void ReadPages(const void* data, size_t bytes) {
  const auto* start = static_cast<const volatile char*>(data);
  for (size_t at = 0; at < bytes; at += PageSize())
    static_cast<void>(start[at]);
  if (bytes > 0) static_cast<void>(start[bytes - 1]);
}

}  // namespace weebill::memory
