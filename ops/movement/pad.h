#ifndef WEEBILL_OPS_MOVEMENT_PAD_H_
#define WEEBILL_OPS_MOVEMENT_PAD_H_

#include "ops/operator.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops {

// Adds elements around a tensor. Input 1 is the fill, a single element; without
// it the fill is the real number zero. Dims: the count before each axis, and
// then the count after each.
struct Pad {
  static constexpr std::string_view kName = "Pad";

  schema::PadT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_PAD_H_
