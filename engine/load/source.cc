#include "engine/load/source.h"

#include <utility>

#include "engine/api/boundary.h"
#include "engine/compile/compiled_model.h"
#include "engine/compile/describe.h"
#include "engine/compile/module_size.h"
#include "engine/custom/registry.h"
#include "formats/read_model.h"
#include "passes/passes.h"

namespace weebill::engine {
namespace {

absl::StatusOr<formats::ReadOptions> ReadOptionsFor(const LoadOptions& options,
                                                    size_t file_bytes) {
  formats::ReadOptions read = {
      .shapes = options.shapes,
      .outputs = options.outputs,
      .limits = BuildLimitsOf(options.limits, file_bytes)};
  for (const auto& [name, tensor] : options.constants) {
    if (absl::Status status = CheckView(tensor); !status.ok()) {
      return graph::WithContext(status, "the constant for '" + name + "'");
    }
    const auto* first = static_cast<const std::byte*>(tensor.data());
    read.limits.model_bytes += UsedBytes(tensor);
    read.constants[name] = {
        {FromPublic(tensor.type()), graph::ToDims(tensor.shape().extents())},
        graph::Constant::From(std::vector(first, first + UsedBytes(tensor)))};
  }
  return read;
}

}  // namespace

absl::StatusOr<graph::Module> ReadSource(
    const Source& source, const LoadOptions& options,
    std::set<std::string>* external_files) {
  WEEBILL_ASSIGN_OR_RETURN(formats::ReadOptions read,
                           ReadOptionsFor(options, source.file.bytes));
  const Registry registry(options.custom_operators);
  WEEBILL_RETURN_IF_ERROR(registry.Validate());
  read.custom_operators = &registry;
  read.path = source.path;
  read.external_files = external_files;
  return formats::ReadModel({source.file.data, source.file.bytes}, read);
}

absl::StatusOr<formats::native::WrittenFile> Serialize(
    graph::Module module, const LoadOptions& options, bool float16_weights) {
  WEEBILL_RETURN_IF_ERROR(AdaptEdges(module, options));
  const Limits& limits = options.limits;
  const size_t module_bytes = ModuleBytes(module);
  const auto normalize = [&](graph::Graph& graph) {
    passes::RemoveDeadNodes(graph);
    return module.normalized
               ? absl::OkStatus()
               : passes::Normalize(graph, BuildLimitsOf(limits, module_bytes));
  };
  for (graph::EntryPoint& entry : module.entry_points) {
    WEEBILL_RETURN_IF_ERROR(normalize(entry.graph));
  }
  for (graph::Graph& initializer : module.initializers) {
    WEEBILL_RETURN_IF_ERROR(normalize(initializer));
  }
  return formats::native::WriteNative(
      std::move(module),
      {float16_weights, MaxWeightBytes(limits, module_bytes),
       MaxWeightBytes({.max_memory_bytes = SIZE_MAX}, module_bytes)});
}

absl::Status StartFile(const formats::native::WrittenFile& contents,
                       const std::string& path, memory::PendingFile& file) {
  WEEBILL_RETURN_IF_ERROR(file.Open(path));
  for (const graph::Constant& piece : contents.pieces) {
    WEEBILL_RETURN_IF_ERROR(file.Append(piece.data.get(), piece.bytes));
  }
  return absl::OkStatus();
}

}  // namespace weebill::engine
