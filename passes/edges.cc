#include "passes/edges.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/unary.h"
#include "ops/graph_builder.h"
#include "ops/movement/pad.h"
#include "ops/movement/transpose.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::Graph;
using graph::Node;
using graph::TensorType;
using graph::ValueId;

constexpr std::array<int32_t, 4> kToChannelsLast = {0, 2, 3, 1};
constexpr std::array<int32_t, 4> kToChannelsFirst = {0, 3, 1, 2};

Node TransposeNode(const std::array<int32_t, 4>& permutation, ValueId input) {
  ops::Transpose op;
  op.attrs.permutation.assign(permutation.begin(), permutation.end());
  return ops::MakeNode(ops::MakeOp(std::move(op)), {input});
}

Node ConvertNode(const graph::Encoding& result, ValueId input) {
  return ops::MakeNode(
      ops::MakeOp(ops::Unary{{.function = schema::UnaryFunction::kConvert}}),
      {input}, {.result = result});
}

bool KeepsLayout(const Node& node) {
  return ops::As<ops::Unary>(node) || ops::As<ops::Binary>(node) ||
         ops::As<ops::Cast>(node) || ops::As<ops::Pad>(node);
}

// Makes `edge` the value that `outward` gives for it. An output gets that node,
// and an input gets `inward`, its inverse.
absl::Status Wrap(Graph& graph, Side side, ValueId& edge, Node outward,
                  Node inward, std::vector<Node>& added) {
  const ValueId inner = edge;
  const std::string name = graph.values[inner].name;
  graph::InferContext context(graph, outward);
  absl::StatusOr<graph::TensorTypes> types = outward.op->Infer(context);
  if (!types.ok())
    return graph::WithContext(types.status(), "tensor '" + name + "'");
  edge = static_cast<ValueId>(graph.values.size());
  graph.values.push_back(
      {absl::StrCat(name, "#", edge), std::move((*types)[0])});

  const bool is_input = side == Side::kInput;
  Node& node = added.emplace_back(std::move(is_input ? inward : outward));
  node.name = name;
  node.inputs = {is_input ? edge : inner};
  node.outputs = {is_input ? inner : edge};
  return absl::OkStatus();
}

}  // namespace

std::vector<bool> FindChannelsFirst(const Graph& graph, Side side) {
  // Walks from the graph's middle to this side. A value takes the verdict of
  // the node beside it that comes first from there.
  const bool is_input = side == Side::kInput;
  std::vector<bool> verdicts(graph.values.size());
  for (size_t step = 0; step < graph.nodes.size(); ++step) {
    const Node& node =
        graph.nodes[is_input ? graph.nodes.size() - 1 - step : step];
    const graph::ValueIds& inner = is_input ? node.outputs : node.inputs;
    bool verdict =
        KeepsLayout(node) && std::ranges::any_of(inner, [&](ValueId id) {
          return id != graph::kNoValue && verdicts[id];
        });
    if (const auto* transpose = ops::As<ops::Transpose>(node)) {
      verdict =
          std::ranges::equal(transpose->attrs.permutation,
                             is_input ? kToChannelsLast : kToChannelsFirst);
    }
    for (const ValueId id : is_input ? node.inputs : node.outputs) {
      if (id != graph::kNoValue)
        verdicts[id] = verdict && graph.values[id].type.rank() == 4;
    }
  }
  std::vector<bool> found;
  for (const ValueId id : EdgesOf(graph, side)) found.push_back(verdicts[id]);
  return found;
}

absl::Status ChangeEdges(Graph& graph, Side side,
                         const std::vector<EdgeChange>& changes) {
  std::vector<Node> added;  // Innermost first.
  for (size_t i = 0; i < changes.size(); ++i) {
    ValueId& edge = (side == Side::kInput ? graph.inputs : graph.outputs)[i];
    if (const std::optional<bool> first = changes[i].to_channels_first) {
      WEEBILL_RETURN_IF_ERROR(
          Wrap(graph, side, edge,
               TransposeNode(*first ? kToChannelsFirst : kToChannelsLast, edge),
               TransposeNode(*first ? kToChannelsLast : kToChannelsFirst, edge),
               added));
    }
    if (const TensorType type = graph.values[edge].type;
        changes[i].to_float && type.quantized()) {
      WEEBILL_RETURN_IF_ERROR(Wrap(
          graph, side, edge, ConvertNode({graph::ElementType::kFloat32}, edge),
          ConvertNode(type.encoding(), edge), added));
    }
  }
  if (side == Side::kInput) std::reverse(added.begin(), added.end());
  graph.nodes.insert(
      side == Side::kInput ? graph.nodes.begin() : graph.nodes.end(),
      std::make_move_iterator(added.begin()),
      std::make_move_iterator(added.end()));
  return absl::OkStatus();
}

void MergeEdgeChanges(Graph& graph) {
  ApplyRewrites(graph, {MergeTransposes, MergeConversions, DropIdentity});
}

}  // namespace weebill::passes
