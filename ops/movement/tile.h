#ifndef WEEBILL_OPS_MOVEMENT_TILE_H_
#define WEEBILL_OPS_MOVEMENT_TILE_H_

#include "ops/graph_builder.h"

namespace weebill::ops {

// Repeats a whole tensor along each axis, for which there is one multiple.
absl::StatusOr<ValueId> AddTile(GraphBuilder& builder, ValueId value,
                                const Dims& multiples);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_TILE_H_
