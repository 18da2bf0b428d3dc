#ifndef WEEBILL_OPS_FIXED_POINT_RESCALED_BINARY_H_
#define WEEBILL_OPS_FIXED_POINT_RESCALED_BINARY_H_

#include <memory>
#include <vector>

#include "ops/operator.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops {

// How TOSA adds or multiplies quantized tensors: it rescales each to int32,
// combines them, and rescales the result. A pass makes this one node of those,
// so that the int32 values exist only a few at a time.
struct RescaledBinary {
  static constexpr std::string_view kName = "RescaledBinary";

  // Each operator is a `Rescale` with one scale, that `RescaleMap` suits.
  std::vector<std::shared_ptr<const Op>> before[2];
  schema::BinaryFunction function;  // One that has a plain loop.
  std::shared_ptr<const Op> after;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_FIXED_POINT_RESCALED_BINARY_H_
