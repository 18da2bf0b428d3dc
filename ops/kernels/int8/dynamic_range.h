#ifndef WEEBILL_OPS_KERNELS_INT8_DYNAMIC_RANGE_H_
#define WEEBILL_OPS_KERNELS_INT8_DYNAMIC_RANGE_H_

// The two ends of a product whose input is quantized during the run.

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Turns a tile of sums into floats, in place:
//   clamp(float(sum - zero_point * weight_sums[channel]) *
//         (scale * weight_scales[channel]) + bias[channel], min, max)
//
// Without `weight_scales` the sums have been scaled in blocks, and they and
// `weight_sums` are floats. Tables are padded as for `Int8Output`.
struct SumsToFloats {
  void* data = nullptr;
  int64_t stride = 0;
  int64_t rows = 0;
  int64_t channels = 0;
  // The input's. Row r uses the entries at `r * row_step`.
  const float* scales = nullptr;
  const int32_t* zero_points = nullptr;
  int64_t row_step = 0;
  const void* weight_sums = nullptr;
  const float* weight_scales = nullptr;
  const float* bias = nullptr;
  float min = 0;
  float max = 0;
};

struct DynamicRangeKernel {
  const char* name;
  Isa isa;
  // Widens `min` and `max` to take in the values. NaN is passed over.
  void (*extend_range)(const float* values, int64_t count, float& min,
                       float& max);
  // round(value * factor + zero_point) with ties away from zero, saturated.
  // NaN becomes -128.
  void (*quantize)(const float* values, int64_t count, float factor,
                   float zero_point, int8_t* output);
  void (*to_floats)(const SumsToFloats& tile);
};

std::span<const DynamicRangeKernel> DynamicRangeKernels();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_DYNAMIC_RANGE_H_
