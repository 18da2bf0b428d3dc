#ifndef WEEBILL_OPS_MOVEMENT_GATHER_H_
#define WEEBILL_OPS_MOVEMENT_GATHER_H_

#include "ops/operator.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops {

// Picks slices of input 0 along an axis, by the int32 or int64 indices of
// input 1. In the output, the indices' own axes take the place of that axis.
struct Gather {
  static constexpr std::string_view kName = "Gather";
  static constexpr int kMovedInputs = 1;

  schema::GatherT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_GATHER_H_
