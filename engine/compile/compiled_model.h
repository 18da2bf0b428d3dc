#ifndef WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_
#define WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/compile/program.h"
#include "graph/module.h"
#include "weebill/model.h"

namespace weebill::engine {

// What a `Model` is a handle to.
struct CompiledModel {
  // Applies the options that act after reading, rewrites, and prepares.
  static absl::StatusOr<Model> Compile(graph::Module module,
                                       const LoadOptions& options);

  Isa isa;
  Limits limits;
  std::vector<EntryPoint> entry_points;
  std::vector<Program> programs;  // One for each entry point.
  std::vector<Program> initializers;
  std::vector<graph::Variable> variables;
  std::vector<TensorInfo> variable_infos;
  size_t symbol_count = 0;
  size_t weight_bytes = 0;
  bool fp16_arithmetic = false;
};

// These fail with the choices. `kind` is "input" or "output".
absl::StatusOr<int> FindEntryPoint(const CompiledModel& model, Key key);
absl::StatusOr<int> FindTensor(const std::vector<TensorInfo>& tensors, Key key,
                               std::string_view kind);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_
