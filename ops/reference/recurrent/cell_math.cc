#include "ops/reference/recurrent/cell_math.h"

#include <cmath>

namespace weebill::ops::reference {
namespace {

float Logistic(float x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

void SigmoidRow(const float* input, int64_t count, float* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = Logistic(input[i]);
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

void LstmCells(const float* sums, int64_t count, float* cell, float* output) {
  for (int64_t i = 0; i < count; ++i) {
    cell[i] = Logistic(sums[count + i]) * cell[i] +
              Logistic(sums[i]) * std::tanh(sums[3 * count + i]);
    output[i] = Logistic(sums[2 * count + i]) * std::tanh(cell[i]);
  }
}

void GruCells(const float* drive, const float* sums, int64_t count,
              float* state) {
  for (int64_t i = 0; i < count; ++i) {
    const float update = Logistic(drive[i] + sums[i]);
    const float reset = Logistic(drive[count + i] + sums[count + i]);
    const float candidate =
        std::tanh(drive[2 * count + i] + reset * sums[2 * count + i]);
    state[i] = (1 - update) * candidate + update * state[i];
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
