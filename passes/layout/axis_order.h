#ifndef WEEBILL_PASSES_LAYOUT_AXIS_ORDER_H_
#define WEEBILL_PASSES_LAYOUT_AXIS_ORDER_H_

#include <vector>

#include "graph/tensor_type.h"

namespace weebill::passes {

// How a tensor is stored: its axes, from the outermost to the innermost. A
// transpose by this permutation stores it so.
using AxisOrder = std::vector<int>;

AxisOrder RowMajor(int rank);
// Where each axis is stored.
AxisOrder Inverse(const AxisOrder& order);

template <typename T>
std::vector<T> Permuted(const std::vector<T>& items, const AxisOrder& order) {
  std::vector<T> result;
  result.reserve(order.size());
  for (const int axis : order) result.push_back(items[axis]);
  return result;
}

// Orders that give the same here put every element in the same place.
AxisOrder WithoutUnitAxes(AxisOrder order, const graph::Shape& shape);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_LAYOUT_AXIS_ORDER_H_
