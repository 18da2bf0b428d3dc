#ifndef WEEBILL_OPS_KERNELS_INT8_RESCALE_H_
#define WEEBILL_OPS_KERNELS_INT8_RESCALE_H_

// Scaling in fixed point. It is a pass of its own over a few thousand sums in
// the first cache, so one small loop serves every product and every tile. Some
// products mostly do without it: see `loops/store_tile.h`.

#include <cstdint>
#include <span>

#include "ops/kernels/int8/output.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

// The output has `fixed_point`, and does not overlap the values.
struct RescaleRows {
  // Each row is read up to a multiple of `kInt8PanelChannels`.
  const int32_t* values;
  int64_t stride;
  int64_t rows;  // At least one.
  int64_t channels;
  Int8Output output;
};

void RescaleToInt8(const RescaleRows& rows);
// Takes no notice of the output's zero point, min and max.
void RescaleToInt32(const RescaleRows& rows);

// For a positive multiple of `kInt8PanelChannels` channels.
using RescaleLoop = void (*)(const RescaleRows& rows);

struct RescaleKernel {
  const char* name;
  Isa isa;
  // These take any scales.
  RescaleLoop to_int8;
  RescaleLoop to_int32;
  // The rest need shifts above 31, and round once or twice.
  RescaleLoop once_to_int8;
  RescaleLoop twice_to_int8;
  RescaleLoop twice_to_int32;
  // For an output whose min is at least its zero point, as after a ReLU. How
  // negative values round then makes no difference.
  RescaleLoop twice_to_rectified;
  // output = (input - zero_point) << shift, in wrapping arithmetic.
  void (*widen)(const int8_t* input, int64_t count, int32_t zero_point,
                int shift, int32_t* output);
};

std::span<const RescaleKernel> RescaleKernels();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_RESCALE_H_
