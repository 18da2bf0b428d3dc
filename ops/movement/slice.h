#ifndef WEEBILL_OPS_MOVEMENT_SLICE_H_
#define WEEBILL_OPS_MOVEMENT_SLICE_H_

#include "ops/operator.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops {

// Takes evenly spaced elements. Dims: the first index on each axis, and then
// the output's shape. Readers resolve negative and out-of-range bounds.
struct Slice {
  static constexpr std::string_view kName = "Slice";
  static constexpr int kMovedInputs = 1;

  schema::SliceT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_SLICE_H_
