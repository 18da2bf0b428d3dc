#ifndef WEEBILL_ENGINE_COMPILE_LINEAGE_H_
#define WEEBILL_ENGINE_COMPILE_LINEAGE_H_

#include <string>
#include <vector>

#include "graph/graph.h"

namespace weebill::engine {

// Which of the model's own nodes each node of a rewritten graph stands for. It
// is worked out from the graph before and after, so passes need keep no record.
struct Lineage {
  struct Node {
    std::vector<std::string> names;  // In the model's order.
    graph::ValueIds inputs;
    graph::ValueIds outputs;
    bool is_binary = false;
    std::vector<Lineage> subgraphs;
  };

  // Each node stands for itself.
  static Lineage Of(const graph::Graph& graph);

  // Follows passes that have turned the graph into this one. A node inherits
  // from the one that made its result, or else from its namesake, and from all
  // before that one that have gone.
  void Follow(const graph::Graph& rewritten);

  std::vector<Node> nodes;  // One for each of the graph's.
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_LINEAGE_H_
