#include "engine/compile/program_compiler.h"

#include <algorithm>
#include <utility>

#include "engine/compile/lineage.h"
#include "engine/compile/segments.h"
#include "ops/control/control_flow.h"
#include "ops/control/dim_values.h"
#include "ops/control/variable.h"
#include "ops/movement/reshape.h"
#include "passes/half_products.h"
#include "passes/passes.h"

namespace weebill::engine {
namespace {

using graph::Graph;
using graph::Node;

ProgramNode::Kind KindOf(const Node& node) {
  using enum ProgramNode::Kind;
  if (ops::As<ops::ReadVariable>(node)) return kReadVariable;
  if (ops::As<ops::AssignVariable>(node)) return kAssignVariable;
  if (ops::As<ops::ReadDims>(node)) return kReadDims;
  if (ops::As<ops::If>(node)) return kIf;
  return ops::As<ops::While>(node) ? kWhile : kKernel;
}

// Each output needs a buffer of its own. This adds a copy for one that is an
// input, a constant, a subgraph's result, or another output.
void CopyBorrowedOutputs(Graph& graph) {
  std::vector<bool> available(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (const ValueId id : node.outputs)
      available[id] = node.subgraphs.empty();
  }
  for (ValueId& output : graph.outputs) {
    if (available[output]) {
      available[output] = false;
      continue;
    }
    graph::Value copy = {graph.values[output].name, graph.values[output].type};
    Node& node = graph.nodes.emplace_back(ops::MakeNode(
        ops::MakeOp(ops::Reshape{}), {output}, {.dims = copy.type.shape}));
    output = static_cast<ValueId>(graph.values.size());
    node.name = copy.name;
    node.outputs = {output};
    graph.values.push_back(std::move(copy));
  }
}

// The copies of outputs come last, and stand for no node of the model.
void NameSources(Lineage& lineage, Program& program) {
  for (size_t i = 0; i < lineage.nodes.size(); ++i) {
    Lineage::Node& source = lineage.nodes[i];
    program.nodes[i].source_names = std::move(source.names);
    for (size_t k = 0; k < source.subgraphs.size(); ++k) {
      NameSources(source.subgraphs[k], program.nodes[i].subprograms[k]);
    }
  }
}

}  // namespace

ProgramCompiler::ProgramCompiler(ops::Isa isa,
                                 const ops::HalfGemmKernel* half_gemm,
                                 const std::vector<graph::SymbolInfo>& symbols,
                                 size_t max_weight_bytes)
    : isa_(isa), half_gemm_(half_gemm), weights_(max_weight_bytes) {
  for (const graph::SymbolInfo& symbol : symbols) {
    typical_symbols_.push_back(symbol.typical);
  }
}

absl::StatusOr<Program> ProgramCompiler::Compile(Graph graph) {
  passes::RemoveDeadNodes(graph);
  Lineage lineage = Lineage::Of(graph);
  if (isa_ != ops::Isa::kReference) {
    WEEBILL_RETURN_IF_ERROR(passes::Normalize(graph));
    lineage.Follow(graph);
    if (half_gemm_ != nullptr) passes::AllowHalfProducts(graph, *half_gemm_);
    WEEBILL_RETURN_IF_ERROR(passes::Fuse(graph));
    lineage.Follow(graph);
  }
  nodes_listed_ = 0;
  WEEBILL_ASSIGN_OR_RETURN(Program program, Prepare(std::move(graph)));
  NameSources(lineage, program);
  return program;
}

absl::StatusOr<Program> ProgramCompiler::Prepare(Graph graph) {
  CopyBorrowedOutputs(graph);
  std::sort(graph.input_symbols.begin(), graph.input_symbols.end());
  Program program = {.graph = std::move(graph),
                     .wants_reference = isa_ == ops::Isa::kReference};
  for (Node& node : program.graph.nodes) {
    absl::StatusOr<ProgramNode> prepared = PrepareNode(program.graph, node);
    if (!prepared.ok())
      return graph::WithContext(prepared.status(), Describe(node));
    program.nodes.push_back(*std::move(prepared));
  }
  LayOut(program, typical_symbols_);
  DropPackedConstants(program);
  return program;
}

absl::StatusOr<ProgramNode> ProgramCompiler::PrepareNode(const Graph& graph,
                                                         Node& node) {
  ProgramNode prepared = {.kind = KindOf(node), .listed_as = nodes_listed_++};
  WEEBILL_ASSIGN_OR_RETURN(
      prepared.kernel, ops::OpOf(node).Prepare(
                           ops::PrepareContext(graph, node, isa_, weights_)));
  // Frames search these. `ReadDims` makes its own in order.
  std::sort(node.binds.begin(), node.binds.end());
  for (Graph& subgraph : std::exchange(node.subgraphs, {})) {
    WEEBILL_ASSIGN_OR_RETURN(prepared.subprograms.emplace_back(),
                             Prepare(std::move(subgraph)));
  }
  return prepared;
}

void ProgramCompiler::DropPackedConstants(Program& program) {
  std::vector<bool> read(program.graph.values.size());
  for (size_t i = 0; i < program.nodes.size(); ++i) {
    const ops::Kernel* kernel = program.nodes[i].kernel.get();
    const graph::ValueIds& inputs = program.graph.nodes[i].inputs;
    for (int k = 0; k < inputs.size(); ++k) {
      if (inputs[k] != kNoValue && (!kernel || kernel->ReadsInput(k))) {
        read[inputs[k]] = true;
      }
    }
  }
  for (size_t id = 0; id < read.size(); ++id) {
    std::optional<graph::Constant>& constant =
        program.graph.values[id].constant;
    if (!constant) continue;
    if (read[id]) {
      kept_constants_[constant->data.get()] = constant->bytes;
    } else {
      constant->data = nullptr;
    }
  }
}

size_t ProgramCompiler::weight_bytes() const {
  size_t total = weights_.bytes();
  for (const auto& [address, bytes] : kept_constants_) total += bytes;
  return total;
}

}  // namespace weebill::engine
