#include "passes/layout/axis_order.h"

#include <numeric>

namespace weebill::passes {

AxisOrder RowMajor(int rank) {
  AxisOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

AxisOrder Inverse(const AxisOrder& order) {
  AxisOrder places(order.size());
  for (int place = 0; place < order.size(); ++place) {
    places[order[place]] = place;
  }
  return places;
}

AxisOrder WithoutUnitAxes(AxisOrder order, const graph::Shape& shape) {
  std::erase_if(order, [&](int axis) { return shape[axis] == 1; });
  return order;
}

}  // namespace weebill::passes
