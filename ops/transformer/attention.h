#ifndef WEEBILL_OPS_TRANSFORMER_ATTENTION_H_
#define WEEBILL_OPS_TRANSFORMER_ATTENTION_H_

#include <array>

#include "ops/operator.h"
#include "schema/ops/transformer_generated.h"

namespace weebill::ops {

// softmax(scale * query x key' + bias) x value for each head, in float32.
//
// Inputs: query, key and value, and optionally a bool mask and a bias, which
// broadcast to [batch, heads, queries, keys]. The first three are read by
// strides, whatever their shapes, and may be one tensor. Dims: `AttentionDims`.
// The result is [batch, heads, queries, value depth], but for the order of the
// first three axes.
struct Attention {
  static constexpr std::string_view kName = "Attention";
  enum Input { kQuery, kKey, kValue, kMask, kBias, kInputCount };

  schema::AttentionT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Where each head's rows lie in an input, in elements. A row is contiguous.
struct HeadStrides {
  Dim offset;
  Dim batch;
  Dim head;
  Dim row;
  Dim group = 1;  // So many neighbouring heads share their rows.
};

struct AttentionDims {
  // In the order of the members.
  Dims ToDims() const;

  Dim batch;
  Dim heads;
  Dim queries;
  Dim keys;
  Dim depth;
  Dim value_depth;
  // If it is causal, query `i` sees the keys up to `i + past`.
  Dim past;
  std::array<HeadStrides, 3> strides;  // Of query, key and value.
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_TRANSFORMER_ATTENTION_H_
