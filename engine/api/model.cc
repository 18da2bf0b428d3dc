#include "weebill/model.h"

#include <utility>

#include "engine/api/boundary.h"
#include "engine/compile/compiled_model.h"
#include "engine/compile/describe.h"
#include "engine/run/session.h"
#include "formats/read_model.h"
#include "memory/mapped_file.h"

namespace weebill {
namespace {

absl::StatusOr<formats::ReadOptions> ReadOptionsFor(
    const LoadOptions& options) {
  const Limits& limits = options.limits;
  formats::ReadOptions read = {
      .shapes = options.shapes,
      .outputs = options.outputs,
      .limits = {limits.max_folded_bytes, limits.max_nodes,
                 limits.max_nesting}};
  for (const auto& [name, tensor] : options.constants) {
    if (absl::Status status = engine::CheckView(tensor); !status.ok()) {
      return graph::WithContext(status, "the constant for '" + name + "'");
    }
    const auto* first = static_cast<const std::byte*>(tensor.data());
    read.constants[name] = {{engine::FromPublic(tensor.type()),
                             graph::ToDims(tensor.shape().extents())},
                            graph::Constant::From(std::vector(
                                first, first + engine::UsedBytes(tensor)))};
  }
  return read;
}

absl::StatusOr<Model> LoadBytes(const graph::Constant& file,
                                const LoadOptions& options,
                                const std::string& path = {}) {
  WEEBILL_ASSIGN_OR_RETURN(formats::ReadOptions read, ReadOptionsFor(options));
  read.path = path;
  WEEBILL_ASSIGN_OR_RETURN(graph::Module module,
                           formats::ReadModel(file, read));
  return engine::CompiledModel::Compile(std::move(module), options);
}

absl::StatusOr<Model> LoadMapped(const absl::StatusOr<memory::MappedFile>& file,
                                 const LoadOptions& options, const std::string& path = {}) {
  WEEBILL_RETURN_IF_ERROR(file.status());
  absl::StatusOr<Model> model = LoadBytes({file->data, file->bytes}, options, path);
  // Most of the file has been packed, and will not be read again.
  memory::ReleasePages(*file);
  return model;
}

}  // namespace

const char* Version() { return WEEBILL_VERSION; }

Model::Model(std::shared_ptr<const engine::CompiledModel> compiled)
    : compiled_(std::move(compiled)) {}

Result<Model> Model::Load(const std::string& path, const LoadOptions& options) {
  return engine::Guard([&]() -> absl::StatusOr<Model> {
    absl::StatusOr<Model> model = LoadMapped(memory::MapFile(path), options, path);
    if (!model.ok()) return graph::WithContext(model.status(), path);
    return model;
  });
}

Result<Model> Model::Load(std::span<const std::byte> bytes,
                          const LoadOptions& options) {
  return engine::Guard([&] {
    // A pointer that owns nothing.
    return LoadBytes({{std::shared_ptr<void>(), bytes.data()}, bytes.size()},
                     options);
  });
}

Result<Model> Model::Load(int descriptor, int64_t offset, int64_t length,
                          const LoadOptions& options) {
  return engine::Guard([&] {
    return LoadMapped(memory::MapFile(descriptor, offset, length), options);
  });
}

Result<Executor> Model::NewExecutor(const ExecutorOptions& options) const {
  return engine::Guard([&]() -> absl::StatusOr<Executor> {
    WEEBILL_ASSIGN_OR_RETURN(auto session,
                             engine::Session::Make(compiled_, options));
    return Executor(std::move(session));
  });
}

const std::vector<EntryPoint>& Model::entry_points() const {
  return compiled_->entry_points;
}

const std::vector<TensorInfo>& Model::inputs() const {
  return entry_points()[0].inputs;
}

const std::vector<TensorInfo>& Model::outputs() const {
  return entry_points()[0].outputs;
}

Result<std::vector<NodeInfo>> Model::Nodes(Key entry_point) const {
  return engine::Guard([&]() -> absl::StatusOr<std::vector<NodeInfo>> {
    WEEBILL_ASSIGN_OR_RETURN(const int index,
                             FindEntryPoint(*compiled_, entry_point));
    return DescribeNodes(compiled_->programs[index]);
  });
}

const std::vector<TensorInfo>& Model::variables() const {
  return compiled_->variable_infos;
}

Isa Model::isa() const { return compiled_->isa; }

bool Model::fp16_arithmetic() const { return compiled_->fp16_arithmetic; }

size_t Model::weight_bytes() const { return compiled_->weight_bytes; }

}  // namespace weebill
