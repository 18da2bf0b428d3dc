#ifndef WEEBILL_OPS_KERNELS_ELEMENTWISE_UNARY_H_
#define WEEBILL_OPS_KERNELS_ELEMENTWISE_UNARY_H_

#include <array>
#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Rows of elements, which are `stride` elements apart in both the input and the
// output. The two may be the same memory, if their elements have one size.
struct UnaryRows {
  const void* input;
  void* output;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

// Any function from bytes to bytes.
struct ByteTable {
  static constexpr int kSize = 256;
  static ByteTable Of(const std::array<uint8_t, kSize>& entries);

  uint8_t entries[kSize];
  // For byte shuffles, which see 16 entries at a time: in each half, every
  // group of 16 is XORed with the group before it.
  uint8_t differences[kSize];
  // Whether it only flips the top bit, as between int8 and uint8.
  bool flips_sign;
};

// An element's result does not depend on its place in a row.
using UnaryMicrokernel = void (*)(const UnaryRows& rows, float alpha,
                                  float beta);

struct UnaryKernels {
  const char* name;
  Isa isa;

  // From float to float. See `schema::UnaryFunction`.
  UnaryMicrokernel clamp, abs, negate, sigmoid, tanh, hard_swish, leaky_relu,
      elu, gelu, gelu_tanh, swish, exp, log, sqrt, rsqrt, square, floor, ceil,
      round, erf, hard_sigmoid, softplus, sin, cos;

  // From float to int8: round(x * alpha) + beta.
  UnaryMicrokernel quantize;
  // The same, but round(x / alpha) + beta.
  UnaryMicrokernel quantize_by_division;
  // To float: (x - beta) * alpha.
  UnaryMicrokernel dequantize_int8, dequantize_uint8;

  void (*look_up)(const UnaryRows& rows, const ByteTable& table);
};

std::span<const UnaryKernels> UnaryKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_ELEMENTWISE_UNARY_H_
