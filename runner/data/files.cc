#include "runner/data/files.h"

#include <sha2.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string_view>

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

bool WriteAll(const File& file, const std::string& bytes) {
  return file &&
         std::fwrite(bytes.data(), 1, bytes.size(), file.get()) ==
             bytes.size() &&
         std::fflush(file.get()) == 0;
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
    if (!WriteAll(file, bytes)) Cannot("write", destination_);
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

std::string Trimmed(std::string_view line) {
  constexpr char kBlanks[] = " \t";
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return std::string(line.substr(0, line.find_last_not_of(kBlanks) + 1));
}

std::string AsUtf8(const std::string& bytes, const std::string& path) {
  const bool is_big_endian = bytes.starts_with("\xfe\xff");
  if (!is_big_endian && !bytes.starts_with("\xff\xfe")) return bytes;
  std::u16string units;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const uint8_t first = bytes[i];
    const uint8_t second = bytes[i + 1];
    units += static_cast<char16_t>(is_big_endian ? first << 8 | second
                                                 : second << 8 | first);
  }
  try {
    return std::filesystem::path(units).string();
  } catch (const std::exception&) {
    throw Failure(Cat(path, " is damaged UTF-16; save it as UTF-8"));
  }
}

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

void WriteFile(const std::string& path, const std::string& bytes) {
  // A rename would replace a link, a pipe or a device, such as /dev/stdout.
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  if (exists(status) && !is_regular_file(status)) {
    const File file(std::fopen(path.c_str(), "wb"));
    if (!WriteAll(file, bytes)) Cannot("write", path);
    return;
  }
  const Draft draft(path);
  draft.Write(bytes);
  draft.Publish();
}

std::string Sha256OfFile(const std::string& path) {
  char digest[SHA256_DIGEST_STRING_LENGTH];
  if (SHA256File(path.c_str(), digest) == nullptr) Cannot("read", path);
  return digest;
}

std::vector<std::string> ReadLines(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string whole = AsUtf8(ReadFile(path), path);
  if (whole.find('\0') != std::string::npos) {
    throw Failure(Cat(path, " is not text; save it as UTF-8"));
  }
  std::string_view text = whole;
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(Trimmed(text.substr(0, end)));
    text.remove_prefix(end);
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace weebill::runner
