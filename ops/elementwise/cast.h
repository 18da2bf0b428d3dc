#ifndef WEEBILL_OPS_ELEMENTWISE_CAST_H_
#define WEEBILL_OPS_ELEMENTWISE_CAST_H_

#include "ops/operator.h"

namespace weebill::ops {

// Changes stored values to the node's element type, ignoring any quantization.
struct Cast {
  static constexpr std::string_view kName = "Cast";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
  std::optional<Dims> Evaluate(const NodeView& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_CAST_H_
