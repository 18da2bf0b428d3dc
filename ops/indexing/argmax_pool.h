#ifndef WEEBILL_OPS_INDEXING_ARGMAX_POOL_H_
#define WEEBILL_OPS_INDEXING_ARGMAX_POOL_H_

#include "ops/operator.h"
#include "schema/ops/indexing_generated.h"

namespace weebill::ops {

// Max pooling of float NHWC images. Output 1 has each maximum's row-major place
// in its window, as a float, plus 0.1.
struct ArgMaxPool {
  static constexpr std::string_view kName = "ArgMaxPool";

  schema::ArgMaxWindowT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Takes those two outputs, and puts each value back in its place, in an image
// of zeros that is larger by the window's size.
struct MaxUnpool {
  static constexpr std::string_view kName = "MaxUnpool";

  schema::ArgMaxWindowT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_INDEXING_ARGMAX_POOL_H_
