#ifndef WEEBILL_OPS_ELEMENTWISE_SYMBOLIC_H_
#define WEEBILL_OPS_ELEMENTWISE_SYMBOLIC_H_

// Arithmetic on tensors that hold `Dim`s, by which shape computations fold at
// load. Each function gives nothing where the result cannot be told.

#include <optional>
#include <vector>

#include "graph/infer_context.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops {

std::optional<graph::Dim> EvaluateUnary(const schema::UnaryT& attrs,
                                        const graph::Dim& x);
std::optional<graph::Dim> EvaluateBinary(schema::BinaryFunction function,
                                         const graph::Dim& a,
                                         const graph::Dim& b);

// The elements of the first `count` inputs, broadcast to their common shape.
std::optional<std::vector<graph::Dims>> BroadcastKnownElements(
    const graph::NodeView& in, int count);

// The elements, unless a tensor of this encoding would change them. Dynamic
// ones are taken to fit int32, as the shapes in a file do.
std::optional<graph::Dims> IfRepresentable(graph::Dims elements,
                                           const graph::Encoding& encoding);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_SYMBOLIC_H_
