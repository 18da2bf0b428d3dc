#ifndef WEEBILL_OPS_REFERENCE_TRANSFORMER_ATTENTION_H_
#define WEEBILL_OPS_REFERENCE_TRANSFORMER_ATTENTION_H_

#include <cstdint>

#include "ops/reference/watch.h"
#include "schema/ops/transformer_generated.h"

namespace weebill::ops::reference {

// Where the matrix of each head lies in a tensor, in elements.
struct HeadLayout {
  int64_t IndexOf(int64_t batch, int64_t head, int64_t row) const {
    return offset + batch * batch_stride + head / group * head_stride +
           row * row_stride;
  }

  int64_t offset = 0;
  int64_t batch_stride = 0;
  int64_t head_stride = 0;
  int64_t row_stride = 0;
  int64_t group = 1;  // So many neighbouring heads share one matrix.
  int64_t column_stride = 1;
};

struct AttentionShape {
  int64_t batch;
  int64_t heads;
  int64_t queries;
  int64_t keys;
  int64_t depth;
  int64_t value_depth;
  // Query `i` sees only the keys below `visible + i`.
  int64_t visible;
  HeadLayout query, key, value, mask, bias, output;
};

struct AttentionOperands {
  const float* query;
  const float* key;
  const float* value;
  const uint8_t* mask;  // These two may be null.
  const float* bias;
  float* output;
};

// `weights` has room for one number for each key.
void Attention(const schema::AttentionT& attrs, const AttentionShape& shape,
               const AttentionOperands& operands, double* weights,
               Watch watch = {});

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_TRANSFORMER_ATTENTION_H_
