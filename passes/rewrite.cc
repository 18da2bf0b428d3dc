#include "passes/rewrite.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weebill::passes {
namespace {

using graph::kNoValue;

class Driver : public GraphView {
 public:
  explicit Driver(graph::Graph& graph)
      : GraphView(graph), stand_ins_(graph.values.size()) {
    std::iota(stand_ins_.begin(), stand_ins_.end(), 0);
  }

  void Run(std::initializer_list<Rewrite> rewrites) {
    for (Node& node : graph_.nodes) {
      FollowBypasses(node.inputs);
      const auto applies = [&](Rewrite rewrite) {
        return Apply(rewrite(*this, node), node);
      };
      while (node.op != nullptr &&
             std::any_of(rewrites.begin(), rewrites.end(), applies)) {
      }
    }
    FollowBypasses(graph_.outputs);
    std::erase_if(graph_.nodes,
                  [](const Node& node) { return node.op == nullptr; });
  }

 private:
  void FollowBypasses(graph::ValueIds& ids) const {
    for (ValueId& id : ids) {
      if (id != kNoValue) id = stand_ins_[id];
    }
  }

  bool Apply(Proposal proposal, Node& node) {
    if (const Bypass* bypass = std::get_if<Bypass>(&proposal)) {
      stand_ins_[node.outputs[0]] = bypass->value;
      uses_[bypass->value] += std::exchange(uses_[node.outputs[0]], 0);
      node.op = nullptr;
      Release(node.inputs);
      return true;
    }
    Replace* replace = std::get_if<Replace>(&proposal);
    if (replace == nullptr ||
        (replace->absorbed != kNoValue && uses_[replace->absorbed] != 1)) {
      return false;
    }
    for (const ValueId id : replace->node.inputs) {
      if (id != kNoValue) ++uses_[id];
    }
    replace->node.outputs = std::move(node.outputs);
    Release(std::exchange(node, std::move(replace->node)).inputs);
    return true;
  }

  // Takes one use from each value, and removes producers that nothing needs.
  void Release(graph::ValueIds ids) {
    while (!ids.empty()) {
      const ValueId id = ids.back();
      ids.pop_back();
      if (id == kNoValue || --uses_[id] > 0 || producers_[id] < 0) continue;
      Node& node = graph_.nodes[producers_[id]];
      if (node.outputs.size() != 1 || !node.subgraphs.empty()) continue;
      node.op = nullptr;
      ids.insert(ids.end(), node.inputs.begin(), node.inputs.end());
    }
  }

  graph::ValueIds stand_ins_;
};

}  // namespace

GraphView::GraphView(graph::Graph& graph)
    : graph_(graph),
      producers_(graph.values.size(), -1),
      uses_(graph.values.size()) {
  for (int i = 0; i < graph.nodes.size(); ++i) {
    for (const ValueId id : graph.nodes[i].outputs) producers_[id] = i;
    for (const ValueId id : graph.nodes[i].inputs) {
      if (id != kNoValue) ++uses_[id];
    }
  }
  for (const ValueId id : graph.outputs) ++uses_[id];
}

void ApplyRewrites(graph::Graph& graph,
                   std::initializer_list<Rewrite> rewrites) {
  Driver(graph).Run(rewrites);
}

}  // namespace weebill::passes
