#include "formats/onnx/quantized/targets.h"

#include <algorithm>

#include "ops/elementwise/unary.h"
#include "ops/image/pool.h"
#include "ops/image/resize.h"
#include "ops/movement/pad.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::onnx {
namespace {

using graph::ElementType;
using graph::Encoding;
using graph::Graph;
using graph::Node;

bool FillsWithZero(const Graph& graph, const Node& pad) {
  const graph::NodeView in(graph, pad);
  if (!in.has_input(1)) return true;
  return in.constant(1) != nullptr &&
         in.type(1).element == ElementType::kFloat32 &&
         in.constant(1)->as<float>()[0] == 0;
}

// The grid that a node's input `i` ends on, given that of its output.
std::optional<Encoding> TargetThrough(const Graph& graph, const Node& node,
                                      int i,
                                      const std::vector<ValueFate>& fates) {
  if (Converts(graph, node, ElementType::kFloat32, ElementType::kInt8)) {
    return graph.values[node.outputs[0]].type.encoding();
  }
  const auto* unary = ops::As<ops::Unary>(node);
  const bool clamps = unary != nullptr &&
                      unary->attrs.function == schema::UnaryFunction::kClamp;
  if (!clamps && i >= PickedInputs(graph, node)) return std::nullopt;
  return fates[node.outputs[0]].target;
}

}  // namespace

bool Converts(const Graph& graph, const Node& node, ElementType from,
              ElementType to) {
  const auto* unary = ops::As<ops::Unary>(node);
  if (unary == nullptr ||
      unary->attrs.function != schema::UnaryFunction::kConvert) {
    return false;
  }
  const Encoding& input = graph.values[node.inputs[0]].type;
  const Encoding& output = graph.values[node.outputs[0]].type;
  return input.element == from && output.element == to &&
         ops::reference::IsReal(input) && ops::reference::IsReal(output);
}

int PickedInputs(const Graph& graph, const Node& node) {
  if (node.outputs.size() != 1 || node.inputs.empty() ||
      !SameEncoding(graph.values[node.outputs[0]].type,
                    graph::NodeView(graph, node).type(0))) {
    return 0;
  }
  if (const auto* pool = ops::As<ops::Pool>(node)) {
    return pool->attrs.function == schema::PoolFunction::kMaximum ? 1 : 0;
  }
  if (const auto* resize = ops::As<ops::Resize>(node)) {
    return resize->attrs.method == schema::ResizeMethod::kNearest ? 1 : 0;
  }
  if (ops::As<ops::Pad>(node)) return FillsWithZero(graph, node) ? 1 : 0;
  return std::min<int>(ops::OpOf(node).moved_inputs(), node.inputs.size());
}

std::vector<ValueFate> FindFates(const Graph& graph) {
  std::vector<ValueFate> fates(graph.values.size());
  for (const graph::ValueId id : graph.outputs) ++fates[id].uses;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const graph::ValueId id : node->outputs) fates[id].producer = &*node;
    for (int i = 0; i < std::ssize(node->inputs); ++i) {
      if (node->inputs[i] == graph::kNoValue) continue;
      ValueFate& fate = fates[node->inputs[i]];
      std::optional<Encoding> target = TargetThrough(graph, *node, i, fates);
      const bool agrees =
          fate.uses++ == 0 ||
          (target && fate.target && SameEncoding(*target, *fate.target));
      fate.target = agrees ? std::move(target) : std::nullopt;
    }
  }
  return fates;
}

}  // namespace weebill::formats::onnx
