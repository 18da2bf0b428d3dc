#ifndef WEEBILL_OPS_REDUCE_CUMULATIVE_SUM_H_
#define WEEBILL_OPS_REDUCE_CUMULATIVE_SUM_H_

#include "ops/operator.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::ops {

// Running sums, or products, along an axis. Plain integers wrap. A quantized
// result has the node's encoding.
struct CumulativeSum {
  static constexpr std::string_view kName = "CumulativeSum";

  schema::CumulativeSumT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REDUCE_CUMULATIVE_SUM_H_
