#include "memory/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace weebill::memory {
namespace {

absl::Status SystemError(const char* action) {
  const int error = errno;
  const absl::StatusCode code = error == ENOENT ? absl::StatusCode::kNotFound
                                : error == ENOMEM
                                    ? absl::StatusCode::kResourceExhausted
                                    : absl::StatusCode::kInvalidArgument;
  return {code, absl::StrCat("cannot ", action, " the file: ",
                             std::generic_category().message(error))};
}

absl::StatusOr<int64_t> RegularFileSize(int descriptor) {
  struct stat facts = {};
  if (fstat(descriptor, &facts) != 0) return SystemError("examine");
  if (!S_ISREG(facts.st_mode)) {
    return absl::InvalidArgumentError(S_ISDIR(facts.st_mode)
                                          ? "it is a folder, not a file"
                                          : "it is not a regular file");
  }
  return facts.st_size;
}

size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

absl::StatusOr<MappedFile> MapFile(const std::string& path) {
  // Without O_NONBLOCK, a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return SystemError("open");
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  const absl::StatusOr<int64_t> size = RegularFileSize(descriptor);
  if (!size.ok()) return size.status();
  return MapFile(descriptor, 0, *size);
}

absl::StatusOr<MappedFile> MapFile(int descriptor, int64_t offset,
                                   int64_t length) {
  const absl::StatusOr<int64_t> size = RegularFileSize(descriptor);
  if (!size.ok()) return size.status();
  if (offset < 0 || length < 0 || offset > *size || length > *size - offset) {
    return absl::InvalidArgumentError(
        absl::StrCat(length, " bytes at offset ", offset,
                     " do not lie within a file of ", *size, " bytes"));
  }
  if (length == 0) return MappedFile();

  const size_t lead = static_cast<size_t>(offset) % PageSize();
  const size_t mapped = lead + static_cast<size_t>(length);
  void* start = mmap(nullptr, mapped, PROT_READ, MAP_PRIVATE, descriptor,
                     offset - static_cast<int64_t>(lead));
  if (start == MAP_FAILED) return SystemError("map");
  const std::shared_ptr<void> mapping(
      start, [mapped](void* address) { munmap(address, mapped); });
  return MappedFile{{mapping, static_cast<std::byte*>(start) + lead},
                    static_cast<size_t>(length)};
}

void ReleasePages(const MappedFile& file) {
  if (file.bytes == 0) return;
  auto* data = static_cast<std::byte*>(const_cast<void*>(file.data.get()));
  const size_t lead = reinterpret_cast<uintptr_t>(data) % PageSize();
  madvise(data - lead, lead + file.bytes, MADV_DONTNEED);
}

void ReadPages(const void* data, size_t bytes) {
  const auto* start = static_cast<const volatile char*>(data);
  for (size_t at = 0; at < bytes; at += PageSize())
    static_cast<void>(start[at]);
  if (bytes > 0) static_cast<void>(start[bytes - 1]);
}

}  // namespace weebill::memory
