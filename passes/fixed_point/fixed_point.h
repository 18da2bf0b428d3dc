#ifndef WEEBILL_PASSES_FIXED_POINT_FIXED_POINT_H_
#define WEEBILL_PASSES_FIXED_POINT_FIXED_POINT_H_

// Rewrites of TOSA's integer graphs. Those spell out every step of a quantized
// operator, on plain integers. A product learns a zero point from a *relabel*:
// a reshape that changes only the encoding. Every result keeps its bits.

#include "passes/rewrite.h"

namespace weebill::passes {

// For `Normalize`, in simplify.cc.

// A relabel of an image that was padded with its zero point moves before the
// pad, which is then one of zeros.
Proposal RelabelBeforePad(const GraphView& graph, const Node& node);
// A rescale, a table or a clamp moves up past a reshape, next to its source.
Proposal RescaleBeforeReshape(const GraphView& graph, const Node& node);
// A rescale takes in a clamp. Both it and a table take in a relabel.
Proposal MergeIntoRescale(const GraphView& graph, const Node& node);

// For `Normalize`, in tabulate.cc.

// Elementwise nodes that lead from one int8 tensor to another become a table.
Proposal TabulateBytes(const GraphView& graph, const Node& node);

// For `Fuse`, in fuse.cc.

// A rescale or a table joins the epilogue of an integer product.
Proposal FuseRescaleIntoProduct(const GraphView& graph, const Node& node);
// A rescaled sum or product of rescaled tensors becomes one node.
Proposal FuseRescaledBinary(const GraphView& graph, const Node& node);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_FIXED_POINT_FIXED_POINT_H_
