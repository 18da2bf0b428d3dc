#ifndef WEEBILL_RUNNER_DATA_DIFFERENCE_H_
#define WEEBILL_RUNNER_DATA_DIFFERENCE_H_

#include <cstddef>
#include <string>

#include "runner/data/array.h"

namespace weebill::runner {

// How an array lies from a reference. Two NaNs are equal.
struct Difference {
  size_t differing = 0;
  size_t worst_index = 0;
  double worst = 0;
  double rms = 0;
  // Of the reference's finite values, and zero.
  ValueRange range;

  double largest_magnitude() const {
    return range.highest > -range.lowest ? range.highest : -range.lowest;
  }
};

// They must hold as many numbers, but may differ in type.
Difference DifferenceOf(const Array& array, const Array& reference);

// Says how many values differ, and where most. Some must.
std::string DepartureText(const Difference& difference, const Array& array,
                          const Array& reference);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_DIFFERENCE_H_
