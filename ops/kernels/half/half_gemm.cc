#include "ops/kernels/half/half_gemm.h"

#if defined(__aarch64__)
#include "ops/kernels/arm_features.h"
#endif

namespace weebill::ops {

const HalfGemmKernel* ChooseHalfGemm([[maybe_unused]] Isa isa) {
#if defined(__aarch64__)
  static const bool present = DetectArmFeatures().half_arithmetic;
  if (present && IsaIncludes(isa, Isa::kNeon)) return &kHalfGemmNeon;
#endif
  return nullptr;
}

}  // namespace weebill::ops
