#ifndef WEEBILL_OPS_REDUCE_SOFTMAX_H_
#define WEEBILL_OPS_REDUCE_SOFTMAX_H_

#include "ops/operator.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::ops {

// exp(beta * x), divided by its sum along the last axis. The result has the
// node's encoding.
struct Softmax {
  static constexpr std::string_view kName = "Softmax";

  schema::SoftmaxT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REDUCE_SOFTMAX_H_
