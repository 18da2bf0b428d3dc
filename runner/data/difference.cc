#include "runner/data/difference.h"

#include <algorithm>
#include <cmath>

#include "runner/text.h"

namespace weebill::runner {
namespace {

double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : INFINITY;
}

}  // namespace

Difference DifferenceOf(const Array& array, const Array& reference) {
  Difference difference;
  const size_t count = reference.size();
  double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    const double expected = reference.Get(i);
    if (std::isfinite(expected)) {
      difference.range = {std::min(difference.range.lowest, expected),
                          std::max(difference.range.highest, expected)};
    }
    const double distance = Distance(array.Get(i), expected);
    squares += distance * distance;
    if (distance > 0) ++difference.differing;
    if (distance > difference.worst) {
      difference.worst = distance;
      difference.worst_index = i;
    }
  }
  difference.rms = std::sqrt(squares / std::max<size_t>(count, 1));
  return difference;
}

std::string DepartureText(const Difference& difference, const Array& array,
                          const Array& reference) {
  const size_t worst = difference.worst_index;
  return Cat(difference.differing, " of ", array.size(),
             " values differ, most at element ", worst, " with ",
             array.Get(worst), " against ", reference.Get(worst));
}

}  // namespace weebill::runner
