#include "ops/kernels/half/half_gemm.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace weebill::ops {

const HalfGemmKernel* ChooseHalfGemm([[maybe_unused]] Isa isa) {
#if defined(__aarch64__)
#if defined(__linux__)
  constexpr unsigned long kHalfVectors = 1UL << 10;  // HWCAP_ASIMDHP
  const bool present = (getauxval(AT_HWCAP) & kHalfVectors) != 0;
#else
  // Each of Apple's cores that has dot products has fp16 too.
  const bool present = CpuRuns(Isa::kNeonDot);
#endif
  if (present && IsaIncludes(isa, Isa::kNeon)) return &kHalfGemmNeon;
#endif
  return nullptr;
}

}  // namespace weebill::ops
