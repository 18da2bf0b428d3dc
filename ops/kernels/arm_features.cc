#include "ops/kernels/arm_features.h"

#if defined(__aarch64__)

#if defined(__linux__)
#include <sys/auxv.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif
#if defined(__ANDROID__)
#include <sys/system_properties.h>
#endif

#include <cstddef>
#include <string_view>

namespace weebill::ops {

#if defined(__linux__)

ArmFeatures DetectArmFeatures() {
#if defined(__ANDROID__)
  // Its kernel reports the features of its little cores, which its big ones
  // lack.
  char chip[PROP_VALUE_MAX] = "";
  __system_property_get("ro.arch", chip);
  if (std::string_view(chip).starts_with("exynos9810")) return {};
#endif
  // Spelled out, because older kernel headers lack them.
  constexpr unsigned long kHalfVectors = 1UL << 10;  // HWCAP_ASIMDHP
  constexpr unsigned long kDotProduct = 1UL << 20;   // HWCAP_ASIMDDP
  constexpr unsigned long kInt8Matrix = 1UL << 13;   // HWCAP2_I8MM
  return {.dot_product = (getauxval(AT_HWCAP) & kDotProduct) != 0,
          .int8_matrix = (getauxval(AT_HWCAP2) & kInt8Matrix) != 0,
          .half_arithmetic = (getauxval(AT_HWCAP) & kHalfVectors) != 0};
}

#elif defined(__APPLE__)

// These names came with iOS 15 and macOS 12.
ArmFeatures DetectArmFeatures() {
  const auto has = [](const char* name) {
    int value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
  };
  return {.dot_product = has("hw.optional.arm.FEAT_DotProd"),
          .int8_matrix = has("hw.optional.arm.FEAT_I8MM"),
          .half_arithmetic = has("hw.optional.arm.FEAT_FP16")};
}

#else

ArmFeatures DetectArmFeatures() { return {}; }

#endif

}  // namespace weebill::ops

#endif  // defined(__aarch64__)
