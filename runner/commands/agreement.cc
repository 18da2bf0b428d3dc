#include "runner/commands/agreement.h"

#include <algorithm>
#include <cmath>

#include "runner/text.h"

namespace weebill::runner {
namespace {

// Of a tensor's largest magnitude.
constexpr double kFloatTolerance = 1e-3;
// The share of indices or flags that near ties between floats may flip.
constexpr double kFlippedShare = 0.01;
// The RMS distance, as a share of the range, to which one step may grow.
constexpr double kDriftTolerance = 0.02;

struct Difference {
  size_t differing = 0;
  size_t worst_index = 0;
  double worst = 0;
  double rms = 0;
  // Of the reference's finite values, and zero.
  ValueRange range;
};

double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : INFINITY;
}

Difference Compare(const Array& tuned, const Array& reference) {
  Difference difference;
  const size_t count = reference.size();
  double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    const double expected = reference.Get(i);
    if (std::isfinite(expected)) {
      difference.range = {std::min(difference.range.lowest, expected),
                          std::max(difference.range.highest, expected)};
    }
    const double distance = Distance(tuned.Get(i), expected);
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

}  // namespace

std::optional<std::string> AgreementJudge::Judge(const Array& tuned,
                                                 const Array& reference,
                                                 bool is_quantized) {
  if (tuned.extents() != reference.extents()) {
    return Cat("its shape is ", ShapeText(tuned.extents()), " against ",
               ShapeText(reference.extents()));
  }
  if (std::ranges::equal(tuned.bytes(), reference.bytes())) return std::nullopt;
  const Difference difference = Compare(tuned, reference);
  const ElementType type = tuned.type();
  // Dynamic-range models hold rounded values in int8 tensors without scales.
  const bool is_rounded = is_quantized || type == ElementType::kInt8;
  const bool is_index = !is_rounded && !IsFloat(type);

  const double largest =
      std::max(-difference.range.lowest, difference.range.highest);
  double allowed = is_index ? 0 : kFloatTolerance * largest;
  if (is_rounded) allowed = std::max(allowed, 1.0);
  bool agrees = difference.worst <= allowed;
  std::string limit = Cat("the limit is ", allowed);
  if (is_index && !all_identical_) {
    agrees |= difference.differing <= kFlippedShare * tuned.size();
  }
  if (is_drifting_ || fp16_arithmetic_) {
    const bool is_byte = is_rounded && ElementSize(type) == 1;
    const double allowed_rms =
        kDriftTolerance * (is_byte ? RangeOf(type) : difference.range).width();
    agrees |= difference.rms <= allowed_rms;
    limit = Cat("the RMS distance is ", difference.rms, ", and its limit ",
                allowed_rms);
  }
  if (agrees) {
    all_identical_ = false;
    is_drifting_ |= !IsFloat(type);
    return std::nullopt;
  }
  const size_t worst = difference.worst_index;
  return Cat(difference.differing, " of ", tuned.size(),
             " values differ, most at ", "element ", worst, " with ",
             tuned.Get(worst), " against ", reference.Get(worst), "; ", limit);
}

}  // namespace weebill::runner
