#ifndef WEEBILL_PASSES_EDGES_H_
#define WEEBILL_PASSES_EDGES_H_

// Changes to how an app sees a graph's inputs and outputs.

#include "graph/graph.h"

namespace weebill::passes {

enum class Side { kInput, kOutput };

struct Edge {
  Side side;
  int index;
};

const graph::Value& ValueAt(const graph::Graph& graph, Edge edge);

// Whether the tensor is a batch of images in NCHW order. Files do not say, but
// convolutions take NHWC, so such a graph transposes it on the way to them.
bool IsChannelsFirst(const graph::Graph& graph, Edge edge);

// Makes a tensor of rank 4 NCHW for the app from NHWC, or the other way.
absl::Status TransposeEdge(graph::Graph& graph, Edge edge,
                           bool to_channels_first);

// Makes a quantized tensor float32 for the app. Others stay as they are.
absl::Status MakeEdgeFloat(graph::Graph& graph, Edge edge);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_EDGES_H_
