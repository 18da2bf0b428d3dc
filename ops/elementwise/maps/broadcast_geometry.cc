#include "ops/elementwise/maps/broadcast_geometry.h"

namespace weebill::ops {
namespace {

int64_t ExtentFromEnd(const Tensor& tensor, int back) {
  return back < tensor.rank() ? tensor.shape[tensor.rank() - 1 - back] : 1;
}

void MergeAxes(const PlanContext& in, int operands,
               BroadcastGeometry& geometry) {
  int64_t strides[BroadcastGeometry::kMostOperands] = {1, 1, 1};
  for (int back = 0; back < in.output().rank(); ++back) {
    BroadcastGeometry::Axis axis = {.extent = ExtentFromEnd(in.output(), back)};
    if (axis.extent == 1) continue;
    BroadcastGeometry::Axis& inner =
        geometry.axes[std::max(geometry.rank - 1, 0)];
    bool merges = geometry.rank > 0;
    for (int i = 0; i < operands; ++i) {
      if (ExtentFromEnd(in.input(i), back) != 1) {
        axis.strides[i] = strides[i];
        strides[i] *= axis.extent;
      }
      merges = merges && axis.strides[i] == inner.strides[i] * inner.extent;
    }
    if (merges) {
      inner.extent *= axis.extent;
    } else {
      geometry.axes[geometry.rank++] = axis;
    }
  }
}

}  // namespace

BinaryOperand BroadcastGeometry::OperandFor(const RunContext& in, int input,
                                            const Block& block) const {
  int64_t offset = block.first_column * axes[0].strides[input];
  int64_t row = block.first_row;
  for (int axis = 1; axis < rank; row /= axes[axis++].extent) {
    offset += row % axes[axis].extent * axes[axis].strides[input];
  }
  return {ElementAt(in.input(input).data, *in.input(input).encoding, offset),
          axes[1].strides[input], axes[0].strides[input] == 0};
}

const BroadcastGeometry& PlanBroadcast(const PlanContext& in, int operands) {
  auto& geometry = in.NewGeometry<BroadcastGeometry>();
  MergeAxes(in, operands, geometry);
  geometry.size = in.output().size();
  // Whole rows where they are short, so that blocks stay large.
  const int64_t columns = geometry.axes[0].extent;
  geometry.tile_size =
      kElementsPerTile -
      (columns < kElementsPerTile ? kElementsPerTile % columns : 0);
  return geometry;
}

}  // namespace weebill::ops
