#include "formats/tflite/read_tflite.h"

#include <algorithm>
#include <numeric>

#include "formats/errors.h"
#include "formats/ports.h"
#include "formats/tflite/metadata/metadata.h"
#include "formats/tflite/subgraph_reader.h"

namespace weebill::formats::tflite {
namespace {

using graph::Port;
using TensorMaps = flatbuffers::Vector<flatbuffers::Offset<fb::TensorMap>>;

struct Signature {
  const fb::SignatureDef* table;  // Null if the file has none.
  uint32_t subgraph;
};

// Tensors by index, and their names.
struct Ports {
  std::vector<int> tensors;
  std::vector<Port> names;
};

// An entry point, before its operators are read.
struct Entry {
  std::string name;
  const fb::SubGraph* subgraph;
  Ports inputs;
  Ports outputs;
  Operators operators;
  // The first entry point, which the metadata describes. Others may have its
  // subgraph too, but reading the metadata for each would be quadratic.
  bool is_main = false;
};

std::vector<Signature> ListSignatures(const fb::Model& model) {
  std::vector<Signature> signatures;
  for (int i = 0; i < SizeOf(model.signature_defs()); ++i) {
    const fb::SignatureDef* table = model.signature_defs()->Get(i);
    signatures.push_back({table, table->subgraph_index()});
  }
  const auto main = std::ranges::find(signatures, 0u, &Signature::subgraph);
  if (main == signatures.end()) {
    signatures.insert(signatures.begin(), {nullptr, 0});
  } else {
    std::rotate(signatures.begin(), main, main + 1);
  }
  return signatures;
}

absl::StatusOr<Ports> NamePorts(File& file, const fb::SubGraph& subgraph,
                                std::vector<int> tensors,
                                const TensorMaps* signature) {
  // An output may be listed twice, with a name for each place.
  std::multimap<int64_t, std::string_view> public_names;
  for (int i = 0; i < SizeOf(signature); ++i) {
    const fb::TensorMap& map = *signature->Get(i);
    WEEBILL_RETURN_IF_ERROR(file.Charge(sizeof(Port) + SizeOf(map.name())));
    WEEBILL_RETURN_IF_ERROR(TensorAt(subgraph, map.tensor_index()).status());
    public_names.emplace(map.tensor_index(), TextOf(map.name()));
  }
  Ports ports = {std::move(tensors)};
  for (const int index : ports.tensors) {
    WEEBILL_ASSIGN_OR_RETURN(const fb::Tensor* tensor,
                             TensorAt(subgraph, index));
    WEEBILL_RETURN_IF_ERROR(file.Charge(sizeof(Port) + SizeOf(tensor->name())));
    const std::string name = TensorName(*tensor, index);
    ports.names.push_back({name, name});
    const auto found = public_names.lower_bound(index);
    if (found == public_names.end() || found->first != index) continue;
    if (!found->second.empty()) ports.names.back().name = found->second;
    public_names.erase(found);
  }
  return ports;
}

// Replaces the outputs by those of the options that this entry point has, if
// any. Appends all that could have been chosen to `choices`.
absl::Status ChooseOutputs(File& file, const ReadOptions& options, Entry& entry,
                           std::vector<Port>& choices) {
  std::vector<int> all(SizeOf(entry.subgraph->tensors()));
  std::iota(all.begin(), all.end(), 0);
  WEEBILL_ASSIGN_OR_RETURN(
      Ports offered, NamePorts(file, *entry.subgraph, std::move(all), nullptr));
  for (const Ports* named : {&entry.inputs, &entry.outputs}) {
    offered.tensors.insert(offered.tensors.begin(), named->tensors.begin(),
                           named->tensors.end());
    offered.names.insert(offered.names.begin(), named->names.begin(),
                         named->names.end());
  }
  choices.insert(choices.end(), offered.names.begin(), offered.names.end());

  Ports chosen;
  for (const int i : ChosenOutputs(options, offered.names)) {
    chosen.tensors.push_back(offered.tensors[i]);
    chosen.names.push_back(offered.names[i]);
  }
  if (chosen.tensors.empty()) return absl::OkStatus();
  entry.outputs = std::move(chosen);
  WEEBILL_ASSIGN_OR_RETURN(
      entry.operators,
      NeededOperators(file, *entry.subgraph, entry.outputs.tensors));
  return absl::OkStatus();
}

absl::StatusOr<Entry> OutlineEntry(File& file, const Signature& signature) {
  Entry entry = {"main"};
  const TensorMaps* input_names = nullptr;
  const TensorMaps* output_names = nullptr;
  if (signature.table != nullptr) {
    entry.name = TextOf(signature.table->signature_key());
    input_names = signature.table->inputs();
    output_names = signature.table->outputs();
  }
  WEEBILL_RETURN_IF_ERROR(file.Charge(sizeof(Entry) + entry.name.size()));
  WEEBILL_ASSIGN_OR_RETURN(entry.subgraph, file.Subgraph(signature.subgraph));
  const fb::SubGraph& subgraph = *entry.subgraph;
  WEEBILL_ASSIGN_OR_RETURN(
      entry.inputs,
      NamePorts(file, subgraph, ToVector(subgraph.inputs()), input_names));
  WEEBILL_ASSIGN_OR_RETURN(
      entry.outputs,
      NamePorts(file, subgraph, ToVector(subgraph.outputs()), output_names));
  WEEBILL_ASSIGN_OR_RETURN(entry.operators, AllOperators(file, subgraph));
  return entry;
}

// All entry points, with the options' names and the operators' support checked.
absl::StatusOr<std::vector<Entry>> Outline(File& file,
                                           const ReadOptions& options) {
  std::vector<Entry> entries;
  std::vector<Port> inputs;
  std::vector<Port> tensors;
  Operators operators;
  for (const Signature& signature : ListSignatures(file.model())) {
    WEEBILL_ASSIGN_OR_RETURN(Entry entry, OutlineEntry(file, signature));
    if (!options.outputs.empty()) {
      WEEBILL_RETURN_IF_ERROR(ChooseOutputs(file, options, entry, tensors));
    }
    inputs.insert(inputs.end(), entry.inputs.names.begin(),
                  entry.inputs.names.end());
    operators.insert(operators.end(), entry.operators.begin(),
                     entry.operators.end());
    entry.is_main = entries.empty();
    entries.push_back(std::move(entry));
  }
  WEEBILL_RETURN_IF_ERROR(CheckOptionNames(options, inputs, tensors));
  WEEBILL_RETURN_IF_ERROR(
      CheckSupported(file, std::move(operators), options.custom_operators));
  return entries;
}

absl::StatusOr<std::vector<DeclaredInput>> DeclareInputs(
    const SubgraphReader& reader, const Entry& entry) {
  std::vector<DeclaredInput> inputs;
  for (size_t i = 0; i < entry.inputs.tensors.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                             reader.Tensor(entry.inputs.tensors[i]));
    const fb::Tensor& table = *tensor->table;
    if (table.type() == fb::TensorType::RESOURCE ||
        table.type() == fb::TensorType::INT4) {
      return tensor->Blame(Unsupported("an input cannot be of type ",
                                       fb::EnumNameTensorType(table.type())));
    }
    inputs.push_back({entry.inputs.names[i], tensor->stored,
                      tensor->Signature(),
                      table.has_rank() || SizeOf(table.shape()) > 0});
  }
  if (entry.is_main) ReadNormalization(reader.model().file, inputs);
  return inputs;
}

absl::StatusOr<graph::EntryPoint> ReadEntry(ModelState& model,
                                            const Entry& entry,
                                            const ReadOptions& options) {
  ops::GraphBuilder builder(model.module);
  SubgraphReader reader(model, *entry.subgraph, builder);
  graph::EntryPoint result = {.name = entry.name,
                              .outputs = entry.outputs.names};
  if (entry.is_main) {
    ReadLabels(model.file, entry.outputs.tensors, result.outputs);
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<DeclaredInput> inputs,
                           DeclareInputs(reader, entry));
  for (size_t i = 0; i < inputs.size(); ++i) {
    builder.set_scope(inputs[i].port.tensor_name);
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId value,
        AddEntryInput(builder, inputs[i], options, result.inputs));
    WEEBILL_RETURN_IF_ERROR(
        reader.Define({&entry.inputs.tensors[i], 1}, {value}));
  }
  WEEBILL_RETURN_IF_ERROR(reader.ReadOperators(entry.operators));
  ValueIds outputs;
  for (const int index : entry.outputs.tensors) {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId value, reader.StoredValueOf(index));
    outputs.push_back(value);
  }
  result.graph = std::move(builder).Finish(std::move(outputs));
  return result;
}

}  // namespace

absl::StatusOr<graph::Module> ReadTflite(const graph::Constant& bytes,
                                         const ReadOptions& options) {
  WEEBILL_ASSIGN_OR_RETURN(File file, File::Open(bytes));
  ModelState model(std::move(file), options.limits);
  model.custom_operators = options.custom_operators;
  model.declared_shapes_hold =
      options.shapes.empty() && options.constants.empty();
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<Entry> entries,
                           Outline(model.file, options));
  for (const Entry& entry : entries) {
    absl::StatusOr<graph::EntryPoint> read = ReadEntry(model, entry, options);
    if (!read.ok()) {
      if (entries.size() == 1) return read.status();
      return InNamed(read.status(), "entry point", entry.name);
    }
    model.module.module().entry_points.push_back(*std::move(read));
  }
  return std::move(model.module.module());
}

}  // namespace weebill::formats::tflite
