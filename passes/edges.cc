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

ValueId InnerValue(const Graph& graph, Edge edge) {
  return (edge.side == Side::kInput ? graph.inputs : graph.outputs)[edge.index];
}

// Makes the app's tensor what `outward` gives for the graph's own. An input
// gets `inward`, its inverse, which has the graph's own tensor as input for
// now.
absl::Status Wrap(Graph& graph, Edge edge, Node outward, Node inward) {
  const ValueId inner = InnerValue(graph, edge);
  const std::string name = graph.values[inner].name;
  outward.name = inward.name = name;
  graph::InferContext context(graph, outward);
  absl::StatusOr<graph::TensorTypes> types = outward.op->Infer(context);
  if (!types.ok())
    return graph::WithContext(types.status(), "tensor '" + name + "'");
  const auto outer = static_cast<ValueId>(graph.values.size());
  graph.values.push_back(
      {absl::StrCat(name, "#", outer), std::move((*types)[0])});

  if (edge.side == Side::kOutput) {
    outward.outputs = {outer};
    graph.nodes.push_back(std::move(outward));
    graph.outputs[edge.index] = outer;
  } else {
    inward.inputs = {outer};
    inward.outputs = {inner};
    graph.nodes.insert(graph.nodes.begin(), std::move(inward));
    graph.inputs[edge.index] = outer;
  }
  return absl::OkStatus();
}

}  // namespace

const graph::Value& ValueAt(const Graph& graph, Edge edge) {
  return graph.values[InnerValue(graph, edge)];
}

bool IsChannelsFirst(const Graph& graph, Edge edge) {
  const bool forwards = edge.side == Side::kInput;
  ValueId id = InnerValue(graph, edge);
  if (graph.values[id].type.rank() != 4) return false;
  for (size_t step = 0; step < graph.nodes.size(); ++step) {
    const Node& node =
        graph.nodes[forwards ? step : graph.nodes.size() - 1 - step];
    const graph::ValueIds& near = forwards ? node.inputs : node.outputs;
    if (std::count(near.begin(), near.end(), id) == 0) continue;
    if (const auto* transpose = ops::As<ops::Transpose>(node)) {
      return std::ranges::equal(transpose->attrs.permutation,
                                forwards ? kToChannelsLast : kToChannelsFirst);
    }
    if (!KeepsLayout(node)) return false;
    const bool first_is_constant =
        graph.values[node.inputs[0]].constant.has_value();
    id = forwards            ? node.outputs[0]
         : first_is_constant ? node.inputs.back()
                             : node.inputs[0];
  }
  return false;
}

absl::Status TransposeEdge(Graph& graph, Edge edge, bool to_channels_first) {
  const ValueId inner = InnerValue(graph, edge);
  return Wrap(
      graph, edge,
      TransposeNode(to_channels_first ? kToChannelsFirst : kToChannelsLast,
                    inner),
      TransposeNode(to_channels_first ? kToChannelsLast : kToChannelsFirst,
                    inner));
}

absl::Status MakeEdgeFloat(Graph& graph, Edge edge) {
  const ValueId inner = InnerValue(graph, edge);
  const TensorType& type = graph.values[inner].type;
  if (!type.quantized()) return absl::OkStatus();
  return Wrap(graph, edge, ConvertNode({graph::ElementType::kFloat32}, inner),
              ConvertNode(type.encoding(), inner));
}

}  // namespace weebill::passes
