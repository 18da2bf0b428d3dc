#include "ops/kernels/isa.h"

#include <cstddef>

#if defined(__aarch64__)
#include "ops/kernels/arm_features.h"
#endif

namespace weebill::ops {
namespace {

bool IsArm(Isa isa) { return isa >= Isa::kNeon && isa <= Isa::kNeonI8mm; }

#if defined(__x86_64__)

// These builtins read CPUID, and also ask whether the system saves the wide
// registers. Every CPU with AVX2 and FMA has F16C.
Isa DetectIsa() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return Isa::kPortable;
  }
  if (!__builtin_cpu_supports("avx512f") ||
      !__builtin_cpu_supports("avx512vl") ||
      !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512bw")) {
    return Isa::kAvx2;
  }
  return __builtin_cpu_supports("avx512vnni") ? Isa::kAvx512Vnni : Isa::kAvx512;
}

#elif defined(__aarch64__)

Isa DetectIsa() {
  const ArmFeatures features = DetectArmFeatures();
  if (!features.dot_product) return Isa::kNeon;
  return features.int8_matrix ? Isa::kNeonI8mm : Isa::kNeonDot;
}

#else

Isa DetectIsa() { return Isa::kPortable; }

#endif

}  // namespace

const char* IsaName(Isa isa) {
  constexpr const char* kNames[] = {"reference", "portable",   "neon",
                                    "neon-dot",  "neon-i8mm",  "avx2",
                                    "avx512",    "avx512-vnni"};
  return kNames[static_cast<size_t>(isa)];
}

bool IsaIncludes(Isa available, Isa needed) {
  return needed <= available &&
         (needed <= Isa::kPortable || IsArm(needed) == IsArm(available));
}

Isa BestIsa() {
  static const Isa best = DetectIsa();
  return best;
}

}  // namespace weebill::ops
