#ifndef WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_
#define WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/compile/program.h"
#include "graph/module.h"
#include "memory/mapped_file.h"
#include "ops/graph_builder.h"
#include "weebill/model.h"

namespace weebill::engine {

// What a `Model` is a handle to.
struct CompiledModel {
  // Applies the options that act after reading, rewrites, and prepares. The
  // pages of `source` are released as their weights are packed.
  static absl::StatusOr<Model> Compile(graph::Module module,
                                       const LoadOptions& options,
                                       const memory::MappedFile& source = {},
                                       Status cache_status = {});

  Isa isa;
  Limits limits;
  std::vector<EntryPoint> entry_points;
  std::vector<Program> programs;  // One for each entry point.
  std::vector<Program> initializers;
  std::vector<graph::Variable> variables;
  std::vector<TensorInfo> variable_infos;
  std::vector<std::string> requirements;
  size_t symbol_count = 0;
  size_t weight_bytes = 0;
  bool fp16_arithmetic = false;
  Status cache_status;
};

absl::Status CheckThreadCount(int threads);
ops::BuildLimits BuildLimitsOf(const Limits& limits);

// Changes inputs and outputs to the layouts and types that the options ask for,
// and records each one's layout in its port.
absl::Status AdaptEdges(graph::Module& module, const LoadOptions& options);

// These fail with the choices. `kind` is "input" or "output".
absl::StatusOr<int> FindEntryPoint(const std::vector<EntryPoint>& entries, Key key);
absl::StatusOr<int> FindTensor(const std::vector<TensorInfo>& tensors, Key key,
                               std::string_view kind);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_
