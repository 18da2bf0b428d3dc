#include "formats/tosa/lowerings/floats.h"

namespace weebill::formats::tosa {

Term ExtremeWithNans(const Arithmetic& math, const Term& x, fb::NanMode mode,
                     Combine extreme, Combine sum) {
  // A clamp to one number keeps NaN, and so marks where it is.
  if (mode == fb::NanMode::PROPAGATE) {
    const Term nan_or_zero = sum(math.Clamp(x, 0, 0));
    return math.Apply(schema::BinaryFunction::kSubtract, extreme(x),
                      nan_or_zero);
  }
  // A group of NaN alone makes both of these infinite.
  const Term infinity_or_one = extreme(math.Clamp(x, 1, 1));
  return math.Apply(schema::BinaryFunction::kDivide, extreme(x),
                    infinity_or_one);
}

}  // namespace weebill::formats::tosa
