// Compilers evaluate a call's arguments in different orders, so no call here
// has two arguments that write to the builder.

#include "formats/native/writer/write_native.h"

#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "formats/native/writer/list_writer.h"
#include "formats/native/writer/weight_packer.h"
#include "ops/control/control_flow.h"
#include "ops/control/dim_values.h"
#include "ops/control/variable.h"

namespace weebill::formats::native {
namespace {

using flatbuffers::Offset;

constexpr size_t PaddedToData(size_t bytes) {
  return (bytes + kDataAlignment - 1) / kDataAlignment * kDataAlignment;
}

int VariableOf(const graph::Node& node) {
  if (const auto* read = ops::As<ops::ReadVariable>(node))
    return read->variable;
  const auto* assign = ops::As<ops::AssignVariable>(node);
  return assign != nullptr ? assign->variable : 0;
}

std::vector<uint32_t> Unsigned(const std::vector<int>& numbers) {
  return {numbers.begin(), numbers.end()};
}

struct CheckOrder {
  bool operator()(const graph::Check& x, const graph::Check& y) const {
    if (x.kind != y.kind) return x.kind < y.kind;
    return x.a == y.a ? graph::DimOrder()(x.b, y.b)
                      : graph::DimOrder()(x.a, y.a);
  }
};

// A file's kinds of check are cast to and from the graph's.
static_assert(static_cast<int>(graph::Check::Kind::kAtLeast) ==
                  static_cast<int>(fb::CheckKind::kAtLeast) &&
              static_cast<int>(graph::Check::Kind::kBroadcastable) ==
                  static_cast<int>(fb::CheckKind::kBroadcastable));

class NativeWriter {
 public:
  NativeWriter(size_t symbol_count, const WriteOptions& options)
      : lists_(out_, symbol_count),
        packer_(options.max_packed_bytes, options.float16_weights),
        max_constant_bytes_(options.max_constant_bytes) {}

  absl::StatusOr<WrittenFile> Write(graph::Module& module) && {
    std::vector<Offset<fb::EntryPoint>> entries;
    for (graph::EntryPoint& entry : module.entry_points) {
      WEEBILL_ASSIGN_OR_RETURN(const uint32_t graph, AddGraph(entry.graph));
      const auto name = Name(entry.name);
      const auto inputs = WritePorts(entry.inputs);
      entries.push_back(fb::CreateEntryPoint(out_, name, graph, inputs,
                                             WritePorts(entry.outputs)));
    }
    std::vector<uint32_t> initializers;
    for (graph::Graph& graph : module.initializers) {
      WEEBILL_ASSIGN_OR_RETURN(initializers.emplace_back(), AddGraph(graph));
    }
    std::vector<Offset<fb::Value>> variables;
    variables.reserve(module.variables.size());
    for (const graph::Variable& variable : module.variables) {
      variables.push_back(WriteValue(variable.name, &variable.type));
    }
    std::vector<Offset<flatbuffers::String>> requirements;
    requirements.reserve(module.requirements.size());
    for (const std::string& requirement : module.requirements) {
      requirements.push_back(out_.CreateString(requirement));
    }
    const ListWriter::Lists lists = lists_.Finish(module.symbols);
    const auto graph_list = WriteList(out_, graphs_);
    const auto entry_list = WriteList(out_, entries);
    const auto initializer_list = WriteList(out_, initializers);
    const auto requirement_list = WriteList(out_, requirements);
    out_.Finish(fb::CreateModel(out_, lists.symbols, lists.dims,
                                lists.encodings, lists.types, lists.operators,
                                graph_list, entry_list, initializer_list,
                                WriteList(out_, variables), requirement_list));
    return Assemble();
  }

 private:
  // What is known of a graph while it is written.
  struct Progress {
    explicit Progress(const graph::Graph& source)
        : graph(source), numbers(source.values.size(), graph::kNoValue) {}

    void Number(graph::ValueId id) { numbers[id] = next++; }
    std::vector<int> NumbersOf(graph::ValueIds ids) const {
      for (int& id : ids) id = id == graph::kNoValue ? id : numbers[id];
      return ids;
    }

    const graph::Graph& graph;
    std::vector<int> numbers;  // In the file, by value.
    int next = 0;
    // Those that are written, or that a reader will infer.
    std::set<graph::Check, CheckOrder> checks;
  };

  Offset<flatbuffers::String> Name(const std::string& text) {
    return text.empty() ? 0 : out_.CreateSharedString(text);
  }

  Offset<fb::Value> WriteValue(const std::string& name,
                               const graph::TensorType* type) {
    const int index = type ? static_cast<int>(lists_.AddType(*type)) : -1;
    return fb::CreateValue(out_, Name(name), index);
  }

  ListWriter::Lists::Of<fb::Port> WritePorts(
      const std::vector<graph::Port>& ports) {
    std::vector<Offset<fb::Port>> tables;
    for (const graph::Port& port : ports) {
      const auto name = Name(port.name);
      const auto tensor_name = Name(port.tensor_name);
      const auto mean = WriteList(out_, port.mean);
      const auto deviation = WriteList(out_, port.deviation);
      tables.push_back(fb::CreatePort(out_, name, tensor_name, mean, deviation,
                                      Name(port.labels),
                                      port.channels_first.value_or(false)));
    }
    return WriteList(out_, tables);
  }

  // Equal bytes are stored once. Returns their offset.
  absl::StatusOr<size_t> AddData(const graph::Constant& data) {
    // Hashing the same memory for each of its users would be quadratic.
    auto& [held, offset] = seen_[{data.data.get(), data.bytes}];
    if (held.data != nullptr) return offset;
    held = data;
    seen_bytes_ += data.bytes;
    if (seen_bytes_ > max_constant_bytes_) {
      return graph::TooLarge("the constants to write exceed the limit of ",
                             max_constant_bytes_,
                             " bytes for a model of its size");
    }
    const auto [found, is_new] = offsets_.try_emplace(
        std::string_view(data.as<char>().data(), data.bytes), data_bytes_);
    if (is_new) {
      data_.push_back(data);
      data_bytes_ += PaddedToData(data.bytes);
    }
    offset = found->second;
    return offset;
  }

  absl::StatusOr<Offset<fb::Constant>> WriteConstant(
      const graph::Value& value) {
    WEEBILL_ASSIGN_OR_RETURN(const std::optional<graph::Constant> halves,
                             packer_.Narrow(value));
    const graph::Constant& data = halves ? *halves : *value.constant;
    const uint32_t type = lists_.AddType(value.type);
    WEEBILL_ASSIGN_OR_RETURN(const size_t offset, AddData(data));
    return fb::CreateConstant(out_, Name(value.name), type, offset, data.bytes,
                              value.constant->layout, halves.has_value());
  }

  // Those that are used, in the order of their first use.
  absl::StatusOr<std::vector<Offset<fb::Constant>>> WriteConstants(
      Progress& at) {
    graph::ValueIds used;
    for (const graph::Node& node : at.graph.nodes) {
      used.insert(used.end(), node.inputs.begin(), node.inputs.end());
    }
    used.insert(used.end(), at.graph.outputs.begin(), at.graph.outputs.end());
    std::vector<Offset<fb::Constant>> tables;
    for (const graph::ValueId id : used) {
      if (id == graph::kNoValue || at.numbers[id] != graph::kNoValue ||
          !at.graph.values[id].constant) {
        continue;
      }
      at.Number(id);
      WEEBILL_ASSIGN_OR_RETURN(tables.emplace_back(),
                               WriteConstant(at.graph.values[id]));
    }
    return tables;
  }

  absl::StatusOr<std::vector<Offset<fb::Value>>> WriteOutputs(
      Progress& at, const graph::Node& node) {
    graph::InferContext context(at.graph, node);
    WEEBILL_ASSIGN_OR_RETURN(const graph::TensorTypes inferred,
                             node.op->Infer(context));
    at.checks.insert(context.checks().begin(), context.checks().end());
    // These hold their types as their state.
    const bool declares =
        ops::As<ops::If>(node) || ops::As<ops::DimValues>(node);
    std::vector<Offset<fb::Value>> tables;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const graph::Value& value = at.graph.values[node.outputs[i]];
      const bool implied = !declares && inferred[i].shape == value.type.shape;
      tables.push_back(WriteValue(value.name, implied ? nullptr : &value.type));
      at.Number(node.outputs[i]);
    }
    return tables;
  }

  absl::StatusOr<Offset<fb::Node>> WriteNode(Progress& at, graph::Node& node) {
    WEEBILL_ASSIGN_OR_RETURN(const uint32_t op, lists_.AddOperator(node));
    std::vector<uint32_t> subgraphs;
    for (graph::Graph& subgraph : node.subgraphs) {
      WEEBILL_ASSIGN_OR_RETURN(subgraphs.emplace_back(), AddGraph(subgraph));
    }
    const auto inputs = WriteList(out_, at.NumbersOf(node.inputs));
    WEEBILL_ASSIGN_OR_RETURN(const auto output_tables, WriteOutputs(at, node));
    const auto outputs = WriteList(out_, output_tables);
    const auto dims = WriteList(out_, lists_.AddDims(node.dims));
    const int result =
        node.result ? static_cast<int>(lists_.AddEncoding(*node.result)) : -1;
    const auto subgraph_list = WriteList(out_, subgraphs);
    // A loop binds the symbols of its body's inputs.
    const auto binds = WriteList(
        out_,
        Unsigned(ops::As<ops::While>(node) ? std::vector<int>() : node.binds));
    return fb::CreateNode(out_, Name(node.name), op, inputs, outputs, dims,
                          result, subgraph_list, binds, VariableOf(node));
  }

  std::vector<Offset<fb::Check>> WriteChecks(Progress& at) {
    std::vector<Offset<fb::Check>> tables;
    for (const graph::Check& check : at.graph.checks) {
      if (!at.checks.insert(check).second) continue;
      const uint32_t a = lists_.AddDim(check.a);
      const uint32_t b = lists_.AddDim(check.b);
      tables.push_back(fb::CreateCheck(out_,
                                       static_cast<fb::CheckKind>(check.kind),
                                       a, b, Name(check.what)));
    }
    return tables;
  }

  absl::StatusOr<uint32_t> AddGraph(graph::Graph& graph) {
    WEEBILL_RETURN_IF_ERROR(packer_.Rewrite(graph));
    Progress at(graph);
    std::vector<Offset<fb::Value>> inputs;
    for (const graph::ValueId id : graph.inputs) {
      inputs.push_back(
          WriteValue(graph.values[id].name, &graph.values[id].type));
      at.Number(id);
    }
    WEEBILL_ASSIGN_OR_RETURN(const auto constants, WriteConstants(at));
    std::vector<Offset<fb::Node>> nodes;
    for (graph::Node& node : graph.nodes) {
      WEEBILL_ASSIGN_OR_RETURN(nodes.emplace_back(), WriteNode(at, node));
      if (out_.GetSize() > kMostTableBytes) {
        return graph::TooLarge(
            "the model's graphs, without their weights, "
            "take more than ",
            kMostTableBytes, " bytes");
      }
    }
    const auto input_list = WriteList(out_, inputs);
    const auto symbols = WriteList(out_, Unsigned(graph.input_symbols));
    const auto constant_list = WriteList(out_, constants);
    const auto node_list = WriteList(out_, nodes);
    const auto outputs = WriteList(out_, at.NumbersOf(graph.outputs));
    graphs_.push_back(fb::CreateGraph(out_, input_list, symbols, constant_list,
                                      node_list, outputs,
                                      WriteList(out_, WriteChecks(at))));
    return static_cast<uint32_t>(graphs_.size()) - 1;
  }

  WrittenFile Assemble() {
    // The header goes before the finished flatbuffer, and points to its root.
    const uint8_t* tables = out_.GetBufferPointer();
    std::vector<uint8_t> start(PaddedToData(sizeof(Header) + out_.GetSize()));
    Header header;
    header.root_offset =
        sizeof header + flatbuffers::ReadScalar<flatbuffers::uoffset_t>(tables);
    header.table_bytes = static_cast<uint32_t>(start.size());
    header.file_bytes = start.size() + data_bytes_;
    std::memcpy(start.data(), &header, sizeof header);
    std::memcpy(start.data() + sizeof header, tables, out_.GetSize());

    WrittenFile file = {{graph::Constant::From(std::move(start))},
                        header.file_bytes,
                        packer_.narrowed_count(),
                        packer_.largest_error()};
    const auto zeros = graph::Constant::From(std::vector<char>(kDataAlignment));
    for (const graph::Constant& data : data_) {
      file.pieces.push_back(data);
      file.pieces.push_back(
          {zeros.data, PaddedToData(data.bytes) - data.bytes});
    }
    return file;
  }

  // Half of what a flatbuffer can address.
  static constexpr size_t kMostTableBytes = size_t{1} << 30;

  flatbuffers::FlatBufferBuilder out_;
  ListWriter lists_;
  WeightPacker packer_;
  std::vector<Offset<fb::Graph>> graphs_;
  std::vector<graph::Constant> data_;
  std::unordered_map<std::string_view, size_t> offsets_;
  size_t data_bytes_ = 0;
  // By address and size. Each is held, so that its address is not used again.
  std::map<std::pair<const void*, size_t>, std::pair<graph::Constant, size_t>>
      seen_;
  size_t seen_bytes_ = 0;
  size_t max_constant_bytes_;
};

}  // namespace

absl::StatusOr<WrittenFile> WriteNative(graph::Module module,
                                        const WriteOptions& options) {
  return NativeWriter(module.symbols.size(), options).Write(module);
}

}  // namespace weebill::formats::native
