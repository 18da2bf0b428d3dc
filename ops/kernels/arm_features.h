#ifndef WEEBILL_OPS_KERNELS_ARM_FEATURES_H_
#define WEEBILL_OPS_KERNELS_ARM_FEATURES_H_

namespace weebill::ops {

// What all of an arm64 machine's cores have, beyond NEON.
struct ArmFeatures {
  bool dot_product = false;
  bool int8_matrix = false;
  bool half_arithmetic = false;
};

// Asks the operating system. It exists only on arm64.
ArmFeatures DetectArmFeatures();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_ARM_FEATURES_H_
