#include "engine/compile/program_compiler.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/compile/lineage.h"
#include "engine/compile/segments.h"
#include "ops/control/control_flow.h"
#include "ops/control/dim_values.h"
#include "ops/control/variable.h"
#include "ops/kernels/selection.h"
#include "ops/movement/reshape.h"
#include "ops/product/stored_weights.h"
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

// Roughly the nanoseconds that packing the graph's constants will take.
int64_t PackingCost(const Graph& graph) {
  size_t bytes = 0;
  for (const graph::Value& value : graph.values) {
    // Every float kernel but Winograd's uses a file's panels as they are.
    if (value.constant &&
        value.constant->layout != graph::Layout::kFloatPanels) {
      bytes += value.constant->bytes;
    }
  }
  return static_cast<int64_t>(bytes / 2);
}

}  // namespace

ProgramCompiler::ProgramCompiler(Options options,
                                 const std::vector<graph::SymbolInfo>& symbols)
    : options_(std::move(options)),
      scheduler_(options_.threads),
      weights_(options_.max_weight_bytes) {
  for (const graph::SymbolInfo& symbol : symbols) {
    typical_symbols_.push_back(symbol.typical);
  }
}

absl::StatusOr<Program> ProgramCompiler::Compile(Graph graph) {
  passes::RemoveDeadNodes(graph);
  Lineage lineage = Lineage::Of(graph);
  if (options_.isa != ops::Isa::kReference) {
    // A build for some models reads only .wbm files, which are normalized.
    if (ops::kKeepsAll && !options_.normalized) {
      WEEBILL_RETURN_IF_ERROR(passes::Normalize(graph, options_.limits));
      lineage.Follow(graph);
    }
    if (options_.half_gemm != nullptr)
      passes::AllowHalfProducts(graph, *options_.half_gemm);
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
                     .wants_reference = options_.isa == ops::Isa::kReference};
  WEEBILL_RETURN_IF_ERROR(PrepareKernels(program));
  for (size_t i = 0; i < program.nodes.size(); ++i) {
    Node& node = program.graph.nodes[i];
    const absl::Status status = PrepareSubgraphs(node, program.nodes[i]);
    if (!status.ok()) return graph::WithContext(status, Describe(node));
  }
  LayOut(program, typical_symbols_);
  WEEBILL_RETURN_IF_ERROR(SettleConstants(program));
  return program;
}

absl::Status ProgramCompiler::PrepareKernels(Program& program) {
  const Graph& graph = program.graph;
  program.nodes.resize(graph.nodes.size());
  std::vector<absl::Status> statuses(graph.nodes.size());
  const auto prepare = [&](int /*thread*/, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      statuses[i] = PrepareKernel(graph, graph.nodes[i], program.nodes[i]);
      if (!statuses[i].ok()) break;
    }
    return absl::OkStatus();
  };
  // Starting the first helper thread takes about this long.
  constexpr int64_t kLeastThreadedCost = 300'000;
  const int64_t cost = PackingCost(graph);
  WEEBILL_RETURN_IF_ERROR(scheduler_.Run(cost >= kLeastThreadedCost, [&] {
    return scheduler_.RunStep(std::ssize(graph.nodes), cost, prepare);
  }));
  // The first error, whichever thread met it.
  for (size_t i = 0; i < statuses.size(); ++i) {
    if (statuses[i].ok()) continue;
    return graph::WithContext(statuses[i], Describe(graph.nodes[i]));
  }
  return absl::OkStatus();
}

absl::Status ProgramCompiler::PrepareKernel(const Graph& graph,
                                            const Node& node,
                                            ProgramNode& prepared) {
  prepared.kind = KindOf(node);
  const ops::PrepareContext in(graph, node, options_.isa, weights_);
  const auto* custom =
      ops::Keeps(ops::Custom::kName) ? ops::As<ops::Custom>(node) : nullptr;
  WEEBILL_ASSIGN_OR_RETURN(
      prepared.kernel,
      custom != nullptr ? options_.custom_operators.Prepare(custom->attrs, in)
                        : ops::OpOf(node).Prepare(in));
  for (const ValueId id : node.inputs) {
    if (id == kNoValue || !graph.values[id].constant) continue;
    const graph::Constant& constant = *graph.values[id].constant;
    if (!weights_.HasPacked(constant)) continue;
    memory::ReleasePages(options_.source, constant.data.get(), constant.bytes);
  }
  return absl::OkStatus();
}

absl::Status ProgramCompiler::PrepareSubgraphs(Node& node,
                                               ProgramNode& prepared) {
  prepared.listed_as = nodes_listed_++;
  // Frames search those of control flow.
  if (prepared.kind != ProgramNode::Kind::kReadDims)
    std::ranges::sort(node.binds);
  for (Graph& subgraph : std::exchange(node.subgraphs, {})) {
    WEEBILL_ASSIGN_OR_RETURN(prepared.subprograms.emplace_back(),
                             Prepare(std::move(subgraph)));
  }
  return absl::OkStatus();
}

// Drops the constants that kernels have copied, and unpacks those that a kernel
// will read as plain tensors.
absl::Status ProgramCompiler::SettleConstants(Program& program) {
  std::vector<bool> used(program.graph.values.size());
  std::vector<bool> read(used.size());
  for (size_t i = 0; i < program.nodes.size(); ++i) {
    const ops::Kernel* kernel = program.nodes[i].kernel.get();
    const graph::ValueIds& inputs = program.graph.nodes[i].inputs;
    for (int k = 0; k < inputs.size(); ++k) {
      if (inputs[k] == kNoValue) continue;
      used[inputs[k]] = true;
      if (!kernel || kernel->ReadsInput(k)) read[inputs[k]] = true;
    }
  }
  for (size_t id = 0; id < read.size(); ++id) {
    graph::Value& value = program.graph.values[id];
    if (!value.constant) continue;
    const graph::Constant constant = *value.constant;
    const bool in_panels = constant.layout != graph::Layout::kRowMajor;
    if (in_panels && read[id]) {
      const size_t bytes =
          *ops::StoredBytes(value.type, graph::Layout::kRowMajor);
      WEEBILL_ASSIGN_OR_RETURN(
          value.constant,
          weights_.Pack(constant, ToString(value.type), bytes, [&](void* to) {
            std::memcpy(to, ops::RowMajor(value).data.get(), bytes);
          }));
    } else if (read[id] ||
               (used[id] && in_panels && !weights_.HasPacked(constant))) {
      kept_constants_[constant.data.get()] = constant.bytes;
    } else {
      value.constant->data = nullptr;
    }
  }
  return absl::OkStatus();
}

size_t ProgramCompiler::weight_bytes() const {
  size_t total = weights_.bytes();
  for (const auto& [address, bytes] : kept_constants_) total += bytes;
  return total;
}

}  // namespace weebill::engine
