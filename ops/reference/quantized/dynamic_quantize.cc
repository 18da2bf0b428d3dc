#include "ops/reference/quantized/dynamic_quantize.h"

#include <algorithm>
#include <cmath>

namespace weebill::ops::reference {
namespace {

int8_t RoundToInt8(double value) {
  return static_cast<int8_t>(value > -128 ? std::round(std::min(value, 127.0))
                                          : -128);
}

}  // namespace

RowQuantization QuantizationFor(float min, float max, bool symmetric) {
  if (min == max) return {1, 1, 0};
  if (symmetric) {
    const float largest = std::max(-min, max);
    return {largest / 127, 127 / largest, 0};
  }
  const double step = (double{max} - min) / 255;
  const auto scale = static_cast<float>(step);
  // Measured from the nearer end, which loses less to rounding.
  const double zero_point = 128 - min / step < 127 + max / step
                                ? -128 - min / step
                                : 127 - max / step;
  return {scale, 1 / scale, RoundToInt8(zero_point)};
}

RowQuantization QuantizeRow(const float* values, int64_t count, bool symmetric,
                            int8_t* output) {
  float min = 0;
  float max = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (values[i] < min) min = values[i];
    if (values[i] > max) max = values[i];
  }
  const RowQuantization row = QuantizationFor(min, max, symmetric);
  for (int64_t i = 0; i < count; ++i) {
    output[i] = RoundToInt8(values[i] * row.factor +
                            static_cast<float>(row.zero_point));
  }
  return row;
}

}  // namespace weebill::ops::reference
