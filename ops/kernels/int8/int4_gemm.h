#ifndef WEEBILL_OPS_KERNELS_INT8_INT4_GEMM_H_
#define WEEBILL_OPS_KERNELS_INT8_INT4_GEMM_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ops/kernels/int8/output.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

// sum[row][channel] = offsets[channel] + the sum over the depth of
//   input[row][k] * weights[channel][k]
//
// With `block_scales`, the output is float instead: the sum, in order, of each
// block's integer sum times its scale. `offsets` is then not read.
struct Int4Gemm {
  int64_t rows = 0;
  int64_t channels = 0;
  int64_t blocks = 1;
  int64_t block_depth = 0;  // A multiple of 8.
  const int8_t* input = nullptr;
  int64_t input_stride = 0;
  const int8_t* weights = nullptr;      // `Int4Panels`.
  const float* block_scales = nullptr;  // [panel][block][16].
  const int32_t* offsets = nullptr;
  Int8Output output;
  int32_t* scratch = nullptr;  // One for each block of each row.
};

struct Int4GemmKernel {
  const char* name;
  Isa isa;
  int tile_rows;
  void (*run)(const Int4Gemm& gemm);
};

std::span<const Int4GemmKernel> Int4GemmKernels();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_INT4_GEMM_H_
