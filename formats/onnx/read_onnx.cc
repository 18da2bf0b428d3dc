#include "formats/onnx/read_onnx.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/errors.h"
#include "formats/onnx/blockers.h"
#include "formats/onnx/graph_reader.h"
#include "formats/onnx/input_symbols.h"
#include "formats/onnx/quantized/fold_quantization.h"
#include "formats/ports.h"

namespace weebill::formats::onnx {
namespace {

using graph::Port;

Port PortNamed(std::string_view name) {
  return {std::string(name), std::string(name)};
}

absl::Status CheckNames(const GraphMessage& graph, const ReadOptions& options) {
  std::vector<Port> inputs;
  inputs.reserve(graph.inputs.size());
  for (const ValueInfo& input : graph.inputs) {
    inputs.push_back(PortNamed(input.name));
  }
  std::vector<Port> tensors;
  if (!options.outputs.empty()) {
    for (const ValueInfo& output : graph.outputs) {
      tensors.push_back(PortNamed(output.name));
    }
    tensors.insert(tensors.end(), inputs.begin(), inputs.end());
    for (const NodeMessage& node : graph.nodes) {
      for (const std::string_view name : node.outputs) {
        if (!name.empty()) tensors.push_back(PortNamed(name));
      }
    }
    for (const auto& [name, tensor] : graph.initializers) {
      tensors.push_back(PortNamed(name));
    }
  }
  return CheckOptionNames(options, inputs, tensors);
}

std::vector<ValueInfo> ChooseOutputs(const GraphMessage& graph,
                                     const ReadOptions& options) {
  if (options.outputs.empty()) return graph.outputs;
  std::vector<ValueInfo> chosen;
  for (const std::string& name : options.outputs) {
    const auto declared =
        std::ranges::find(graph.outputs, name, &ValueInfo::name);
    chosen.push_back(declared != graph.outputs.end() ? *declared
                                                     : ValueInfo{name});
  }
  return chosen;
}

// What an app receives for an output.
absl::StatusOr<ValueId> AddOutput(ops::GraphBuilder& builder,
                                  const ValueInfo& info,
                                  const Binding& binding) {
  if (binding.value == kNoValue) {
    return Unsupported("it is no tensor, and only tensors are supported");
  }
  const DataType type =
      info.type == DataType::kUndefined ? binding.type : info.type;
  WEEBILL_ASSIGN_OR_RETURN(const ElementType outer, OuterElement(type));
  const TensorType made = builder.type(binding.value);
  if (made.element != *InnerElement(type)) {
    return Invalid("the file declares ", DataTypeName(type),
                   ", but its nodes make ", ToString(made));
  }
  if (made.element == outer) return binding.value;
  return Arithmetic(builder).Convert(binding.value, {outer});
}

// Reads a model, again if need be: to share symbols between inputs, or to keep
// the other branch of an If.
class ModelReader {
 public:
  ModelReader(const ModelMessage& file, const graph::Constant& bytes,
              const ReadOptions& options)
      : file_(file),
        options_(options),
        tensors_(bytes, options.path, options.external_files),
        outputs_(ChooseOutputs(file.graph, options)) {
    for (const ValueInfo& output : outputs_) names_.push_back(output.name);
  }

  absl::StatusOr<graph::Module> Read();

 private:
  absl::StatusOr<DeclaredInput> DeclareInput(const ValueInfo& info,
                                             ops::ModuleBuilder& module);
  absl::Status AddInput(GraphReader& reader, const ValueInfo& info,
                        std::vector<Port>& ports);
  absl::StatusOr<graph::Module> ReadOnce(ModelState& model);
  bool HasDeclaredRanks(const graph::Module& module) const;
  absl::StatusOr<graph::Module> ReadChoosingBranches();

  const ModelMessage& file_;
  const ReadOptions& options_;
  TensorDecoder tensors_;
  std::vector<ValueInfo> outputs_;
  Names names_;  // Of the outputs.
  InputSymbols symbols_;
};

absl::StatusOr<DeclaredInput> ModelReader::DeclareInput(
    const ValueInfo& info, ops::ModuleBuilder& module) {
  if (!info.is_tensor) {
    return Unsupported(
        "it is a sequence, a map or an optional, but only tensors are "
        "supported");
  }
  DeclaredInput input = {PortNamed(info.name), {}, info.extents, info.has_rank};
  WEEBILL_ASSIGN_OR_RETURN(input.encoding.element, OuterElement(info.type));
  if (!info.has_rank && !options_.shapes.contains(input.port.name)) {
    const auto fixed = options_.constants.find(input.port.name);
    if (fixed == options_.constants.end()) {
      return Unsupported(
          "the file does not state its rank, so give it a shape when the "
          "model is loaded");
    }
    input.shape.assign(fixed->second.type.rank(), kDynamicExtent);
  }
  input.named_symbol = [this, &info, &module](
                           size_t axis, int64_t typical) -> std::optional<Dim> {
    if (axis >= info.extent_names.size()) return std::nullopt;
    const std::string_view name = info.extent_names[axis];
    // These say only that the size is unknown.
    if (name.empty() || name == "?" || name == "None" || name == "-1") {
      return std::nullopt;
    }
    return symbols_.Next(module, name, typical);
  };
  return input;
}

absl::Status ModelReader::AddInput(GraphReader& reader, const ValueInfo& info,
                                   std::vector<Port>& ports) {
  const std::string name(info.name);
  // Old exporters list all weights as inputs. One is that only on request.
  if (file_.graph.initializers.contains(info.name) &&
      !options_.shapes.contains(name) && !options_.constants.contains(name)) {
    return absl::OkStatus();
  }
  ops::GraphBuilder& builder = reader.builder();
  const absl::StatusOr<DeclaredInput> input =
      DeclareInput(info, builder.module());
  if (!input.ok()) {
    return InNamed(input.status(), "input", name);
  }
  builder.set_scope(reader.model().names.Claim(name));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId value,
                           Arithmetic(builder).Convert(
                               AddEntryInput(builder, *input, options_, ports),
                               {*InnerElement(info.type)}));
  reader.Define(info.name, {value, info.type});
  return absl::OkStatus();
}

absl::StatusOr<graph::Module> ModelReader::ReadOnce(ModelState& model) {
  symbols_.StartReading();
  ops::GraphBuilder builder(model.module);
  GraphReader reader(model, file_.graph, builder, nullptr);
  graph::EntryPoint entry = {"main"};
  for (const ValueInfo& input : file_.graph.inputs) {
    WEEBILL_RETURN_IF_ERROR(AddInput(reader, input, entry.inputs));
  }
  WEEBILL_ASSIGN_OR_RETURN(const Bindings results, reader.Read(names_));
  ValueIds values;
  for (size_t i = 0; i < results.size(); ++i) {
    const Port& port = entry.outputs.emplace_back(PortNamed(names_[i]));
    builder.set_scope(port.name);
    const absl::StatusOr<ValueId> value =
        AddOutput(builder, outputs_[i], results[i]);
    if (!value.ok()) {
      return InNamed(value.status(), "output", port.name);
    }
    values.push_back(*value);
  }
  entry.graph = std::move(builder).Finish(std::move(values));
  WEEBILL_RETURN_IF_ERROR(FoldQuantization(entry.graph, model.module));
  model.module.module().entry_points.push_back(std::move(entry));
  return std::move(model.module.module());
}

bool ModelReader::HasDeclaredRanks(const graph::Module& module) const {
  const graph::Graph& graph = module.entry_points[0].graph;
  return std::ranges::equal(
      outputs_, graph.outputs, [&](const ValueInfo& info, ValueId value) {
        return !info.has_rank ||
               info.extents.size() == graph.values[value].type.rank();
      });
}

// Searches the choices of branch, the latest first, for a reading that works.
absl::StatusOr<graph::Module> ModelReader::ReadChoosingBranches() {
  constexpr int kMostReadings = 8;
  std::set<const NodeMessage*> second_branches;
  absl::StatusOr<graph::Module> fallback;
  for (int reading = 0; reading < kMostReadings; ++reading) {
    ModelState model = {file_, tensors_, ops::ModuleBuilder(options_.limits),
                        second_branches};
    model.custom_operators = options_.custom_operators;
    model.module.AddModelBytes(tensors_.external_bytes());
    absl::StatusOr<graph::Module> module = ReadOnce(model);
    if (absl::IsResourceExhausted(module.status()) ||
        (module.ok() && HasDeclaredRanks(*module))) {
      return module;
    }
    if (reading == 0 || (module.ok() && !fallback.ok())) {
      fallback = std::move(module);
    }
    std::vector<const NodeMessage*>& guesses = model.guesses;
    while (!guesses.empty() && second_branches.erase(guesses.back()) > 0) {
      guesses.pop_back();
    }
    if (guesses.empty()) break;
    second_branches.insert(guesses.back());
  }
  return fallback;
}

absl::StatusOr<graph::Module> ModelReader::Read() {
  WEEBILL_RETURN_IF_ERROR(CheckNames(file_.graph, options_));
  std::vector<const NodeMessage*> nodes;
  if (options_.outputs.empty()) {
    for (const NodeMessage& node : file_.graph.nodes) nodes.push_back(&node);
  } else {
    nodes = FindNeeded(file_.graph, names_).nodes;
  }
  WEEBILL_RETURN_IF_ERROR(
      CheckSupported(file_, nodes, options_.custom_operators));
  if (outputs_.empty()) return Invalid("the model has no outputs");

  {
    absl::StatusOr<graph::Module> apart = ReadChoosingBranches();
    // Symbols apart may also be why it failed.
    if (!(apart.ok() ? symbols_.JoinMatched(*apart) : symbols_.JoinAll())) {
      return apart;
    }
  }
  return ReadChoosingBranches();
}

}  // namespace

absl::StatusOr<graph::Module> ReadOnnx(const graph::Constant& bytes,
                                       const ReadOptions& options) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ModelMessage file,
      ParseModel({bytes.as<char>().data(), bytes.bytes}, options.limits));
  return ModelReader(file, bytes, options).Read();
}

}  // namespace weebill::formats::onnx
