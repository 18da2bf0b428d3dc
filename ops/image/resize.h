#ifndef WEEBILL_OPS_IMAGE_RESIZE_H_
#define WEEBILL_OPS_IMAGE_RESIZE_H_

#include "ops/operator.h"
#include "schema/ops/image_generated.h"

namespace weebill::ops {

// Gives an NHWC image a new size, in the input's encoding. Dims: the output's
// height and width.
struct Resize {
  static constexpr std::string_view kName = "Resize";
  static constexpr int kOwnInputs = 1;

  schema::ResizeT attrs;
  Epilogue epilogue;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_IMAGE_RESIZE_H_
