#ifndef WEEBILL_ENGINE_COMPILE_PROGRAM_COMPILER_H_
#define WEEBILL_ENGINE_COMPILE_PROGRAM_COMPILER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "engine/compile/program.h"
#include "engine/custom/registry.h"
#include "graph/module.h"
#include "memory/mapped_file.h"
#include "ops/graph_builder.h"
#include "ops/kernels/half/half_gemm.h"
#include "ops/kernels/isa.h"
#include "ops/weight_store.h"
#include "scheduler/scheduler.h"

namespace weebill::engine {

// Turns the graphs of one model into programs, which share their weights.
class ProgramCompiler {
 public:
  struct Options {
    ops::Isa isa;
    // Null unless float products may use it.
    const ops::HalfGemmKernel* half_gemm;
    int threads;
    bool normalized;
    ops::BuildLimits limits;
    size_t max_weight_bytes;
    memory::MappedFile source;
    Registry custom_operators;
  };

  ProgramCompiler(Options options,
                  const std::vector<graph::SymbolInfo>& symbols);

  // Rewrites the graph, unless this is the reference path, and prepares it.
  absl::StatusOr<Program> Compile(graph::Graph graph);

  // Of all programs so far: packed weights, and constants that are still read.
  size_t weight_bytes() const;

 private:
  absl::StatusOr<Program> Prepare(graph::Graph graph);
  absl::Status PrepareKernels(Program& program);
  absl::Status PrepareKernel(const graph::Graph& graph, const graph::Node& node,
                             ProgramNode& prepared);
  absl::Status PrepareSubgraphs(graph::Node& node, ProgramNode& prepared);
  absl::Status SettleConstants(Program& program);

  Options options_;
  scheduler::Scheduler scheduler_;
  std::vector<int64_t> typical_symbols_;
  ops::WeightStore weights_;
  std::map<const void*, size_t> kept_constants_;
  int nodes_listed_ = 0;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_PROGRAM_COMPILER_H_
