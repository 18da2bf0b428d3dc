#ifndef WEEBILL_PASSES_REWRITE_H_
#define WEEBILL_PASSES_REWRITE_H_

#include <functional>
#include <initializer_list>
#include <variant>
#include <vector>

#include "graph/graph.h"
#include "ops/graph_builder.h"

namespace weebill::passes {

using graph::Node;
using graph::ValueId;
using graph::ValueIds;

// Puts another node in the place of the one that was matched.
struct Replace {
  Node node;  // Its outputs are the matched node's.
  // A value whose producer the new node does the work of, or `kNoValue`. The
  // patch is refused if anything else uses that value.
  ValueId absorbed = graph::kNoValue;
};

// Has the users of the matched node's one output use this value instead.
struct Bypass {
  ValueId value;
};

// Puts any number of new nodes and constants in the place of the matched node.
// They are offered to the rewrites in their turn.
struct Patch {
  // The values that the new nodes read. `kNoValue` stays as it is.
  ValueIds inputs;
  // The patch is refused if any of these would still have a user.
  ValueIds absorbed;
  // Gives a value of the same type for each output of the matched node. It
  // works as a reader's lowering does, in a graph of its own, where `inputs`
  // have other ids. It may add no symbols. If it fails, as it does past a
  // limit, the patch is refused. It is called at once, so it may refer to the
  // matched node and the view, but not to the rewrite's local variables.
  std::function<absl::StatusOr<ValueIds>(ops::GraphBuilder& builder,
                                         const ValueIds& inputs)>
      build;
};

// For a `Patch::build` that ends in one value.
absl::StatusOr<ValueIds> OneResult(const absl::StatusOr<ValueId>& value);

struct Decline {
  const char* reason;
  // The node is of the kind that the rewrite joins to another, so a profile
  // shows the reason.
  bool leaves_unfused = false;
};

using Proposal = std::variant<Decline, Replace, Bypass, Patch>;

// The graph while it is rewritten.
class GraphView {
 public:
  const graph::Value& value(ValueId id) const { return graph_.values[id]; }
  const graph::TensorType& type(ValueId id) const { return value(id).type; }
  // Null for inputs and constants. Later nodes have higher addresses.
  const Node* producer(ValueId id) const {
    return producers_[id] < 0 ? nullptr : &graph_.nodes[producers_[id]];
  }
  // As an input of a node, or an output of the graph.
  int use_count(ValueId id) const { return uses_[id]; }
  // Takes about this many nanoseconds from the time for folding, if it has
  // them. Asked before a constant is read, since many nodes may share one.
  bool Afford(int64_t time) const;

 protected:
  GraphView(graph::Graph& graph, ops::ModuleBuilder& budget);

  graph::Graph& graph_;
  ops::ModuleBuilder& budget_;
  std::vector<int> producers_;
  std::vector<int> uses_;
};

// Looks at one node, and those before it. It changes nothing itself.
using Rewrite = Proposal (*)(const GraphView& graph, const Node& node);

// Offers each node in turn to the rewrites, until all decline it, and removes
// the nodes that are left without users. No rewrite may undo another's work, so
// that this ends. The nodes and constants of patches count against `budget`.
void ApplyRewrites(graph::Graph& graph, ops::ModuleBuilder& budget,
                   std::initializer_list<Rewrite> rewrites);
// The same, within the default limits.
void ApplyRewrites(graph::Graph& graph,
                   std::initializer_list<Rewrite> rewrites);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_REWRITE_H_
