#ifndef WEEBILL_PASSES_REWRITES_H_
#define WEEBILL_PASSES_REWRITES_H_

#include "ops/graph_builder.h"
#include "passes/rewrite.h"

namespace weebill::passes {

// In simplify.cc.

// A reshape of a reshape becomes one, and likewise for transposes.
Proposal MergeReshapes(const GraphView& graph, const Node& node);
Proposal MergeTransposes(const GraphView& graph, const Node& node);
// Two conversions become one where either is exact, as between uint8 and int8.
Proposal MergeConversions(const GraphView& graph, const Node& node);
// Removes a reshape, transpose or conversion that changes nothing.
Proposal DropIdentity(const GraphView& graph, const Node& node);

// In fuse.cc.

// Zeros around an image's height and width become a convolution's own padding.
Proposal FoldPadIntoConv(const GraphView& graph, const Node& node);
// x * sigmoid(x) in float becomes one function.
Proposal RecogniseSwish(const GraphView& graph, const Node& node);
// An elementwise node joins the epilogue of the node that makes its input.
Proposal FuseIntoEpilogue(const GraphView& graph, const Node& node);

// In linear.cc.

// A column times a row needs no sums, and no packing.
Proposal BroadcastOuterProduct(const GraphView& graph, const Node& node);
// A pointwise convolution of an enlarged image runs on the small one instead.
Proposal ConvolveBeforeEnlarging(const GraphView& graph, const Node& node);
// One of joined channels becomes a sum over the parts, and nothing is copied.
Proposal ConvolvePartsOfConcat(const GraphView& graph, const Node& node);

// In join_convolutions.cc.

// A convolution with few weights joins the one before it in a `Chain`, if the
// image between them would not stay in cache.
Proposal JoinConvolutions(const GraphView& graph, const Node& node);

// The operator that makes a value, if it is a `T`.
template <typename T>
const T* MadeBy(const GraphView& graph, ValueId id) {
  const Node* producer = graph.producer(id);
  return producer != nullptr ? ops::As<T>(*producer) : nullptr;
}

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_REWRITES_H_
