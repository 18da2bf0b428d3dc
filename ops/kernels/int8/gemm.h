#ifndef WEEBILL_OPS_KERNELS_INT8_GEMM_H_
#define WEEBILL_OPS_KERNELS_INT8_GEMM_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ops/kernels/int8/output.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

// sum[row][channel] = offsets[channel] + the sum over the depth of
//   (input[row][k] + input_shift) * (weights[channel][k] - weight_zero_point)
//
// `input_shift` is the microkernel's. The caller cancels it in `offsets`, along
// with the input's zero point.
struct Int8Gemm {
  int64_t rows = 0;
  int64_t channels = 0;
  int64_t depth = 0;  // A positive multiple of 4.
  const int8_t* input = nullptr;
  int64_t input_stride = 0;
  const int8_t* weights =
      nullptr;  // Panels of the microkernel's `depth_group`.
  int32_t weight_zero_point = 0;
  const int32_t* offsets = nullptr;
  Int8Output output;
  void* scratch = nullptr;  // Aligned to 64 bytes.
};

struct Int8GemmKernel {
  const char* name;
  Isa isa;
  int tile_rows;
  int tile_channels;
  int depth_group;  // See `Int8Panels`.
  int input_shift;
  // It adds the products at depths k and k + 2 in 16 bits, so the weights must
  // pass `PairsFit16Bits`.
  bool adds_pairs;
  // Scratch for each element of the input, and for each step of the depth. A
  // call rearranges its rows once, and each panel once, so the more rows and
  // channels it covers, the less that costs.
  int staged_input_bytes;
  int staged_weight_bytes;
  void (*run)(const Int8Gemm& gemm);
};

std::span<const Int8GemmKernel> Int8GemmKernels();
const Int8GemmKernel& ChooseInt8Gemm(Isa isa, bool pairs_fit_16_bits);

// Offsets of the parts of a call's scratch.
struct Int8GemmScratch {
  size_t weights;
  size_t row_offsets;
  size_t bytes;
};
Int8GemmScratch Int8GemmScratchFor(const Int8GemmKernel& kernel, int64_t rows,
                                   int64_t depth);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_GEMM_H_
