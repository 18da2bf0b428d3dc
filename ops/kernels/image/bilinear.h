#ifndef WEEBILL_OPS_KERNELS_IMAGE_BILINEAR_H_
#define WEEBILL_OPS_KERNELS_IMAGE_BILINEAR_H_

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// An output pixel: low + (high - low) * weight. The two are offsets in
// elements.
struct BilinearTap {
  int64_t low;
  int64_t high;
  float weight;
};

// Floats that a stretched row must have room for after its end.
inline constexpr int kStretchedRowSlack = 16;

// Each input row is stretched to the output's width, in float, and each output
// row is a blend of two such rows. A blend is as quick for any channel count.
// No multiply is fused with an add, so every ISA gives the same bits.
struct BilinearMicrokernels {
  void (*stretch)(const void* row, const BilinearTap* taps, int64_t width,
                  int64_t channels, float* stretched);
  // Integers round to nearest, with ties to even.
  void (*blend)(const float* top, const float* bottom, float weight,
                int64_t count, void* output);
};

struct BilinearKernels {
  const char* name;
  Isa isa;
  BilinearMicrokernels float32;
  BilinearMicrokernels int8;
};

std::span<const BilinearKernels> BilinearKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_IMAGE_BILINEAR_H_
