#ifndef WEEBILL_OPS_KERNELS_INT8_OUTPUT_H_
#define WEEBILL_OPS_KERNELS_INT8_OUTPUT_H_

#include <cstdint>

namespace weebill::ops {

// Channels in one panel of weights. Tables with an entry for each channel, such
// as offsets and scales, are padded to a multiple of this.
inline constexpr int kInt8PanelChannels = 16;

// Where a microkernel's sums go. Sums are exact, modulo 2^32.
//
// With `scales`, each becomes the int8
//   clamp(lrintf(float(sum) * scales[channel]) + zero_point, min, max),
// and that product must lie within the range of int32. Without, the sums are
// stored as they are, for a later pass to turn into float or fixed point.
struct Int8Output {
  void* data = nullptr;
  int64_t stride = 0;  // Elements from row to row, or from pixel to pixel.
  const float* scales = nullptr;
  int8_t zero_point = 0;
  int8_t min = -128;
  int8_t max = 127;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_OUTPUT_H_
