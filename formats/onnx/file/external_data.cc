#include "formats/onnx/file/external_data.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "formats/errors.h"
#include "graph/status.h"
#include "memory/mapped_file.h"

namespace weebill::formats::onnx {
namespace {

using graph::Invalid;

absl::Status CannotOpen() {
  return Invalid("cannot open the file: ",
                 std::generic_category().message(errno));
}

absl::StatusOr<std::string> FollowLinks(const std::string& path) {
  char real[PATH_MAX];
  if (realpath(path.c_str(), real) == nullptr) return CannotOpen();
  return real;
}

// With its last slash.
std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

absl::StatusOr<std::string> ResolveLocation(const std::string& model_path,
                                            const std::string& location) {
  if (location.empty() || location[0] == '/' ||
      location.find('\0') != std::string::npos ||
      ("/" + location + "/").find("/../") != std::string::npos) {
    return Invalid("it must be a relative path inside the model's folder");
  }
  const std::string folder = FolderOf(model_path);
  WEEBILL_ASSIGN_OR_RETURN(std::string file, FollowLinks(folder + location));
  WEEBILL_ASSIGN_OR_RETURN(std::string real_folder, FollowLinks(folder));
  WEEBILL_ASSIGN_OR_RETURN(const std::string model, FollowLinks(model_path));
  if (!real_folder.ends_with('/')) real_folder += '/';
  if (!file.starts_with(real_folder) && !file.starts_with(FolderOf(model))) {
    return Invalid("it is a link that leads out of the model's folder");
  }
  return file;
}

absl::StatusOr<int64_t> NumberAt(const ExternalKeys& keys, std::string_view key,
                                 int64_t fallback) {
  const auto found = keys.find(key);
  if (found == keys.end()) return fallback;
  int64_t number = 0;
  if (!absl::SimpleAtoi(std::string(found->second), &number)) {
    return Invalid("the ", key, " is '", found->second,
                   "', but must be a number");
  }
  return number;
}

absl::StatusOr<graph::Constant> MapLocation(const std::string& model_path,
                                            const std::string& location,
                                            const ExternalKeys& keys,
                                            int64_t bytes) {
  if (model_path.empty()) {
    return graph::Unsupported(
        "a model with external data must be loaded by its path, and not from "
        "bytes or a descriptor");
  }
  WEEBILL_ASSIGN_OR_RETURN(const int64_t offset, NumberAt(keys, "offset", 0));
  WEEBILL_ASSIGN_OR_RETURN(const int64_t length,
                           NumberAt(keys, "length", bytes));
  if (length != bytes && length != 0) {
    return Invalid("the length is ", length, ", but the tensor has ", bytes,
                   " bytes");
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::string path,
                           ResolveLocation(model_path, location));
  // Without O_NONBLOCK, a named pipe would wait for a writer.
  const int descriptor =
      open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (descriptor < 0) return CannotOpen();
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  // It would pass for the first tensors, if they are small.
  constexpr std::string_view kPointer = "version https://git-lfs";
  char start[kPointer.size()] = {};
  if (pread(descriptor, start, sizeof(start), 0) > 0 &&
      std::string_view(start, sizeof(start)) == kPointer) {
    return Invalid("it is a Git LFS pointer, and not the data");
  }
  // A mapping for each tensor, so that it goes when that has been packed.
  WEEBILL_ASSIGN_OR_RETURN(const memory::MappedFile mapped,
                           memory::MapFile(descriptor, offset, bytes));
  return graph::Constant{mapped.data, mapped.bytes};
}

}  // namespace

absl::StatusOr<graph::Constant> MapExternalData(const std::string& model_path,
                                                const ExternalKeys& keys,
                                                size_t bytes) {
  const auto found = keys.find("location");
  const std::string location(found == keys.end() ? "" : found->second);
  absl::StatusOr<graph::Constant> data =
      MapLocation(model_path, location, keys, static_cast<int64_t>(bytes));
  if (data.ok()) return data;
  return InNamed(data.status(), "external data", location);
}

}  // namespace weebill::formats::onnx
