#include "runner/data/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "runner/error.h"
#include "runner/text.h"
#include "weebill/model.h"

namespace weebill::runner {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

[[noreturn]] void Cannot(const char* verb, const std::string& path) {
  const char* cause = std::strerror(errno);
  throw Failure(Cat("cannot ", verb, " ", path, ": ", cause));
}

// A file beside its destination, which is removed unless it is published.
class Draft {
 public:
  explicit Draft(const std::string& destination)
      : destination_(destination),
        path_(Cat(destination, ".partial-", getpid())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(path_.c_str()); }

  void Write(const std::string& bytes) const {
    const File file(std::fopen(path_.c_str(), "wbx"));
    if (!file ||
        std::fwrite(bytes.data(), 1, bytes.size(), file.get()) < bytes.size() ||
        std::fflush(file.get()) != 0) {
      Cannot("write", destination_);
    }
  }

  void Publish() const {
    if (std::rename(path_.c_str(), destination_.c_str()) != 0) {
      Cannot("replace", destination_);
    }
  }

 private:
  std::string destination_;
  std::string path_;
};

}  // namespace

bool FileExists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

std::string ReadFile(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) Cannot("open", path);
  const size_t limit = Limits().max_memory_bytes;
  // In pieces, since a pipe has no size.
  std::string bytes;
  char piece[1 << 16];
  while (std::feof(file.get()) == 0) {
    bytes.append(piece, std::fread(piece, 1, sizeof(piece), file.get()));
    if (std::ferror(file.get()) != 0) Cannot("read", path);
    if (bytes.size() >= limit) {
      throw Failure(Cat(path, " is past the limit of ", BytesText(limit)));
    }
  }
  return bytes;
}

void WriteFiles(const std::string& folder, const std::vector<NewFile>& files) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw Failure(
        Cat("cannot make the folder ", folder, ": ", error.message()));
  }
  std::vector<std::unique_ptr<Draft>> drafts;
  for (const NewFile& file : files) {
    drafts.push_back(std::make_unique<Draft>(folder + "/" + file.name));
    drafts.back()->Write(file.bytes);
  }
  for (const auto& draft : drafts) draft->Publish();
}

}  // namespace weebill::runner
