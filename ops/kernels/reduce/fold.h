#ifndef WEEBILL_OPS_KERNELS_REDUCE_FOLD_H_
#define WEEBILL_OPS_KERNELS_REDUCE_FOLD_H_

#include <cstdint>
#include <span>

#include "ops/kernels/elementwise/output_range.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

// One loop over the input. The stride is in elements.
struct FoldLoop {
  int64_t count = 1;
  int64_t stride = 0;
};

// Combines the rows and columns of a window into one result for each channel,
// for several windows. This serves pools and reductions alike. The output is
// not the input's memory.
struct FoldArgs {
  const void* input;
  void* output;
  int64_t channels;
  FoldLoop windows;
  int64_t output_stride;  // From window to window.
  FoldLoop rows;
  FoldLoop columns;
  // A sum becomes (sum + offset) * factor.
  float offset = 0;
  float factor = 1;
  OutputRange range;
};

using FoldMicrokernel = void (*)(const FoldArgs& args);

struct FoldKernels {
  const char* name;
  Isa isa;
  FoldMicrokernel sum, maximum, minimum;
  // Sums are exact below 2^24, and so the same on every ISA.
  FoldMicrokernel sum_int8, sum_int8_to_float, sum_float_to_int8;
  // These pick stored values, so they do not add the range's zero point.
  FoldMicrokernel maximum_int8, minimum_int8;
};

std::span<const FoldKernels> FoldKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_REDUCE_FOLD_H_
