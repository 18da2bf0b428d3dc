#ifndef WEEBILL_OPS_KERNELS_MOVEMENT_TRANSPOSE_H_
#define WEEBILL_OPS_KERNELS_MOVEMENT_TRANSPOSE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// to[row][column] = from[column][row]. Strides are in bytes, and nothing needs
// to be aligned.
struct TransposeArgs {
  const std::byte* from;
  int64_t from_stride;
  std::byte* to;
  int64_t to_stride;
  int64_t rows;
  int64_t columns;
  int64_t element_bytes;  // 1, 2 or 4.
};

struct TransposeMicrokernel {
  const char* name;
  Isa isa;
  void (*transpose)(const TransposeArgs& args);
};

std::span<const TransposeMicrokernel> TransposeMicrokernels();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_MOVEMENT_TRANSPOSE_H_
