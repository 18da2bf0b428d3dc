#include "formats/native/graph_reader.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "formats/errors.h"
#include "formats/native/control.h"
#include "ops/product/stored_weights.h"

namespace weebill::formats::native {
namespace {

using graph::kNoValue;
using graph::ValueId;

class GraphReader {
 public:
  GraphReader(ModelReader& model, const fb::Graph& table)
      : model_(model), file_(model.file()), table_(table) {}

  absl::StatusOr<graph::Graph> Read(const Pins& pins) && {
    const int nodes = SizeOf(table_.nodes());
    graph_.nodes.reserve(nodes);
    graph_.values.reserve(SizeOf(table_.inputs()) + SizeOf(table_.constants()) +
                          nodes);
    WEEBILL_RETURN_IF_ERROR(ReadInputs(pins));
    for (int i = 0; i < SizeOf(table_.constants()); ++i) {
      WEEBILL_ASSIGN_OR_RETURN(
          graph::Value value, model_.ReadConstant(*table_.constants()->Get(i)));
      AddValue(std::move(value));
    }
    for (int i = 0; i < nodes; ++i) {
      graph::Node& node = graph_.nodes.emplace_back();
      const absl::Status status = ReadNode(*table_.nodes()->Get(i), node);
      if (status.ok()) continue;
      return graph::WithContext(
          status,
          node.op ? Describe(node) : Joined({"node '", node.name, "'"}));
    }
    for (const int32_t index : file_.List(table_.outputs())) {
      WEEBILL_ASSIGN_OR_RETURN(const ValueId id, ValueAt(index));
      WEEBILL_ASSIGN_OR_RETURN(graph_.outputs.emplace_back(),
                               Unpacked(model_, graph_, id));
    }
    WEEBILL_RETURN_IF_ERROR(ReadChecks());
    return std::move(graph_);
  }

 private:
  ValueId AddValue(graph::Value value) {
    ids_.push_back(static_cast<ValueId>(graph_.values.size()));
    graph_.values.push_back(std::move(value));
    return ids_.back();
  }

  absl::StatusOr<ValueId> ValueAt(int64_t index) const {
    WEEBILL_RETURN_IF_ERROR(CheckIndex(index, ids_.size(), "earlier value"));
    return ids_[index];
  }

  absl::Status ReadInputs(const Pins& pins) {
    std::vector<graph::SymbolId>& own = graph_.input_symbols;
    WEEBILL_ASSIGN_OR_RETURN(own, model_.SymbolsAt(table_.input_symbols()));
    std::erase_if(own, [&](graph::SymbolId id) { return pins.contains(id); });
    std::ranges::sort(own);
    WEEBILL_RETURN_IF_ERROR(model_.scopes().Bind(own));
    std::vector<graph::SymbolId> extents;
    for (int i = 0; i < SizeOf(table_.inputs()); ++i) {
      const fb::Value& input = *table_.inputs()->Get(i);
      WEEBILL_ASSIGN_OR_RETURN(graph::TensorType type,
                               model_.TypeAt(input.type()));
      WEEBILL_RETURN_IF_ERROR(model_.scopes().CheckBound(type.shape));
      for (const graph::Dim& dim : type.shape) {
        if (const auto symbol = dim.AsSymbol()) extents.push_back(*symbol);
      }
      graph_.inputs.push_back(
          AddValue({file_.Text(input.name()), std::move(type)}));
    }
    std::ranges::sort(extents);
    if (std::ranges::includes(extents, own)) return absl::OkStatus();
    return graph::Invalid("a symbol of the inputs is none of their extents");
  }

  absl::Status ReadNode(const fb::Node& table, graph::Node& node) {
    // Each of its checks copies the name.
    constexpr size_t kLongestNodeName = 2048;
    node.name = file_.Text(table.name()).substr(0, kLongestNodeName);
    WEEBILL_RETURN_IF_ERROR(model_.builder().CountNode());
    WEEBILL_ASSIGN_OR_RETURN(node.op, model_.OperatorAt(table.op()));
    // Each node scans and copies the attributes that it shares.
    const fb::Operator& op = *file_.model().operators()->Get(table.op());
    if (!file_.Charge(SizeOf(op.attributes()))) {
      return graph::TooLarge("there are too many attributes");
    }
    WEEBILL_RETURN_IF_ERROR(ReadArguments(table, node));
    if (node.op == nullptr) {
      for (const uint32_t index : file_.List(table.subgraphs())) {
        WEEBILL_ASSIGN_OR_RETURN(node.subgraphs.emplace_back(),
                                 ReadGraph(model_, index));
      }
      WEEBILL_RETURN_IF_ERROR(CompleteControlNode(model_, table, graph_, node));
    }
    return InferOutputs(table, node);
  }

  absl::Status ReadArguments(const fb::Node& table, graph::Node& node) {
    const std::span inputs = file_.List(table.inputs());
    node.inputs.assign(inputs.begin(), inputs.end());
    for (int i = 0; i < node.inputs.size(); ++i) {
      ValueId& id = node.inputs[i];
      if (id == kNoValue) continue;
      WEEBILL_ASSIGN_OR_RETURN(id, ValueAt(id));
      if (node.op != nullptr && ops::TakesPanels(graph_, node, i)) continue;
      WEEBILL_ASSIGN_OR_RETURN(id, Unpacked(model_, graph_, id));
    }
    WEEBILL_ASSIGN_OR_RETURN(node.dims, model_.DimsAt(table.dims()));
    if (table.result() != -1) {
      WEEBILL_ASSIGN_OR_RETURN(node.result, model_.EncodingAt(table.result()));
    } else if (inputs.empty() || inputs[0] == kNoValue) {
      node.result.emplace();  // There is no first input to take it from.
    }
    return model_.scopes().CheckBound(node.dims);
  }

  absl::Status InferOutputs(const fb::Node& table, graph::Node& node) {
    graph::InferContext context(graph_, node);
    WEEBILL_ASSIGN_OR_RETURN(graph::TensorTypes types, node.op->Infer(context));
    file_.Charge(context.checks().size() * node.name.size());
    std::ranges::move(context.checks(), std::back_inserter(graph_.checks));
    if (types.size() != SizeOf(table.outputs())) {
      return graph::Invalid("it has ", SizeOf(table.outputs()),
                            " outputs, but must have ", types.size());
    }
    for (size_t i = 0; i < types.size(); ++i) {
      const fb::Value& output = *table.outputs()->Get(i);
      WEEBILL_RETURN_IF_ERROR(model_.CheckType(types[i]));
      if (output.type() != -1) {
        WEEBILL_ASSIGN_OR_RETURN(graph::TensorType declared,
                                 model_.TypeAt(output.type()));
        WEEBILL_RETURN_IF_ERROR(model_.scopes().CheckBound(declared.shape));
        WEEBILL_RETURN_IF_ERROR(
            RequireFit(types[i], declared, {}, node, graph_.checks));
        // Control flow binds its symbols through its results' own extents, and
        // kernels count on an inferred number staying one.
        for (int axis = 0; node.binds.empty() && axis < declared.rank();
             ++axis) {
          graph::Dim& dim = types[i].shape[axis];
          if (!dim.is_static()) dim = declared.shape[axis];
        }
      }
      node.outputs.push_back(
          AddValue({file_.Text(output.name()), std::move(types[i])}));
    }
    return absl::OkStatus();
  }

  absl::Status ReadChecks() {
    for (int i = 0; i < SizeOf(table_.checks()); ++i) {
      const fb::Check& table = *table_.checks()->Get(i);
      WEEBILL_RETURN_IF_ERROR(CheckEnum(table.kind(), "kind of check"));
      graph::Check check = {
          .kind = static_cast<graph::Check::Kind>(table.kind()),
          .what = file_.Text(table.what())};
      WEEBILL_ASSIGN_OR_RETURN(check.a, model_.DimAt(table.a()));
      WEEBILL_ASSIGN_OR_RETURN(check.b, model_.DimAt(table.b()));
      WEEBILL_RETURN_IF_ERROR(model_.scopes().CheckBound({{check.a, check.b}}));
      graph_.checks.push_back(std::move(check));
    }
    return absl::OkStatus();
  }

  ModelReader& model_;
  File& file_;
  const fb::Graph& table_;
  graph::Graph graph_;
  graph::ValueIds ids_;  // Of the file's values. Unpacked ones lie among them.
};

}  // namespace

absl::StatusOr<graph::Graph> ReadGraph(ModelReader& model, int64_t index,
                                       const Pins& pins) {
  if (const int limit = model.builder().limits().max_nesting;
      model.scopes().depth() > limit) {
    return graph::TooLarge("control flow is nested more than ", limit, " deep");
  }
  WEEBILL_ASSIGN_OR_RETURN(const fb::Graph* table, model.TakeGraph(index));
  model.scopes().EnterGraph();
  absl::StatusOr<graph::Graph> graph = GraphReader(model, *table).Read(pins);
  model.scopes().LeaveGraph();
  return graph;
}

absl::StatusOr<ValueId> Unpacked(ModelReader& model, graph::Graph& graph,
                                 ValueId id) {
  const graph::Value& packed = graph.values[id];
  if (!packed.constant || packed.constant->layout == graph::Layout::kRowMajor) {
    return id;
  }
  graph::Value plain = {packed.name, packed.type};
  const graph::Constant rows = ops::RowMajor(packed);
  WEEBILL_ASSIGN_OR_RETURN(
      plain.constant, model.builder().NewConstant(rows.bytes, [&](void* to) {
        std::memcpy(to, rows.data.get(), rows.bytes);
      }));
  graph.values.push_back(std::move(plain));
  return static_cast<ValueId>(graph.values.size()) - 1;
}

}  // namespace weebill::formats::native
