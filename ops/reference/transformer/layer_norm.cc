#include "ops/reference/transformer/layer_norm.h"

#include <cmath>

namespace weebill::ops::reference {

void LayerNorm(const schema::LayerNormT& attrs, int64_t count,
               const float* input, const float* residual, const float* scale,
               const float* bias, float* output) {
  const auto x = [&](int64_t i) -> double {
    return residual != nullptr ? input[i] + residual[i] : input[i];
  };
  double mean = 0;
  for (int64_t i = 0; i < count && !attrs.rms; ++i) mean += x(i);
  mean /= static_cast<double>(count);
  double squares = 0;
  for (int64_t i = 0; i < count; ++i) squares += (x(i) - mean) * (x(i) - mean);
  const double deviation =
      std::sqrt(squares / static_cast<double>(count) + attrs.epsilon);
  for (int64_t i = 0; i < count; ++i) {
    double y = (x(i) - mean) / deviation;
    if (scale != nullptr) y *= scale[i];
    if (bias != nullptr) y += bias[i];
    output[i] = static_cast<float>(y);
  }
}

}  // namespace weebill::ops::reference
