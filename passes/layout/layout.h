#ifndef WEEBILL_PASSES_LAYOUT_LAYOUT_H_
#define WEEBILL_PASSES_LAYOUT_LAYOUT_H_

#include "passes/rewrite.h"

namespace weebill::passes {

// Stores each tensor in the order of axes that leaves the least to transpose,
// which cancels what readers put around the operators that take NHWC. If that
// would move more bytes than before, the graph stays as it is. Subgraphs are
// left alone. The rewrites below tidy what it leaves.
void ChooseLayouts(graph::Graph& graph);

// In reshapes.cc.

// A transpose or a reshape of a constant becomes a constant.
Proposal FoldMovedConstant(const GraphView& graph, const Node& node);
// A transpose that moves only axes of extent 1 is a reshape.
Proposal TransposeAsReshape(const GraphView& graph, const Node& node);
// An elementwise node goes before a reshape, where it can join an epilogue.
Proposal ComputeBeforeReshape(const GraphView& graph, const Node& node);
// A pad goes after a reshape that adds an axis, where a convolution can take
// it.
Proposal PadAfterReshape(const GraphView& graph, const Node& node);

// In weights.cc.

// A transpose that is flattened into a product reorders its weights instead.
Proposal FoldTransposeIntoWeights(const GraphView& graph, const Node& node);
// A constant factor or offset for each channel joins a product's weights and
// bias.
Proposal FoldAffineIntoWeights(const GraphView& graph, const Node& node);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_LAYOUT_LAYOUT_H_
