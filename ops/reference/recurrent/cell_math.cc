#include "ops/reference/recurrent/cell_math.h"

#include <cmath>

namespace weebill::ops::reference {

void SigmoidRow(const float* input, int64_t count, float* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = 1 / (1 + std::exp(-input[i]));
}

void TanhRow(const float* input, int64_t count, float* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = std::tanh(input[i]);
}

void MultiplyAddRow(const float* a, const float* b, const float* addend,
                    int64_t count, float* output) {
  for (int64_t i = 0; i < count; ++i) {
    output[i] = a[i] * b[i] + (addend == nullptr ? 0 : addend[i]);
  }
}

void NormalizeRow(const float* weights, const float* bias, int64_t count,
                  float* values) {
  constexpr float kEpsilon = 1e-8F;
  float sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += values[i];
  const float mean = sum / count;
  float squares = 0;
  for (int64_t i = 0; i < count; ++i) {
    squares += (values[i] - mean) * (values[i] - mean);
  }
  const float factor = 1 / std::sqrt(squares / count + kEpsilon);
  for (int64_t i = 0; i < count; ++i) {
    values[i] = (values[i] - mean) * factor * weights[i] + bias[i];
  }
}

void MultiplyRow(const float* weights, const float* input, const float* addend,
                 int64_t channels, int64_t depth, float* output) {
  for (int64_t c = 0; c < channels; ++c) {
    float sum = 0;
    for (int64_t k = 0; k < depth; ++k)
      sum += weights[c * depth + k] * input[k];
    output[c] = sum + (addend == nullptr ? 0 : addend[c]);
  }
}

void MultiplyRow(const int8_t* weights, const int8_t* input,
                 const int32_t* addend, int64_t channels, int64_t depth,
                 int32_t* output) {
  for (int64_t c = 0; c < channels; ++c) {
    int64_t sum = addend == nullptr ? 0 : addend[c];
    for (int64_t k = 0; k < depth; ++k)
      sum += weights[c * depth + k] * input[k];
    output[c] = static_cast<int32_t>(sum);
  }
}

}  // namespace weebill::ops::reference
