#include "runner/commands/agreement.h"

#include <algorithm>

#include "runner/data/difference.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// The share of indices or flags that near ties between floats may flip.
constexpr double kFlippedShare = 0.01;
// The RMS distance, as a share of the range, to which one step may grow.
constexpr double kDriftTolerance = 0.02;

}  // namespace

std::optional<std::string> AgreementJudge::Judge(const Array& tuned,
                                                 const Array& reference,
                                                 bool is_quantized) {
  if (tuned.extents() != reference.extents()) {
    return Cat("its shape is ", ShapeText(tuned.extents()), " against ",
               ShapeText(reference.extents()));
  }
  if (std::ranges::equal(tuned.bytes(), reference.bytes())) return std::nullopt;
  const Difference difference = DifferenceOf(tuned, reference);
  const ElementType type = tuned.type();
  // Dynamic-range models hold rounded values in int8 tensors without scales.
  const bool is_rounded = is_quantized || type == ElementType::kInt8;
  const bool is_index = !is_rounded && !IsFloat(type);

  double allowed =
      is_index ? 0 : kFloatTolerance * difference.largest_magnitude();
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
  return DepartureText(difference, tuned, reference) + "; " + limit;
}

}  // namespace weebill::runner
