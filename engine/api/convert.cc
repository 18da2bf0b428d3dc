#include "weebill/convert.h"

#include <optional>
#include <utility>

#include "engine/api/boundary.h"
#include "engine/load/source.h"
#include "ops/left_out.h"

namespace weebill {
namespace {

using formats::native::WrittenFile;

absl::StatusOr<WrittenFile> ReadAndSerialize(const std::string& path,
                                             const ConvertOptions& options) {
  WEEBILL_ASSIGN_OR_RETURN(const memory::MappedFile file,
                           memory::MapFile(path));
  WEEBILL_ASSIGN_OR_RETURN(graph::Module module,
                           engine::ReadSource({file, path}, options.load));
  return engine::Serialize(std::move(module), options.load,
                           options.float16_weights);
}

absl::Status Save(const WrittenFile& contents, const std::string& path,
                  const Limits& limits) {
  memory::PendingFile file;
  WEEBILL_RETURN_IF_ERROR(engine::StartFile(contents, path, file));
  // A file that cannot be read must not take the place of one that can.
  WEEBILL_ASSIGN_OR_RETURN(const memory::MappedFile written, file.Map());
  WEEBILL_RETURN_IF_ERROR(
      engine::ReadSource({written}, {.limits = limits}).status());
  return file.Commit();
}

absl::Status CheckConversion(const std::string& source,
                             const std::string& destination,
                             const LoadOptions& options) {
  if (options.isa || options.fp16_arithmetic || !options.cache_dir.empty()) {
    return graph::Invalid(
        "an instruction set, fp16 arithmetic and a cache are chosen when a "
        "model is loaded, and not when it is converted");
  }
  const std::optional<memory::FileStamp> stamp = memory::StampOf(source);
  if (stamp && stamp == memory::StampOf(destination)) {
    return graph::Invalid(destination,
                          ": it is the source; choose another name");
  }
  return absl::OkStatus();
}

}  // namespace

Result<ConvertReport> Convert(const std::string& source,
                              const std::string& destination,
                              const ConvertOptions& options) {
  return engine::Guard([&]() -> absl::StatusOr<ConvertReport> {
    if (!ops::kKeepsAll) return ops::LeftOut("converting");
    WEEBILL_RETURN_IF_ERROR(CheckConversion(source, destination, options.load));
    const absl::StatusOr<WrittenFile> file = ReadAndSerialize(source, options);
    if (!file.ok()) return graph::WithContext(file.status(), source);
    const absl::Status saved = Save(*file, destination, options.load.limits);
    if (!saved.ok()) return graph::WithContext(saved, destination);
    return ConvertReport{file->bytes, file->narrowed_count,
                         file->largest_error};
  });
}

}  // namespace weebill
