#ifndef WEEBILL_OPS_CONTROL_DIM_VALUES_H_
#define WEEBILL_OPS_CONTROL_DIM_VALUES_H_

#include "ops/operator.h"

namespace weebill::ops {

// An integer or bool tensor whose elements are the node's dims.
struct DimValues {
  static constexpr std::string_view kName = "DimValues";

  TensorType type;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The other way: binds the node's symbols to the elements of input 0. This is
// the one door by which data becomes a shape. It has no output.
struct ReadDims {
  static constexpr std::string_view kName = "ReadDims";
  static constexpr bool kRunByEngine = true;

  bool may_be_negative;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_CONTROL_DIM_VALUES_H_
