#ifndef WEEBILL_PASSES_PASSES_H_
#define WEEBILL_PASSES_PASSES_H_

#include "graph/graph.h"

namespace weebill::passes {

// Both also act on subgraphs.

// Removes the nodes that neither an output nor the state depends on.
void RemoveDeadNodes(graph::Graph& graph);

// Rewrites the graph for the tuned kernels. Constants and shape arithmetic were
// folded while it was built.
absl::Status Optimize(graph::Graph& graph);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_PASSES_H_
