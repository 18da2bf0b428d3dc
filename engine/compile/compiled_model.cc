#include "engine/compile/compiled_model.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "engine/compile/describe.h"
#include "engine/compile/load_log.h"
#include "engine/compile/module_size.h"
#include "engine/compile/program_compiler.h"
#include "passes/edges.h"

namespace weebill::engine {
namespace {

absl::StatusOr<ops::Isa> ChooseIsa(std::optional<Isa> cap) {
  const ops::Isa best = ops::BestIsa();
  if (!cap) return best;
  const auto wanted = static_cast<ops::Isa>(*cap);
  if (ops::IsaIncludes(best, wanted)) return wanted;
  if (*cap <= Isa::kAvx512Vnni && ops::IsaIncludes(wanted, best)) return best;
  return graph::Invalid("the instruction set ", IsaName(*cap),
                        " is for another kind of CPU; this one has ",
                        ops::IsaName(best));
}

// One a line, from any system's text file.
std::vector<std::string> SplitLabels(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  std::vector<std::string> labels;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    labels.emplace_back(line);
  }
  return labels;
}

// Converts one side of an entry point. Removes from `unused_layouts` each name
// that it meets.
absl::Status AdaptSide(graph::Graph& graph, passes::Side side,
                       std::vector<graph::Port>& ports,
                       const LoadOptions& options,
                       std::set<std::string>& unused_layouts) {
  const bool to_float = side == passes::Side::kInput ? options.float_inputs
                                                     : options.float_outputs;
  const auto type_of = [&](size_t i) -> const graph::TensorType& {
    return graph.values[passes::EdgesOf(graph, side)[i]].type;
  };
  const std::vector<bool> found = passes::FindChannelsFirst(graph, side);
  std::vector<passes::EdgeChange> changes(ports.size(), {.to_float = to_float});
  for (size_t i = 0; i < ports.size(); ++i) {
    // An app counts on a whole byte or more for each element.
    if (type_of(i).element == graph::ElementType::kInt4) {
      return graph::Unsupported("'", ports[i].name,
                                "' is int4, which only weights may be");
    }
    const bool nchw = ports[i].channels_first.value_or(found[i]);
    for (const std::string& name : {ports[i].tensor_name, ports[i].name}) {
      const auto asked = options.layouts.find(name);
      if (asked == options.layouts.end()) continue;
      unused_layouts.erase(name);
      if (type_of(i).rank() != 4) {
        return graph::Invalid("a layout needs rank 4, but '", name, "' is ",
                              ToString(type_of(i)));
      }
      if ((asked->second == ImageLayout::kNchw) != nchw)
        changes[i].to_channels_first = !nchw;
    }
    ports[i].channels_first = changes[i].to_channels_first.value_or(nchw);
  }
  return passes::ChangeEdges(graph, side, changes);
}

std::vector<TensorInfo> DescribePorts(const graph::Graph& graph,
                                      const graph::ValueIds& ids,
                                      const std::vector<graph::Port>& ports) {
  std::vector<TensorInfo> infos;
  for (size_t i = 0; i < ports.size(); ++i) {
    const graph::Port& port = ports[i];
    TensorInfo& info = infos.emplace_back(
        DescribeTensor(port.name, graph.values[ids[i]].type));
    info.tensor_name = port.tensor_name;
    info.layout =
        *port.channels_first ? ImageLayout::kNchw : ImageLayout::kNhwc;
    info.mean = port.mean;
    info.deviation = port.deviation;
    info.labels = SplitLabels(port.labels);
  }
  return infos;
}

// A run would otherwise fill the memory limit with them before it failed.
absl::Status CheckVariablesFit(const std::vector<graph::Variable>& variables,
                               size_t limit) {
  size_t room = limit;
  for (const graph::Variable& variable : variables) {
    const graph::Dim count = graph::ElementCount(variable.type.shape);
    if (!count.is_static()) continue;
    const size_t bytes = graph::ByteSize(variable.type.element, count.value());
    if (bytes > room) {
      return graph::TooLarge("the variables exceed the memory limit of ", limit,
                             " bytes, at '", variable.name, "'");
    }
    room -= bytes;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckThreadCount(int threads) {
  constexpr int kMaxThreads = 256;
  if (threads >= 1 && threads <= kMaxThreads) return absl::OkStatus();
  return graph::Invalid("the number of threads is ", threads,
                        ", but must be from 1 to ", kMaxThreads);
}

absl::Status AdaptEdges(graph::Module& module, const LoadOptions& options) {
  if (module.entry_points.empty())
    return graph::Invalid("the model has no graph");
  std::set<std::string> unused_layouts;
  for (const auto& [name, layout] : options.layouts)
    unused_layouts.insert(name);
  for (graph::EntryPoint& entry : module.entry_points) {
    const size_t nodes = entry.graph.nodes.size();
    WEEBILL_RETURN_IF_ERROR(AdaptSide(entry.graph, passes::Side::kInput,
                                      entry.inputs, options, unused_layouts));
    WEEBILL_RETURN_IF_ERROR(AdaptSide(entry.graph, passes::Side::kOutput,
                                      entry.outputs, options, unused_layouts));
    if (module.normalized && entry.graph.nodes.size() != nodes) {
      passes::MergeEdgeChanges(entry.graph);
    }
  }
  if (unused_layouts.empty()) return absl::OkStatus();
  std::vector<std::string_view> choices;
  const graph::EntryPoint& first = module.entry_points[0];
  for (const auto* ports : {&first.inputs, &first.outputs}) {
    for (const graph::Port& port : *ports) choices.push_back(port.name);
  }
  return NoSuch("input or output", *unused_layouts.begin(), choices);
}

absl::StatusOr<Model> CompiledModel::Compile(graph::Module module,
                                             const LoadOptions& options,
                                             const memory::MappedFile& source,
                                             Status cache_status) {
  WEEBILL_ASSIGN_OR_RETURN(const ops::Isa isa, ChooseIsa(options.isa));
  WEEBILL_RETURN_IF_ERROR(CheckThreadCount(options.threads));
  WEEBILL_RETURN_IF_ERROR(
      CheckVariablesFit(module.variables, options.limits.max_memory_bytes));
  WEEBILL_RETURN_IF_ERROR(AdaptEdges(module, options));
  auto model = std::make_shared<CompiledModel>(
      CompiledModel{static_cast<Isa>(isa), options.limits});

  const ops::HalfGemmKernel* half_gemm =
      options.fp16_arithmetic ? ops::ChooseHalfGemm(isa) : nullptr;
  model->fp16_arithmetic = half_gemm != nullptr;
  const size_t module_bytes = ModuleBytes(module);
  ProgramCompiler compiler(
      {.isa = isa,
       .half_gemm = half_gemm,
       .threads = options.threads,
       .normalized = module.normalized,
       .limits = BuildLimitsOf(options.limits, module_bytes),
       .max_weight_bytes = MaxWeightBytes(options.limits, module_bytes),
       .source = source,
       .custom_operators = Registry(options.custom_operators)},
      module.symbols);
  for (graph::EntryPoint& entry : module.entry_points) {
    const graph::Graph& graph = entry.graph;
    model->entry_points.push_back(
        {entry.name, DescribePorts(graph, graph.inputs, entry.inputs),
         DescribePorts(graph, graph.outputs, entry.outputs)});
    WEEBILL_ASSIGN_OR_RETURN(model->programs.emplace_back(),
                             compiler.Compile(std::move(entry.graph)));
  }
  model->entry_directory = Directory(model->entry_points);
  for (const EntryPoint& entry : model->entry_points) {
    model->input_directories.emplace_back("input", entry.inputs);
    model->output_directories.emplace_back("output", entry.outputs);
  }
  for (graph::Graph& initializer : module.initializers) {
    WEEBILL_ASSIGN_OR_RETURN(model->initializers.emplace_back(),
                             compiler.Compile(std::move(initializer)));
  }
  for (const graph::Variable& variable : module.variables) {
    model->variable_infos.push_back(
        DescribeTensor(variable.name, variable.type));
  }
  model->variables = std::move(module.variables);
  model->requirements = std::move(module.requirements);
  model->symbol_count = module.symbols.size();
  model->weight_bytes = compiler.weight_bytes();
  model->cache_status = std::move(cache_status);
  LogLoaded(*model, options);
  return Model(std::move(model));
}

}  // namespace weebill::engine
