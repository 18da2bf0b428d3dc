#ifndef WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_
#define WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/compile/directory.h"
#include "engine/compile/program.h"
#include "graph/module.h"
#include "memory/mapped_file.h"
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
  Directory entry_directory;
  // One of each for each entry point.
  std::vector<Directory> input_directories;
  std::vector<Directory> output_directories;
  std::vector<Program> programs;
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

// Changes inputs and outputs to the layouts and types that the options ask for,
// and records each one's layout in its port.
absl::Status AdaptEdges(graph::Module& module, const LoadOptions& options);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_COMPILED_MODEL_H_
