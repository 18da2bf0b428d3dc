#ifndef WEEBILL_OPS_MOVEMENT_BITCAST_H_
#define WEEBILL_OPS_MOVEMENT_BITCAST_H_

#include "ops/operator.h"

namespace weebill::ops {

// The same bytes as elements of another width, which the node's result names.
// Narrower ones gain a last axis, and wider ones use it up. Between types of
// one width, `Reshape` does this.
struct Bitcast {
  static constexpr std::string_view kName = "Bitcast";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_BITCAST_H_
