#ifndef WEEBILL_PASSES_TRANSFORMER_TRANSFORMER_H_
#define WEEBILL_PASSES_TRANSFORMER_TRANSFORMER_H_

// Rewrites that find the parts of a transformer among plain operators, however
// an exporter has spelled them.

#include "passes/rewrite.h"

namespace weebill::passes {

// In gelu.cc.

// By erf or by tanh.
Proposal RecogniseGelu(const GraphView& graph, const Node& node);

// In norms.cc.

// Layer norm and RMS norm, along the last axis.
Proposal RecogniseLayerNorm(const GraphView& graph, const Node& node);
// A constant for each channel becomes the scale or the bias of a norm.
Proposal FoldIntoLayerNorm(const GraphView& graph, const Node& node);
// A norm takes over a sum that no epilogue has taken.
Proposal FuseResidualIntoNorm(const GraphView& graph, const Node& node);

// In masks.cc. The first three keep a padding mask from growing to a square.

// Indices are never below zero, so such a comparison is a repeated constant.
Proposal SettleIndexComparison(const GraphView& graph, const Node& node);
// The same for static shapes, where such a comparison has been folded.
Proposal DropTrueOperand(const GraphView& graph, const Node& node);
// An elementwise node works on what a broadcast would repeat.
Proposal DelayBroadcast(const GraphView& graph, const Node& node);
// mask * x + number * not(mask), which is how tf2onnx writes a choice.
Proposal RecogniseSelect(const GraphView& graph, const Node& node);

// In attention.cc.

// Two products around a softmax, with the movement that leads to them.
Proposal RecogniseAttention(const GraphView& graph, const Node& node);
// Attention writes its result in the order that a transpose would give.
Proposal FoldTransposeIntoAttention(const GraphView& graph, const Node& node);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_TRANSFORMER_TRANSFORMER_H_
