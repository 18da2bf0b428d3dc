#ifndef WEEBILL_OPS_LEFT_OUT_H_
#define WEEBILL_OPS_LEFT_OUT_H_

#include "graph/status.h"
#include "ops/kernels/selection.h"

namespace weebill::ops {

// The error for what a build does not keep.
template <typename... Parts>
absl::Status LeftOut(const Parts&... what) {
  return graph::Unsupported(
      "this build leaves out ", what...,
      ", since it was made only for the .wbm files in WEEBILL_ONLY_MODELS");
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_LEFT_OUT_H_
