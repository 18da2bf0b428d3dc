#ifndef WEEBILL_OPS_MOVEMENT_LONG_EXTENTS_H_
#define WEEBILL_OPS_MOVEMENT_LONG_EXTENTS_H_

// An extent's expression may grow with every node, until a graph refuses it.
// These put a fresh symbol in its place, at the cost of one more segment.

#include <span>

#include "ops/graph_builder.h"

namespace weebill::ops {

// Replaces the extents on `axes` by symbols that the run binds to them.
absl::Status NameExtents(GraphBuilder& builder, std::span<const int> axes,
                         Shape& shape, bool may_be_negative = false);

// Names the extents that have grown long, alone or as a product.
absl::Status ShortenShape(GraphBuilder& builder, Shape& shape,
                          bool may_be_negative = false);

// The same value, with a symbol for each extent that has grown long, in its
// shape or among its elements.
absl::StatusOr<ValueId> AddShortExtents(GraphBuilder& builder, ValueId value);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_LONG_EXTENTS_H_
