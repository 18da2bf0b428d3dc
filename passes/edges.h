#ifndef WEEBILL_PASSES_EDGES_H_
#define WEEBILL_PASSES_EDGES_H_

// Changes to how an app sees a graph's inputs and outputs.

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace weebill::passes {

enum class Side { kInput, kOutput };

inline const graph::ValueIds& EdgesOf(const graph::Graph& graph, Side side) {
  return side == Side::kInput ? graph.inputs : graph.outputs;
}

// Which of them are batches of images in NCHW order. Files do not say, but
// convolutions take NHWC, so such a graph transposes them on the way.
std::vector<bool> FindChannelsFirst(const graph::Graph& graph, Side side);

struct EdgeChange {
  // If set, a tensor of rank 4 becomes NCHW for the app from NHWC, or the other
  // way.
  std::optional<bool> to_channels_first;
  // A quantized tensor becomes float32. Others stay as they are.
  bool to_float = false;
};

// Takes one change for each input, or each output.
absl::Status ChangeEdges(graph::Graph& graph, Side side,
                         const std::vector<EdgeChange>& changes);

// Cancels such changes against the nodes beside them, in a graph that will not
// be normalized again.
void MergeEdgeChanges(graph::Graph& graph);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_EDGES_H_
