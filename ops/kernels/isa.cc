#include "ops/kernels/isa.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#endif

#include <cstddef>

namespace weebill::ops {
namespace {

bool IsArm(Isa isa) { return isa >= Isa::kNeon && isa <= Isa::kNeonI8mm; }

#if defined(__x86_64__)

// These builtins also ask whether the system saves the wide registers. Every
// CPU with AVX2 and FMA has F16C.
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

#elif defined(__aarch64__) && defined(__linux__)

Isa DetectIsa() {
  // Spelled out, because older kernel headers lack them.
  constexpr unsigned long kDotProduct = 1UL << 20;  // HWCAP_ASIMDDP
  constexpr unsigned long kInt8Matrix = 1UL << 13;  // HWCAP2_I8MM
  if ((getauxval(AT_HWCAP) & kDotProduct) == 0) return Isa::kNeon;
  return (getauxval(AT_HWCAP2) & kInt8Matrix) != 0 ? Isa::kNeonI8mm
                                                   : Isa::kNeonDot;
}

#elif defined(__aarch64__) && defined(__APPLE__)

bool HasFeature(const char* name) {
  int value = 0;
  size_t size = sizeof(value);
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
}

Isa DetectIsa() {
  if (!HasFeature("hw.optional.arm.FEAT_DotProd")) return Isa::kNeon;
  return HasFeature("hw.optional.arm.FEAT_I8MM") ? Isa::kNeonI8mm
                                                 : Isa::kNeonDot;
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
