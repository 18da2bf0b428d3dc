#ifndef WEEBILL_OPS_KERNELS_TRANSFORMER_LAYER_NORM_H_
#define WEEBILL_OPS_KERNELS_TRANSFORMER_LAYER_NORM_H_

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Rows that follow each other. The output may be the memory of the input, or of
// the residual.
struct LayerNormRows {
  const float* input;
  const float* residual;  // These three may be null.
  const float* scale;
  const float* bias;
  float* output;
  int64_t rows;
  int64_t columns;  // At least one.
  float epsilon;
  bool rms;
};

struct LayerNormKernels {
  const char* name;
  Isa isa;
  void (*normalize)(const LayerNormRows& rows);
};

std::span<const LayerNormKernels> LayerNormKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_TRANSFORMER_LAYER_NORM_H_
