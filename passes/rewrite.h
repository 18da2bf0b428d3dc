#ifndef WEEBILL_PASSES_REWRITE_H_
#define WEEBILL_PASSES_REWRITE_H_

#include <initializer_list>
#include <variant>
#include <vector>

#include "graph/graph.h"

namespace weebill::passes {

using graph::Node;
using graph::ValueId;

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

struct Decline {
  const char* reason;
};

using Proposal = std::variant<Decline, Replace, Bypass>;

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

 protected:
  explicit GraphView(graph::Graph& graph);

  graph::Graph& graph_;
  std::vector<int> producers_;
  std::vector<int> uses_;
};

// Looks at one node, and those before it. It changes nothing itself.
using Rewrite = Proposal (*)(const GraphView& graph, const Node& node);

// Offers each node in turn to the rewrites, until all decline it, and removes
// the nodes that are left without users. Each patch must bring a node's inputs
// nearer to the graph's, so that this ends.
void ApplyRewrites(graph::Graph& graph,
                   std::initializer_list<Rewrite> rewrites);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_REWRITE_H_
