#ifndef WEEBILL_FORMATS_ONNX_SIZES_H_
#define WEEBILL_FORMATS_ONNX_SIZES_H_

// Exporters compute shapes in ways that the builder does not fold: in floats,
// through comparisons, or with one extent from data among known ones. These
// functions follow such a computation back through the nodes that make it.

#include <optional>

#include "ops/graph_builder.h"

namespace weebill::formats::onnx {

// Null for constants, and for what the graph is given.
const graph::Node* FindProducer(const graph::Graph& graph,
                                graph::ValueId value);

// The elements of a small tensor, if shapes alone give them and they are whole.
// With `round`, others are rounded towards zero. Extents are taken to be exact
// as floats, as they are below 2^24.
std::optional<graph::Dims> TraceIntegers(const graph::Graph& graph,
                                         graph::ValueId value, bool round);

// As `GraphBuilder::DimsOf`, but only elements that depend on data are symbols.
absl::StatusOr<graph::Dims> SizesOf(ops::GraphBuilder& builder,
                                    graph::ValueId value,
                                    bool may_be_negative = true);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_SIZES_H_
