#ifndef WEEBILL_ENGINE_COMPILE_PROGRAM_COMPILER_H_
#define WEEBILL_ENGINE_COMPILE_PROGRAM_COMPILER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "engine/compile/program.h"
#include "graph/module.h"
#include "ops/kernels/half/half_gemm.h"
#include "ops/kernels/isa.h"
#include "ops/weight_store.h"

namespace weebill::engine {

// Turns the graphs of one model into programs, which share their weights.
class ProgramCompiler {
 public:
  // `half_gemm` is null unless float products may use it.
  ProgramCompiler(ops::Isa isa, const ops::HalfGemmKernel* half_gemm,
                  const std::vector<graph::SymbolInfo>& symbols,
                  size_t max_weight_bytes);

  // Rewrites the graph, unless this is the reference path, and prepares it.
  absl::StatusOr<Program> Compile(graph::Graph graph);

  // Of all programs so far: packed weights, and constants that are still read.
  size_t weight_bytes() const;

 private:
  absl::StatusOr<Program> Prepare(graph::Graph graph);
  absl::StatusOr<ProgramNode> PrepareNode(const graph::Graph& graph,
                                          graph::Node& node);
  void DropPackedConstants(Program& program);

  ops::Isa isa_;
  const ops::HalfGemmKernel* half_gemm_;
  std::vector<int64_t> typical_symbols_;
  ops::WeightStore weights_;
  std::map<const void*, size_t> kept_constants_;
  int nodes_listed_ = 0;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_PROGRAM_COMPILER_H_
