#include "graph/graph.h"

#include "graph/infer_context.h"

namespace weebill::graph {
namespace {

absl::Status Broken(std::string_view what) {
  return MakeError(absl::StatusCode::kInternal, {what});
}

absl::Status ValidateNode(const Graph& graph, const Node& node,
                          std::vector<bool>& made) {
  for (const ValueId input : node.inputs) {
    if (input != kNoValue && !made[input]) {
      return Broken("an input is used before it is made");
    }
  }
  InferContext context(graph, node);
  WEEBILL_ASSIGN_OR_RETURN(const TensorTypes types, node.op->Infer(context));
  if (types.size() != node.outputs.size()) {
    return Broken("the number of outputs has changed");
  }
  for (size_t i = 0; i < types.size(); ++i) {
    const ValueId output = node.outputs[i];
    if (made[output]) return Broken("an output is made twice");
    if (!MayBeSame(types[i], graph.values[output].type)) {
      return Broken("an output's type has changed");
    }
    made[output] = true;
  }
  return absl::OkStatus();
}

}  // namespace

std::string Describe(const Node& node) {
  return "node '" + node.name + "' (" + std::string(node.op->name()) + ")";
}

absl::Status Validate(const Graph& graph) {
  std::vector<bool> made(graph.values.size());
  for (size_t id = 0; id < made.size(); ++id) {
    made[id] = graph.values[id].constant.has_value();
  }
  for (const ValueId input : graph.inputs) made[input] = true;
  for (const Node& node : graph.nodes) {
    if (absl::Status status = ValidateNode(graph, node, made); !status.ok()) {
      return WithContext(status, Describe(node));
    }
  }
  for (const ValueId output : graph.outputs) {
    if (!made[output]) return Broken("a graph output is never made");
  }
  return absl::OkStatus();
}

}  // namespace weebill::graph
