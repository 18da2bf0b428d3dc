#ifndef WEEBILL_OPS_KERNELS_RECURRENT_CELL_MATH_H_
#define WEEBILL_OPS_KERNELS_RECURRENT_CELL_MATH_H_

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// The elementwise parts of one step of a recurrent operator. Each does what its
// namesake in `ops/reference/recurrent/` does, and the integer ones exactly so.
struct CellMath {
  const char* name;
  Isa isa;

  void (*sigmoid)(const float* input, int64_t count, float* output);
  void (*tanh)(const float* input, int64_t count, float* output);
  void (*multiply_add)(const float* a, const float* b, const float* addend,
                       int64_t count, float* output);
  void (*lstm_cells)(const float* sums, int64_t count, float* cell,
                     float* output);
  void (*gru_cells)(const float* drive, const float* sums, int64_t count,
                    float* state);

  void (*fixed_sigmoid)(const int16_t* input, int integer_bits, int64_t count,
                        int16_t* output);
  void (*fixed_tanh)(const int16_t* input, int integer_bits, int64_t count,
                     int16_t* output);
};

std::span<const CellMath> CellMathTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_RECURRENT_CELL_MATH_H_
