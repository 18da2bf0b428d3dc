#ifndef WEEBILL_OPS_ELEMENTWISE_SELECT_H_
#define WEEBILL_OPS_ELEMENTWISE_SELECT_H_

#include "ops/operator.h"

namespace weebill::ops {

// Takes each element from input 1 where the bool input 0 is true, and otherwise
// from input 2. All three broadcast, and the last two have one encoding.
struct Select {
  static constexpr std::string_view kName = "Select";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
  std::optional<Dims> Evaluate(const NodeView& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_SELECT_H_
