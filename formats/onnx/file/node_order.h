#ifndef WEEBILL_FORMATS_ONNX_FILE_NODE_ORDER_H_
#define WEEBILL_FORMATS_ONNX_FILE_NODE_ORDER_H_

#include <string_view>
#include <vector>

#include "formats/onnx/file/messages.h"
#include "graph/hash_map.h"

namespace weebill::formats::onnx {

// The node's inputs, and all that its subgraphs capture.
Names UsedNames(const NodeMessage& node);

// Moves each node after those that make what it uses, and lists the graph's
// captures. Nodes that are in order stay so.
absl::Status OrderNodes(GraphMessage& graph);

// The part of a graph that some outputs depend on.
struct NeededPart {
  std::vector<const NodeMessage*> nodes;  // In order.
  graph::HashSet<std::string_view> names;
};

NeededPart FindNeeded(const GraphMessage& graph, const Names& outputs);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_FILE_NODE_ORDER_H_
