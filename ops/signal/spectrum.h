#ifndef WEEBILL_OPS_SIGNAL_SPECTRUM_H_
#define WEEBILL_OPS_SIGNAL_SPECTRUM_H_

#include "ops/operator.h"
#include "schema/ops/signal_generated.h"

namespace weebill::ops {

// The Fourier transform of floats over their last two axes, whose extents are
// static powers of 2. Of a last axis of n, the first n/2 + 1 bins are kept.
struct RealFft {
  static constexpr std::string_view kName = "RealFft";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The Fourier transform of floats [..., n, 2], which are n complex numbers, for
// any n. It is worked out in double.
struct Fourier {
  static constexpr std::string_view kName = "Fourier";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// A float from each complex number.
struct ComplexPart {
  static constexpr std::string_view kName = "ComplexPart";

  schema::ComplexPartT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_SIGNAL_SPECTRUM_H_
