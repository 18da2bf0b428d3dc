#ifndef WEEBILL_OPS_KERNELS_REDUCE_SOFTMAX_H_
#define WEEBILL_OPS_KERNELS_REDUCE_SOFTMAX_H_

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Rows that follow each other. The output may be the input's memory.
struct SoftmaxRows {
  const void* input;
  void* output;
  int64_t rows;
  int64_t columns;  // At least one.
};

struct Int8Softmax {
  // `input_scale` includes beta, and is positive.
  static Int8Softmax Of(double input_scale, float output_scale,
                        int32_t output_zero_point);

  // 2^30 * exp(-i * input_scale). Sums of integers are the same on every ISA.
  int32_t powers[256];
  float steps;  // Of the output, in a probability of 1.
  int32_t zero_point;
};

struct SoftmaxKernels {
  const char* name;
  Isa isa;
  // `beta` is positive.
  void (*softmax)(const SoftmaxRows& rows, float beta);
  void (*log_softmax)(const SoftmaxRows& rows, float beta);
  void (*softmax_int8)(const SoftmaxRows& rows, const Int8Softmax& parameters);
};

std::span<const SoftmaxKernels> SoftmaxKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_REDUCE_SOFTMAX_H_
