#include "passes/rewrite.h"

#include <algorithm>
#include <utility>

#include "passes/patch.h"

namespace weebill::passes {
namespace {

using graph::kNoValue;

// Nodes stay where they are until the first patch. From then on they move one
// by one from `waiting_` to the end of the graph. A removed node stays in the
// graph without its operator.
class Driver : public GraphView {
 public:
  Driver(graph::Graph& graph, ops::ModuleBuilder& budget)
      : GraphView(graph, budget), stand_ins_(graph.values.size(), kNoValue) {}

  void Run(std::initializer_list<Rewrite> rewrites) {
    for (; matched_ < graph_.nodes.size() || TakeWaiting(); ++matched_) {
      Node& node = graph_.nodes[matched_];
      FollowBypasses(node.inputs);
      for (const ValueId id : node.outputs) producers_[id] = matched_;
      const auto applies = [&](Rewrite rewrite) {
        return Apply(rewrite(*this, node), node);
      };
      if (IsUnused(node)) Remove(node);
      while (node.op != nullptr &&
             std::any_of(rewrites.begin(), rewrites.end(), applies)) {
      }
    }
    FollowBypasses(graph_.outputs);
    std::erase_if(graph_.nodes,
                  [](const Node& node) { return node.op == nullptr; });
  }

 private:
  // What follows when some uses end.
  struct Released {
    ValueIds values;  // Once for each use.
    std::vector<Node*> nodes;
  };

  // These come next after the matched node.
  void Enqueue(std::vector<Node> nodes) {
    Defer(graph_.nodes, matched_ + 1);
    Defer(nodes, 0);
  }

  void Defer(std::vector<Node>& nodes, size_t first) {
    for (; nodes.size() > first; nodes.pop_back()) {
      waiting_.push_back(std::move(nodes.back()));
    }
  }

  bool TakeWaiting() {
    if (waiting_.empty()) return false;
    graph_.nodes.push_back(std::move(waiting_.back()));
    waiting_.pop_back();
    return true;
  }

  void FollowBypasses(ValueIds& ids) const {
    for (ValueId& id : ids) {
      while (id != kNoValue && stand_ins_[id] != kNoValue) id = stand_ins_[id];
    }
  }

  bool Apply(Proposal proposal, Node& node) {
    if (const Decline* decline = std::get_if<Decline>(&proposal)) {
      if (decline->leaves_unfused) node.why_not_fused = decline->reason;
      return false;
    }
    if (const Bypass* bypass = std::get_if<Bypass>(&proposal)) {
      StandIn(bypass->value, node.outputs[0]);
      Remove(node);
      return true;
    }
    if (const Patch* patch = std::get_if<Patch>(&proposal)) {
      return ApplyPatch(*patch, node);
    }
    Replace* replace = std::get_if<Replace>(&proposal);
    if (replace == nullptr ||
        (replace->absorbed != kNoValue && uses_[replace->absorbed] != 1)) {
      return false;
    }
    CountUses(replace->node.inputs, 1);
    replace->node.outputs = std::move(node.outputs);
    Release(std::exchange(node, std::move(replace->node)).inputs);
    return true;
  }

  bool ApplyPatch(const Patch& patch, Node& node) {
    if (!FreesAbsorbed(patch, node)) return false;
    absl::StatusOr<BuiltPatch> built = BuildPatch(patch, node, graph_, budget_);
    if (!built.ok()) return false;
    producers_.resize(graph_.values.size(), -1);
    uses_.resize(graph_.values.size());
    stand_ins_.resize(graph_.values.size(), kNoValue);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      producers_[node.outputs[i]] = -1;
      if (built->results[i] != node.outputs[i]) {
        StandIn(built->results[i], node.outputs[i]);
      }
    }
    for (const Node& added : built->nodes) CountUses(added.inputs, 1);
    Enqueue(std::move(built->nodes));
    Remove(node);
    return true;
  }

  // Tries the patch on the counts of uses, and then restores them.
  bool FreesAbsorbed(const Patch& patch, const Node& node) {
    if (patch.absorbed.empty()) return true;
    CountUses(patch.inputs, 1);
    const Released released = TakeUses(node.inputs);
    const bool freed = std::ranges::all_of(patch.absorbed, [&](ValueId id) {
      return id == kNoValue || uses_[id] == 0;
    });
    CountUses(released.values, 1);
    CountUses(patch.inputs, -1);
    return freed;
  }

  void StandIn(ValueId value, ValueId old) {
    stand_ins_[old] = value;
    uses_[value] += std::exchange(uses_[old], 0);
  }

  void CountUses(const ValueIds& ids, int change) {
    for (const ValueId id : ids) {
      if (id != kNoValue) uses_[id] += change;
    }
  }

  // A node without outputs is there for its effect, and a subgraph may hold
  // one.
  bool IsUnused(const Node& node) const {
    return !node.outputs.empty() && node.subgraphs.empty() &&
           std::ranges::all_of(node.outputs,
                               [&](ValueId id) { return uses_[id] == 0; });
  }

  // Takes one use from each value, and so on from producers that nothing needs.
  Released TakeUses(ValueIds ids) {
    Released released = {std::move(ids)};
    for (size_t i = 0; i < released.values.size(); ++i) {
      const ValueId id = released.values[i];
      if (id == kNoValue || --uses_[id] > 0 || producers_[id] < 0) continue;
      Node& node = graph_.nodes[producers_[id]];
      if (!IsUnused(node)) continue;
      released.nodes.push_back(&node);
      released.values.insert(released.values.end(), node.inputs.begin(),
                             node.inputs.end());
    }
    return released;
  }

  void Release(ValueIds ids) {
    const Released released = TakeUses(std::move(ids));
    for (Node* node : released.nodes) node->op = nullptr;
    // Weights that were replaced need not wait for the end of the load.
    for (const ValueId id : released.values) {
      if (id != kNoValue && uses_[id] == 0) graph_.values[id].constant.reset();
    }
  }

  void Remove(Node& node) {
    node.op = nullptr;
    Release(node.inputs);
  }

  int matched_ = 0;            // Indexes the graph's nodes.
  std::vector<Node> waiting_;  // The next one is last.
  ValueIds stand_ins_;
};

}  // namespace

GraphView::GraphView(graph::Graph& graph, ops::ModuleBuilder& budget)
    : graph_(graph),
      budget_(budget),
      producers_(graph.values.size(), -1),
      uses_(graph.values.size()) {
  for (const Node& node : graph.nodes) {
    for (const ValueId id : node.inputs) {
      if (id != kNoValue) ++uses_[id];
    }
  }
  for (const ValueId id : graph.outputs) ++uses_[id];
}

bool GraphView::Afford(int64_t time) const {
  if (time > budget_.folding_time_left()) return false;
  budget_.SpendFoldingTime(time);
  return true;
}

void ApplyRewrites(graph::Graph& graph, ops::ModuleBuilder& budget,
                   std::initializer_list<Rewrite> rewrites) {
  Driver(graph, budget).Run(rewrites);
}

void ApplyRewrites(graph::Graph& graph,
                   std::initializer_list<Rewrite> rewrites) {
  ops::ModuleBuilder budget;
  ApplyRewrites(graph, budget, rewrites);
}

}  // namespace weebill::passes
