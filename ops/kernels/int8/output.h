#ifndef WEEBILL_OPS_KERNELS_INT8_OUTPUT_H_
#define WEEBILL_OPS_KERNELS_INT8_OUTPUT_H_

#include <cstdint>

namespace weebill::ops {

// Channels in one panel of weights. Tables with an entry for each channel, such
// as offsets and scales, are padded to a multiple of this.
inline constexpr int kInt8PanelChannels = 16;

struct RescaleKernel;

// TOSA's scales. A value becomes the low 32 bits of
//   (value * multiplier + 2^(shift - 1)) >> shift.
// With `double_round` and a shift above 31, the sum before the shift also gains
// 2^30, or loses it for a negative value.
struct FixedPointScales {
  const RescaleKernel* kernel = nullptr;  // Null if there are none.
  const int32_t* multipliers = nullptr;   // Not negative.
  const int32_t* shifts = nullptr;        // From 2 to 62.
  bool double_round = false;
  bool shifts_above_31 = false;  // A promise, which quicker loops need.
};

// Where a microkernel's sums go. Sums are exact, modulo 2^32.
//
// With `scales`, each becomes the int8
//   clamp(lrintf(float(sum) * scales[channel]) + zero_point, min, max),
// and that product must lie within the range of int32. With `fixed_point`,
// which int4 microkernels do not take, that gives what `zero_point` is added
// to. With neither, the sums are stored as they are.
struct Int8Output {
  void* data = nullptr;
  int64_t stride = 0;  // Elements from row to row, or from pixel to pixel.
  const float* scales = nullptr;
  int8_t zero_point = 0;
  int8_t min = -128;
  int8_t max = 127;
  FixedPointScales fixed_point;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_OUTPUT_H_
