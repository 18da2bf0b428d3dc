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

void ExtendRange(const float* values, int64_t count, float& min, float& max) {
  for (int64_t i = 0; i < count; ++i) {
    if (values[i] < min) min = values[i];
    if (values[i] > max) max = values[i];
  }
}

RowQuantization DividingQuantizationFor(float min, float max) {
  const float scale = min == max ? 1 : (max - min) / 255;
  return {scale, 1 / scale, RoundToInt8(std::nearbyint(-min / scale) - 128)};
}

void QuantizeByDivision(const float* values, int64_t count,
                        RowQuantization quantization, int8_t* output) {
  for (int64_t i = 0; i < count; ++i) {
    output[i] = RoundToInt8(std::nearbyint(values[i] / quantization.scale) +
                            static_cast<float>(quantization.zero_point));
  }
}

RowQuantization QuantizeRow(const float* values, int64_t count, bool symmetric,
                            int8_t* output) {
  float min = 0;
  float max = 0;
  ExtendRange(values, count, min, max);
  const RowQuantization row = QuantizationFor(min, max, symmetric);
  for (int64_t i = 0; i < count; ++i) {
    output[i] = RoundToInt8(values[i] * row.factor +
                            static_cast<float>(row.zero_point));
  }
  return row;
}

}  // namespace weebill::ops::reference
