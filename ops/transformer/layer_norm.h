#ifndef WEEBILL_OPS_TRANSFORMER_LAYER_NORM_H_
#define WEEBILL_OPS_TRANSFORMER_LAYER_NORM_H_

#include "ops/operator.h"
#include "schema/ops/transformer_generated.h"

namespace weebill::ops {

// (x - mean) / sqrt(variance + epsilon) * scale + bias along the last axis, in
// float32.
//
// Inputs: x, and optionally a scale and a bias, each with an element for each
// index of that axis, and a residual of x's shape that is added to x first.
struct LayerNorm {
  static constexpr std::string_view kName = "LayerNorm";
  enum Input { kInput, kScale, kBias, kResidual, kInputCount };

  schema::LayerNormT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_TRANSFORMER_LAYER_NORM_H_
