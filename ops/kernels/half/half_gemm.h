#ifndef WEEBILL_OPS_KERNELS_HALF_HALF_GEMM_H_
#define WEEBILL_OPS_KERNELS_HALF_HALF_GEMM_H_

// Matrix products that multiply in fp16, with float32 on either side. Each
// output is summed in one fixed order, however the work is cut into calls.
// Strides count elements.

#include <cstdint>

#include "ops/kernels/isa.h"

namespace weebill::ops {

using Half = uint16_t;  // The bits of an IEEE binary16.

// Weights lie in panels of this many channels, in the order of float panels.
inline constexpr int kHalfPanelWidth = 16;
// Both operands are filled up with zeros to a multiple of this depth.
inline constexpr int kHalfDepthUnit = 8;
// This many terms are summed in fp16, and those sums in float32. A longer block
// rounds worse, and a shorter one spends more time on conversions.
inline constexpr int kHalfBlockDepth = 64;

constexpr int64_t PaddedHalfDepth(int64_t depth) {
  return (depth + kHalfDepthUnit - 1) / kHalfDepthUnit * kHalfDepthUnit;
}

// Rounds rows of floats to fp16, to nearest with ties to even.
struct HalfNarrowing {
  int64_t rows;
  // A row is `runs` runs of `run_length` floats, at least one. With a table,
  // run `j` of row `i` starts at `run_table[j * rows + i]`. Without one, there
  // is a single run, and the rows follow each other in `input`.
  int64_t runs;
  int64_t run_length;
  const void* const* run_table;
  const float* input;
  Half* output;  // [rows, PaddedHalfDepth(runs * run_length)]
};

// output = clamp(input x weights + bias + residual). NaN stays NaN.
struct HalfGemm {
  int64_t rows;
  int64_t channels;
  int64_t depth;        // Padded, and not zero.
  const Half* input;    // [rows, depth]
  const Half* weights;  // [panels, depth, kHalfPanelWidth]

  const float* bias;      // May be null.
  const float* residual;  // Null, or laid out as the output, which it may be.
  float* output;
  int64_t output_stride;
  float min;
  float max;
};

struct HalfGemmKernel {
  const char* name;
  int rows;  // Of the main tile.
  void (*narrow)(const HalfNarrowing& narrowing);
  void (*multiply)(const HalfGemm& gemm);
};

// Null where this CPU, held to `isa`, has no fp16 arithmetic.
const HalfGemmKernel* ChooseHalfGemm(Isa isa);

// It exists only on Arm.
extern const HalfGemmKernel kHalfGemmNeon;

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_HALF_HALF_GEMM_H_
