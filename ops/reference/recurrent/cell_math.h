#ifndef WEEBILL_OPS_REFERENCE_RECURRENT_CELL_MATH_H_
#define WEEBILL_OPS_REFERENCE_RECURRENT_CELL_MATH_H_

// The loops of one step of a recurrent operator, on one row. An output may be
// any of the inputs, unless that is a matrix product's.

#include <cstdint>

namespace weebill::ops::reference {

void SigmoidRow(const float* input, int64_t count, float* output);
void TanhRow(const float* input, int64_t count, float* output);

// output = a * b + addend, which may be null.
void MultiplyAddRow(const float* a, const float* b, const float* addend,
                    int64_t count, float* output);

// Cells with sigmoid gates, tanh elsewhere, and nothing optional. Each gate has
// `count` sums, in the order of `ops::Lstm` or `ops::Gru`.
void LstmCells(const float* sums, int64_t count, float* cell, float* output);
// `sums` are the state's share of each gate, and `drive` the input's.
void GruCells(const float* drive, const float* sums, int64_t count,
              float* state);

// A layer norm, in place.
void NormalizeRow(const float* weights, const float* bias, int64_t count,
                  float* values);

// output = weights [channels, depth] x input + addend, which may be null.
void MultiplyRow(const float* weights, const float* input, const float* addend,
                 int64_t channels, int64_t depth, float* output);
// The same, modulo 2^32.
void MultiplyRow(const int8_t* weights, const int8_t* input,
                 const int32_t* addend, int64_t channels, int64_t depth,
                 int32_t* output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_RECURRENT_CELL_MATH_H_
