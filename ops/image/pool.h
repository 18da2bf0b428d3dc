#ifndef WEEBILL_OPS_IMAGE_POOL_H_
#define WEEBILL_OPS_IMAGE_POOL_H_

#include "ops/operator.h"
#include "schema/ops/image_generated.h"

namespace weebill::ops {

// Combines each window of an NHWC image, channel by channel, in the input's
// encoding. Padding never counts, not even in an average's divisor.
struct Pool {
  static constexpr std::string_view kName = "Pool";
  static constexpr int kOwnInputs = 1;

  schema::PoolT attrs;
  Epilogue epilogue;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_IMAGE_POOL_H_
