#include "engine/load/cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <span>
#include <string_view>

#include "engine/api/boundary.h"

namespace weebill::engine {
namespace {

// Reading all of a file would cost a good part of what the cache saves. So a
// file is known by its stamp, and by this many bytes from each end.
constexpr size_t kSampleBytes = 32 << 10;

// The same in every process. It tells accidents apart, and not attacks.
class Hasher {
 public:
  Hasher& Add(const void* data, size_t bytes) {
    const auto* next = static_cast<const char*>(data);
    Mix({bytes});
    Lanes block;
    for (; bytes >= sizeof block; bytes -= sizeof block, next += sizeof block) {
      std::memcpy(block.data(), next, sizeof block);
      Mix(block);
    }
    block = {};
    std::copy_n(next, bytes, reinterpret_cast<char*>(block.data()));
    return Mix(block);
  }
  Hasher& Add(std::string_view text) { return Add(text.data(), text.size()); }
  Hasher& Add(graph::Extents numbers) {
    return Add(numbers.data(), numbers.size_bytes());
  }
  Hasher& Add(uint64_t number) { return Mix({number}); }
  Hasher& Add(const memory::FileStamp& stamp) {
    return Add(&stamp, sizeof stamp);
  }

  Hasher& AddEnds(const void* data, size_t bytes) {
    const size_t sample = std::min(bytes, kSampleBytes);
    return Add(bytes)
        .Add(data, sample)
        .Add(static_cast<const char*>(data) + bytes - sample, sample);
  }

  uint64_t value() const {
    uint64_t result = 0;
    for (const uint64_t lane : lanes_) result = Stir(Stir(result ^ lane));
    return result;
  }

 private:
  using Lanes = std::array<uint64_t, 4>;

  static uint64_t Stir(uint64_t x) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    x *= kGoldenRatio;
    return x ^ x >> 32;
  }

  Hasher& Mix(const Lanes& block) {
    lanes_ = {Stir(lanes_[0] + block[0]), Stir(lanes_[1] + block[1]),
              Stir(lanes_[2] + block[2]), Stir(lanes_[3] + block[3])};
    return *this;
  }

  Lanes lanes_ = {1, 2, 3, 4};
};

// Ends an entry. Before it come the paths of the external files, each with a
// zero after it.
struct Seal {
  uint64_t path_bytes;
  uint64_t origin_hash;  // Of the source and the external files.
  uint64_t sample_hash;  // Of the entry's own ends.
  // The entry is dated to this second, which any later write would change.
  int64_t modified;
};

// Of all that changes what an entry holds.
uint64_t HashOptions(const LoadOptions& options) {
  Hasher hasher;
  hasher.Add(options.shapes.size());
  for (const auto& [name, shape] : options.shapes) hasher.Add(name).Add(shape);
  hasher.Add(options.constants.size());
  for (const auto& [name, tensor] : options.constants) {
    hasher.Add(name)
        .Add(static_cast<uint64_t>(tensor.type()))
        .Add(tensor.shape().extents())
        .Add(tensor.data(), UsedBytes(tensor));
  }
  hasher.Add(options.outputs.size());
  for (const std::string& name : options.outputs) hasher.Add(name);
  for (const auto& [name, layout] : options.layouts) {
    hasher.Add(name).Add(static_cast<uint64_t>(layout));
  }
  for (const CustomOperator& op : options.custom_operators) hasher.Add(op.name);
  return hasher.Add(options.float_inputs ? 1 : 0)
      .Add(options.float_outputs ? 1 : 0)
      .value();
}

uint64_t HashOrigin(uint64_t source_hash, std::string_view paths) {
  Hasher hasher;
  hasher.Add(source_hash);
  while (!paths.empty()) {
    const std::string path(paths.substr(0, paths.find('\0')));
    paths.remove_prefix(std::min(path.size() + 1, paths.size()));
    hasher.Add(memory::StampOf(path).value_or(memory::FileStamp()));
  }
  return hasher.value();
}

// The folder's links are followed, but not the file's own, since external data
// is looked for beside it.
std::string AbsolutePath(const std::string& path) {
  const size_t name = path.rfind('/') + 1;
  char folder[PATH_MAX];
  if (realpath((path.substr(0, name) + ".").c_str(), folder) == nullptr) {
    return path;
  }
  return absl::StrCat(folder, "/", path.substr(name));
}

// A failure shows when the entry is created.
void MakeFolders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0777);
  }
}

}  // namespace

CacheEntry::CacheEntry(const Source& source, const LoadOptions& options)
    : folder_(options.cache_dir) {
  const memory::MappedFile& file = source.file;
  Hasher contents;
  if (source.is_mapped()) {
    contents.AddEnds(file.data.get(), file.bytes);
  } else {
    contents.Add(file.data.get(), file.bytes);
  }
  // A new model at the same path takes the place of the old one's entry.
  Hasher name =
      source.path.empty() ? contents : Hasher().Add(AbsolutePath(source.path));
  if (source.is_mapped()) {
    name.Add(file.stamp->offset);
    contents.Add(*file.stamp);
  }
  name.Add(HashOptions(options));
  path_ = absl::StrCat(folder_, "/", absl::Hex(name.value(), absl::kZeroPad16),
                       ".wbm");
  source_hash_ = contents.Add(name.value()).Add(Version()).value();
}

std::optional<memory::MappedFile> CacheEntry::Find() const {
  absl::StatusOr<memory::MappedFile> file = memory::MapFile(path_);
  Seal seal = {};
  if (!file.ok() || file->bytes < sizeof seal) return std::nullopt;
  const auto* data = static_cast<const char*>(file->data.get());
  const size_t sealed = file->bytes - sizeof seal;
  std::memcpy(&seal, data + sealed, sizeof seal);
  if (seal.path_bytes > sealed || file->stamp->modified[0] != seal.modified ||
      file->stamp->modified[1] != 0 ||
      seal.sample_hash != Hasher().AddEnds(data, sealed).value() ||
      seal.origin_hash !=
          HashOrigin(source_hash_,
                     {data + sealed - seal.path_bytes, seal.path_bytes})) {
    return std::nullopt;
  }
  return *std::move(file);
}

absl::StatusOr<memory::MappedFile> CacheEntry::Store(
    const formats::native::WrittenFile& contents,
    const std::set<std::string>& external_files) const {
  std::string paths;
  for (const std::string& path : external_files) {
    paths += AbsolutePath(path) + '\0';
  }
  MakeFolders(folder_);
  memory::PendingFile file;
  WEEBILL_RETURN_IF_ERROR(StartFile(contents, path_, file));
  WEEBILL_RETURN_IF_ERROR(file.Append(paths.data(), paths.size()));
  WEEBILL_ASSIGN_OR_RETURN(memory::MappedFile written, file.Map());
  // In the past, and even, since some file systems count in twos.
  const Seal seal = {
      paths.size(), HashOrigin(source_hash_, paths),
      Hasher().AddEnds(written.data.get(), written.bytes).value(),
      std::time(nullptr) / 2 * 2 - 2};
  WEEBILL_RETURN_IF_ERROR(file.Append(&seal, sizeof seal));
  WEEBILL_RETURN_IF_ERROR(file.SetModified(seal.modified));
  WEEBILL_RETURN_IF_ERROR(file.Commit());
  return written;
}

}  // namespace weebill::engine
