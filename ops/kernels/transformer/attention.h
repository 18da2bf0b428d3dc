#ifndef WEEBILL_OPS_KERNELS_TRANSFORMER_ATTENTION_H_
#define WEEBILL_OPS_KERNELS_TRANSFORMER_ATTENTION_H_

// What attention needs besides matrix products. Strides count elements.

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Has an element for each score, or repeats along strides of 0.
template <typename T>
struct ScoreOperand {
  const T* data = nullptr;  // Null if there is none.
  int64_t row_stride = 0;
  int64_t key_stride = 0;  // 0 or 1.
};

// Rows of products, which become softmax's numerators in place.
struct ScoreRows {
  float* scores;
  int64_t stride;
  int64_t rows;
  int64_t keys;

  float scale;
  ScoreOperand<uint8_t> mask;
  ScoreOperand<float> bias;
  float masked_score;
  bool bias_before_mask;
  bool nan_to_zero;
  // Row `i` sees only the keys below `visible + i`. Others get a weight of 0.
  int64_t visible;

  float* factors;  // Gets the reciprocal of each row's sum.
};

struct AttentionKernels {
  const char* name;
  Isa isa;
  void (*exponentiate)(const ScoreRows& rows);
  // Multiplies each row by its own factor.
  void (*scale_rows)(float* matrix, int64_t stride, int64_t rows,
                     int64_t columns, const float* factors);
  // A vector times a matrix that is not packed.
  void (*weighted_sum)(const float* weights, const float* matrix,
                       int64_t stride, int64_t rows, int64_t columns,
                       float* output);
};

std::span<const AttentionKernels> AttentionKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_TRANSFORMER_ATTENTION_H_
