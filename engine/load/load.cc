#include "engine/load/load.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/api/boundary.h"
#include "engine/api/log.h"
#include "engine/compile/compiled_model.h"
#include "engine/load/cache.h"
#include "formats/native/read_native.h"
#include "ops/kernels/selection.h"

namespace weebill::engine {
namespace {

absl::StatusOr<Model> LoadDirectly(const Source& source,
                                   const LoadOptions& options,
                                   const absl::Status& cache_status = {}) {
  WEEBILL_ASSIGN_OR_RETURN(graph::Module module, ReadSource(source, options));
  const bool is_packed = module.normalized;
  absl::StatusOr<Model> model = CompiledModel::Compile(
      std::move(module), options, source.file, ToPublic(cache_status));
  // Most of the file has been packed, and will not be read again.
  if (!is_packed) memory::ReleasePages(source.file);
  return model;
}

// What the other options change is part of the entry.
absl::StatusOr<Model> LoadEntry(const memory::MappedFile& file,
                                const LoadOptions& options) {
  return LoadDirectly({file}, {.isa = options.isa,
                               .fp16_arithmetic = options.fp16_arithmetic,
                               .limits = options.limits,
                               .threads = options.threads,
                               .custom_operators = options.custom_operators});
}

absl::StatusOr<Model> BuildEntry(const CacheEntry& entry, const Source& source,
                                 const LoadOptions& options) {
  std::set<std::string> external_files;
  WEEBILL_ASSIGN_OR_RETURN(graph::Module module,
                           ReadSource(source, options, &external_files));
  WEEBILL_ASSIGN_OR_RETURN(const formats::native::WrittenFile contents,
                           Serialize(std::move(module), options));
  WEEBILL_ASSIGN_OR_RETURN(const memory::MappedFile file,
                           entry.Store(contents, external_files));
  return LoadEntry(file, options);
}

bool UsesCache(const Source& source, const LoadOptions& options) {
  // The reference path is a check on the passes too, and reading reports a
  // constant that is not valid.
  return !options.cache_dir.empty() && options.isa != Isa::kReference &&
         !formats::native::IsNative({source.file.data, source.file.bytes}) &&
         std::ranges::all_of(options.constants, [](const auto& constant) {
           return CheckView(constant.second).ok();
         });
}

}  // namespace

absl::StatusOr<Model> LoadSource(const Source& source,
                                 const LoadOptions& options) {
  if (!ops::kKeepsAll || !UsesCache(source, options))
    return LoadDirectly(source, options);
  const CacheEntry entry(source, options);
  if (const std::optional<memory::MappedFile> file = entry.Find()) {
    absl::StatusOr<Model> model = LoadEntry(*file, options);
    if (model.ok()) {
      Log(LogLevel::kInfo, {"read the model from its cache, ", entry.path()});
      return model;
    }
  }
  absl::StatusOr<Model> model = BuildEntry(entry, source, options);
  if (model.ok()) {
    Log(LogLevel::kInfo, {"wrote the model to its cache, ", entry.path()});
    return model;
  }
  // If the fault is the model's own, this fails with it.
  return LoadDirectly(source, options,
                      graph::WithContext(model.status(), entry.path()));
}

}  // namespace weebill::engine
