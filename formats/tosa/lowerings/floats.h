#ifndef WEEBILL_FORMATS_TOSA_LOWERINGS_FLOATS_H_
#define WEEBILL_FORMATS_TOSA_LOWERINGS_FLOATS_H_

// What the lowerings of float operators share.

#include "absl/functional/function_ref.h"
#include "formats/tosa/lowering.h"

namespace weebill::formats::tosa {

// Products and pools of FP16 are worked out in float32, and rounded once.
inline Term WideInput(const LowerContext& op, int index) {
  return op.math().ToFloat(op.value(index));
}
inline absl::Status SetNarrowed(LowerContext& op, const Term& result) {
  return op.SetOutput(op.math().Convert(result, op.output_type()));
}

inline Term IsNan(const Arithmetic& math, const Term& x) {
  return math.Apply(schema::BinaryFunction::kNotEqual, x, x);
}

// Combines groups of elements, such as a pool's windows.
using Combine = absl::FunctionRef<Term(const Term& x)>;

// The minimum or maximum of each group as `mode` has it, from `extreme`, which
// passes over NaN, and `sum`, which does not.
Term ExtremeWithNans(const Arithmetic& math, const Term& x, fb::NanMode mode,
                     Combine extreme, Combine sum);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_LOWERINGS_FLOATS_H_
