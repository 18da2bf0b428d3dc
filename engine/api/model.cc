#include "weebill/model.h"

#include <utility>

#include "engine/api/boundary.h"
#include "engine/compile/compiled_model.h"
#include "engine/compile/describe.h"
#include "engine/load/load.h"
#include "engine/run/session.h"
#include "memory/mapped_file.h"

namespace weebill {

const char* Version() { return WEEBILL_VERSION; }

Model::Model(std::shared_ptr<const engine::CompiledModel> compiled)
    : compiled_(std::move(compiled)) {}

Result<Model> Model::Load(const std::string& path, const LoadOptions& options) {
  return engine::Guard([&]() -> absl::StatusOr<Model> {
    const absl::StatusOr<memory::MappedFile> file = memory::MapFile(path);
    absl::StatusOr<Model> model =
        file.ok() ? engine::LoadSource({*file, path}, options) : file.status();
    if (!model.ok()) return graph::WithContext(model.status(), path);
    return model;
  });
}

Result<Model> Model::Load(std::span<const std::byte> bytes,
                          const LoadOptions& options) {
  return engine::Guard([&] {
    // A pointer that owns nothing.
    return engine::LoadSource(
        {{{std::shared_ptr<void>(), bytes.data()}, bytes.size()}}, options);
  });
}

Result<Model> Model::Load(int descriptor, int64_t offset, int64_t length,
                          const LoadOptions& options) {
  return engine::Guard([&]() -> absl::StatusOr<Model> {
    WEEBILL_ASSIGN_OR_RETURN(const memory::MappedFile file,
                             memory::MapFile(descriptor, offset, length));
    return engine::LoadSource({file}, options);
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
                             compiled_->entry_directory.Find(entry_point));
    return DescribeNodes(compiled_->programs[index]);
  });
}

const std::vector<TensorInfo>& Model::variables() const {
  return compiled_->variable_infos;
}

const std::vector<std::string>& Model::requirements() const {
  return compiled_->requirements;
}

Isa Model::isa() const { return compiled_->isa; }

bool Model::fp16_arithmetic() const { return compiled_->fp16_arithmetic; }

const Status& Model::cache_status() const { return compiled_->cache_status; }

size_t Model::weight_bytes() const { return compiled_->weight_bytes; }

}  // namespace weebill
