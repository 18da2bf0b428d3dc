#include "formats/native/read_native.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/errors.h"
#include "formats/native/graph_reader.h"
#include "formats/ports.h"

namespace weebill::formats::native {
namespace {

using graph::Port;
using PortTables = flatbuffers::Vector<flatbuffers::Offset<fb::Port>>;

absl::StatusOr<std::vector<Port>> ReadPorts(File& file,
                                            const PortTables* tables) {
  std::vector<Port> ports;
  for (int i = 0; i < SizeOf(tables); ++i) {
    const fb::Port& table = *tables->Get(i);
    const std::span mean = file.List(table.mean());
    const std::span deviation = file.List(table.deviation());
    const Port& port = ports.emplace_back(
        Port{.name = file.Text(table.name()),
             .tensor_name = file.Text(table.tensor_name()),
             .mean = {mean.begin(), mean.end()},
             .deviation = {deviation.begin(), deviation.end()},
             .labels = file.Text(table.labels()),
             .channels_first = table.channels_first()});
    const auto usable = [](float offset, float divisor) {
      return std::isfinite(offset) && std::isnormal(divisor);
    };
    if (!std::ranges::equal(mean, deviation, usable)) {
      return graph::Invalid("'", port.name,
                            "' needs a finite mean for each deviation, and no "
                            "deviation of 0");
    }
  }
  return ports;
}

// The extents that the options give an input, if any.
std::optional<std::vector<int64_t>> AskedShape(const ReadOptions& options,
                                               const Port& port) {
  if (const FixedInput* fixed = OptionFor(options.constants, port)) {
    return graph::StaticValues(fixed->type.shape);
  }
  if (const auto* shape = OptionFor(options.shapes, port)) return *shape;
  return std::nullopt;
}

template <typename T>
const T* TableAt(const flatbuffers::Vector<flatbuffers::Offset<T>>* list,
                 int64_t index) {
  return index >= 0 && index < SizeOf(list) ? list->Get(index) : nullptr;
}

// Passes over what is wrong, which reading the graph then reports.
void AddPins(const fb::Model& model, const fb::Value& input,
             graph::Extents asked, Pins& pins) {
  const fb::Type* type = TableAt(model.types(), input.type());
  if (type == nullptr || SizeOf(type->shape()) != asked.size()) return;
  for (size_t axis = 0; axis < asked.size(); ++axis) {
    const fb::Dim* dim = TableAt(model.dims(), type->shape()->Get(axis));
    if (dim != nullptr && dim->kind() == fb::DimKind::kSymbol &&
        asked[axis] >= 0) {
      pins.emplace(dim->a(), asked[axis]);
    }
  }
}

// The entry points without their graphs, and what the options pin in them.
absl::StatusOr<std::vector<graph::EntryPoint>> OutlineEntries(
    File& file, const ReadOptions& options, Pins& pins) {
  const fb::Model& model = file.model();
  std::vector<graph::EntryPoint> entries(SizeOf(model.entry_points()));
  for (size_t e = 0; e < entries.size(); ++e) {
    const fb::EntryPoint& table = *model.entry_points()->Get(e);
    graph::EntryPoint& entry = entries[e];
    entry.name = file.Text(table.name());
    WEEBILL_ASSIGN_OR_RETURN(entry.inputs, ReadPorts(file, table.inputs()));
    WEEBILL_ASSIGN_OR_RETURN(entry.outputs, ReadPorts(file, table.outputs()));
    const fb::Graph* graph = TableAt(model.graphs(), table.graph());
    for (int i = 0; graph != nullptr && i < entry.inputs.size(); ++i) {
      const auto asked = AskedShape(options, entry.inputs[i]);
      const fb::Value* input = TableAt(graph->inputs(), i);
      if (asked && input != nullptr) AddPins(model, *input, *asked, pins);
    }
  }
  return entries;
}

// Whether the input has the shape asked for, now that the pins are in place.
absl::Status CheckAskedShape(const graph::TensorType& type,
                             graph::Extents asked) {
  const auto agrees = [](int64_t extent, const graph::Dim& dim) {
    return extent == kDynamicExtent ? !dim.is_static() : dim == extent;
  };
  if (std::ranges::equal(asked, type.shape, agrees)) return absl::OkStatus();
  return graph::Invalid(
      "the shape given is ", graph::ToString(asked), ", but the file takes ",
      ToString(type),
      "; to change a static dimension, convert the source with that shape");
}

absl::Status FixInput(ModelReader& model, const FixedInput& fixed,
                      graph::Value& input) {
  if (fixed.type.element != input.type.element) {
    return graph::Invalid("the constant given is ", ToString(fixed.type),
                          ", but the model takes ", ToString(input.type));
  }
  input.constant = fixed.data;
  if (fixed.data.bytes == 0) {  // So that no kernel sees a null pointer.
    WEEBILL_ASSIGN_OR_RETURN(input.constant,
                             model.builder().NewConstant(0, [](void*) {}));
  }
  return absl::OkStatus();
}

absl::Status ApplyToInput(ModelReader& model, const ReadOptions& options,
                          const Port& port, graph::Value& input) {
  if (input.type.element == graph::ElementType::kInt4) {
    return graph::Invalid("an input cannot be of type int4");
  }
  if (const auto asked = AskedShape(options, port)) {
    WEEBILL_RETURN_IF_ERROR(CheckAskedShape(input.type, *asked));
  }
  const FixedInput* fixed = OptionFor(options.constants, port);
  return fixed != nullptr ? FixInput(model, *fixed, input) : absl::OkStatus();
}

absl::Status ApplyToInputs(ModelReader& model, const ReadOptions& options,
                           graph::EntryPoint& entry) {
  const graph::ValueIds ids = std::exchange(entry.graph.inputs, {});
  std::vector<Port> ports = std::exchange(entry.inputs, {});
  for (size_t i = 0; i < ids.size(); ++i) {
    graph::Value& input = entry.graph.values[ids[i]];
    const absl::Status status = ApplyToInput(model, options, ports[i], input);
    if (!status.ok()) {
      return InNamed(status, "input", ports[i].name);
    }
    if (input.constant) continue;
    entry.graph.inputs.push_back(ids[i]);
    entry.inputs.push_back(std::move(ports[i]));
  }
  return absl::OkStatus();
}

// Replaces the outputs by those of the options that this entry point has, if
// any. Appends all that could have been chosen to `choices`.
absl::Status ApplyToOutputs(ModelReader& model, const ReadOptions& options,
                            graph::EntryPoint& entry,
                            std::vector<Port>& choices) {
  graph::Graph& graph = entry.graph;
  graph::ValueIds ids = graph.outputs;
  ids.insert(ids.end(), graph.inputs.begin(), graph.inputs.end());
  std::vector<Port> ports = entry.outputs;
  ports.insert(ports.end(), entry.inputs.begin(), entry.inputs.end());
  for (graph::ValueId id = 0; id < graph.values.size(); ++id) {
    ids.push_back(id);
    ports.push_back({graph.values[id].name, graph.values[id].name});
  }
  choices.insert(choices.end(), ports.begin(), ports.end());
  const std::vector<int> chosen = ChosenOutputs(options, ports);
  if (chosen.empty()) return absl::OkStatus();
  graph.outputs.clear();
  entry.outputs.clear();
  for (const int i : chosen) {
    WEEBILL_ASSIGN_OR_RETURN(const graph::ValueId id,
                             Unpacked(model, graph, ids[i]));
    graph.outputs.push_back(id);
    entry.outputs.push_back(ports[i]);
  }
  return absl::OkStatus();
}

absl::Status ReadEntryGraph(ModelReader& model, int64_t index, const Pins& pins,
                            graph::EntryPoint& entry) {
  WEEBILL_ASSIGN_OR_RETURN(entry.graph, ReadGraph(model, index, pins));
  if (entry.graph.inputs.size() == entry.inputs.size() &&
      entry.graph.outputs.size() == entry.outputs.size()) {
    return absl::OkStatus();
  }
  return graph::Invalid("entry point '", entry.name,
                        "' does not name each input and output once");
}

absl::StatusOr<graph::Module> ReadModule(File& file,
                                         const ReadOptions& options) {
  Pins pins;
  WEEBILL_ASSIGN_OR_RETURN(std::vector<graph::EntryPoint> entries,
                           OutlineEntries(file, options, pins));
  ModelReader model(file, options.limits);
  WEEBILL_RETURN_IF_ERROR(model.ReadLists(pins));
  std::vector<Port> inputs;
  std::vector<Port> tensors;
  for (size_t e = 0; e < entries.size(); ++e) {
    graph::EntryPoint& entry = entries[e];
    WEEBILL_RETURN_IF_ERROR(ReadEntryGraph(
        model, file.model().entry_points()->Get(e)->graph(), pins, entry));
    inputs.insert(inputs.end(), entry.inputs.begin(), entry.inputs.end());
    WEEBILL_RETURN_IF_ERROR(ApplyToInputs(model, options, entry));
    if (options.outputs.empty()) continue;
    WEEBILL_RETURN_IF_ERROR(ApplyToOutputs(model, options, entry, tensors));
  }
  WEEBILL_RETURN_IF_ERROR(CheckOptionNames(options, inputs, tensors));

  graph::Module& module = model.builder().module();
  for (const uint32_t index : file.List(file.model().initializers())) {
    WEEBILL_ASSIGN_OR_RETURN(graph::Graph graph, ReadGraph(model, index));
    if (!graph.inputs.empty() || !graph.outputs.empty()) {
      return graph::Invalid("an initializer cannot have inputs or outputs");
    }
    module.initializers.push_back(std::move(graph));
  }
  const auto* requirements = file.model().requirements();
  for (int i = 0; i < SizeOf(requirements); ++i) {
    module.requirements.push_back(file.Text(requirements->Get(i)));
  }
  module.entry_points = std::move(entries);
  module.normalized = true;
  return std::move(module);
}

}  // namespace

bool IsNative(const graph::Constant& bytes) {
  return bytes.bytes >= offsetof(Header, version) &&
         fb::ModelBufferHasIdentifier(bytes.data.get());
}

absl::StatusOr<graph::Module> ReadNative(const graph::Constant& bytes,
                                         const ReadOptions& options) {
  WEEBILL_ASSIGN_OR_RETURN(File file, File::Open(bytes));
  absl::StatusOr<graph::Module> module = ReadModule(file, options);
  if (!file.overdrawn()) return module;
  return graph::TooLarge("the model repeats its parts too often for a file of ",
                         bytes.bytes, " bytes");
}

}  // namespace weebill::formats::native
