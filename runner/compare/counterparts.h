#ifndef WEEBILL_RUNNER_COMPARE_COUNTERPARTS_H_
#define WEEBILL_RUNNER_COMPARE_COUNTERPARTS_H_

// Finding the tensors that two models, perhaps of two formats, have in common.

#include <cstddef>
#include <optional>
#include <vector>

#include "runner/data/array.h"
#include "weebill/info.h"

namespace weebill::runner {

// For each of `a`, its namesake in `b`, or else the first free one that can
// hold its numbers.
std::vector<std::optional<size_t>> Counterparts(
    const std::vector<TensorInfo>& a, const std::vector<TensorInfo>& b);

// The shape that `to` takes when it holds the numbers of `from`. Empty if it
// cannot.
std::optional<Shape> CounterpartShape(const TensorInfo& from,
                                      const TensorInfo& to);

// The real numbers of a tensor, in the layout and shape of `to`. Empty if they
// do not fit that.
std::optional<Array> Rearranged(const Array& array, const TensorInfo& from,
                                const TensorInfo& to);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMPARE_COUNTERPARTS_H_
