#ifndef WEEBILL_PASSES_PASSES_H_
#define WEEBILL_PASSES_PASSES_H_

#include "graph/graph.h"
#include "ops/graph_builder.h"

namespace weebill::passes {

// All of these also act on subgraphs.

// Removes the nodes that neither an output nor the state depends on.
void RemoveDeadNodes(graph::Graph& graph);

// Brings a graph to the form that a file of our own holds: all that changes
// weights or layouts happens here, and only operators with a schema entry come
// out. Constants and shape arithmetic were folded while it was built. A
// rewrite that would pass `limits` is left out.
absl::Status Normalize(graph::Graph& graph,
                       const ops::BuildLimits& limits = {});

// Joins the nodes of a normalized graph for the tuned kernels. It is quick, and
// reads no large constant, because it runs at every load.
absl::Status Fuse(graph::Graph& graph);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_PASSES_H_
