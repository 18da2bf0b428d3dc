#include "memory/pending_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"

namespace weebill::memory {
namespace {

constexpr int kMostWriters = 256;
// So that the hidden name is never too long where the file's own is not.
constexpr size_t kLongestStem = 200;

// Whether no other writer has the file, or has renamed it since it was opened.
bool Claim(int descriptor, const std::string& path) {
  struct stat opened = {};
  struct stat named = {};
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
         fstat(descriptor, &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino && S_ISREG(opened.st_mode) &&
         opened.st_nlink == 1;
}

}  // namespace

PendingFile::~PendingFile() {
  if (!hidden_path_.empty()) unlink(hidden_path_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status PendingFile::Open(const std::string& path) {
  // A rename would replace a link or a device, where a write goes through it.
  char target[PATH_MAX];
  path_ = realpath(path.c_str(), target) != nullptr ? target : path;
  if (struct stat facts = {};
      stat(path_.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode)) {
    return absl::InvalidArgumentError("it is not a regular file");
  }
  const size_t name = path_.rfind('/') + 1;
  for (int writer = 0; writer < kMostWriters; ++writer) {
    std::string hidden =
        absl::StrCat(path_.substr(0, name), ".",
                     path_.substr(name, kLongestStem), ".part", writer);
    const int descriptor =
        open(hidden.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0) return FileError("create");
    if (!Claim(descriptor, hidden)) {
      close(descriptor);
      continue;
    }
    descriptor_ = descriptor;
    hidden_path_ = std::move(hidden);  // A failed copy would leave the file.
    return ftruncate(descriptor, 0) == 0 ? absl::OkStatus()
                                         : FileError("write");
  }
  return absl::ResourceExhaustedError(
      "cannot lock the file: it has too many writers, or its file system has "
      "no locks");
}

absl::Status PendingFile::Append(const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written =
        write(descriptor_, static_cast<const char*>(data) + done, bytes - done);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return FileError("write");
    done += written;
    bytes_ += written;
  }
  return absl::OkStatus();
}

absl::StatusOr<MappedFile> PendingFile::Map() const {
  return MapFile(descriptor_, 0, bytes_);
}

absl::Status PendingFile::SetModified(int64_t seconds) const {
  const timespec times[] = {{0, UTIME_OMIT}, {seconds, 0}};
  return futimens(descriptor_, times) == 0 ? absl::OkStatus()
                                           : FileError("date");
}

absl::Status PendingFile::Commit() {
  if (fsync(descriptor_) != 0) return FileError("write");
  if (std::rename(hidden_path_.c_str(), path_.c_str()) != 0) {
    return FileError("rename");
  }
  hidden_path_.clear();
  return absl::OkStatus();
}

}  // namespace weebill::memory
