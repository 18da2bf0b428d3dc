#ifndef WEEBILL_OPS_PRODUCT_STORED_WEIGHTS_H_
#define WEEBILL_OPS_PRODUCT_STORED_WEIGHTS_H_

// Constants in the packed layouts that a file holds. Their first axis counts
// channels, and the others together are the depth. Integer panels are followed
// by a sum for each channel. docs/format.md has the details.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "graph/graph.h"
#include "ops/kernels/int8/panels.h"

namespace weebill::ops {

// Whether this input of the node may be packed. The kernels of all others take
// a constant to be row-major.
bool TakesPanels(const graph::Graph& graph, const graph::Node& node, int input);

// The layout in which the node's kernels can use a constant input as it lies,
// once it has its channels first.
graph::Layout BestLayout(const graph::Graph& graph, const graph::Node& node,
                         int input);

// For a static type. Nothing if the layout does not suit it.
std::optional<size_t> StoredBytes(const graph::TensorType& type,
                                  graph::Layout layout);

// Writes over `StoredBytes` zeros. `rows` has the elements of `type` in
// row-major order, or if `transposed`, those of its transpose.
void PackToStore(const graph::TensorType& type, const void* rows,
                 bool transposed, graph::Layout layout, void* target);

// A constant's elements in row-major order: its own bytes, or an unpacked copy.
graph::Constant RowMajor(const graph::Value& value);

// Of packed integers. Those of a damaged file may be any numbers.
const int32_t* StoredSums(const graph::Value& value);

// What `StoredSums` holds for int4 weights: plain sums, or for scales in
// blocks, the bits of a float that is the sum of the real weights.
void SumInt4Weights(const WeightMatrix& matrix, const graph::Encoding& encoding,
                    int32_t* sums);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_STORED_WEIGHTS_H_
