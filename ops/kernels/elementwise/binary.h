#ifndef WEEBILL_OPS_KERNELS_ELEMENTWISE_BINARY_H_
#define WEEBILL_OPS_KERNELS_ELEMENTWISE_BINARY_H_

#include <cstdint>
#include <span>

#include "ops/kernels/elementwise/output_range.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

struct BinaryOperand {
  const void* data;
  int64_t stride;  // Elements from row to row; 0 if all rows are the same.
  bool repeats;    // Whether one element stands for a whole row.
};

// The output may be the same memory as an operand that has its layout.
struct BinaryRows {
  BinaryOperand a;
  BinaryOperand b;
  void* output;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

// The function sees an int8 operand as (x - zero_point) * factor, in float,
// except that a product takes both factors last. No multiply is fused with an
// add, so every ISA gives the same integers.
struct BinaryParameters {
  float a_zero_point = 0;
  float a_factor = 1;
  float b_zero_point = 0;
  float b_factor = 1;
  OutputRange range;
};

using BinaryMicrokernel = void (*)(const BinaryRows& rows,
                                   const BinaryParameters& parameters);

// See `schema::BinaryFunction`.
struct BinaryMicrokernels {
  BinaryMicrokernel add, subtract, multiply, divide, minimum, maximum, prelu,
      squared_difference;
};

struct BinaryKernels {
  const char* name;
  Isa isa;
  BinaryMicrokernels float32;
  BinaryMicrokernels int8;
};

std::span<const BinaryKernels> BinaryKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_ELEMENTWISE_BINARY_H_
