#ifndef WEEBILL_OPS_ELEMENTWISE_MAPS_BROADCAST_GEOMETRY_H_
#define WEEBILL_OPS_ELEMENTWISE_MAPS_BROADCAST_GEOMETRY_H_

#include <algorithm>
#include <cstdint>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/kernel.h"
#include "ops/kernels/elementwise/binary.h"

namespace weebill::ops {

// How the operands of an elementwise node line up with its output.
struct BroadcastGeometry {
  static constexpr int kMostOperands = 3;

  // Neighbouring axes that broadcast alike are merged into one of these.
  struct Axis {
    int64_t extent = 1;
    int64_t strides[kMostOperands] = {};  // 0 where an operand repeats.
  };

  // The largest block from element `begin`, and before `end`, whose rows are
  // evenly spaced in every operand.
  Block BlockAt(int64_t begin, int64_t end) const {
    Block block = FirstBlock(begin, end, axes[0].extent);
    block.rows =
        std::min(block.rows, axes[1].extent - block.first_row % axes[1].extent);
    return block;
  }
  BinaryOperand OperandFor(const RunContext& in, int input,
                           const Block& block) const;

  Axis axes[kMaxRank];  // The innermost first.
  int rank = 0;
  int64_t size = 0;
  int64_t tile_size = 0;
};

// Makes it the node's geometry. The operands are its leading inputs.
const BroadcastGeometry& PlanBroadcast(const PlanContext& in, int operands);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_MAPS_BROADCAST_GEOMETRY_H_
