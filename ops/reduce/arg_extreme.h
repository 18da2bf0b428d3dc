#ifndef WEEBILL_OPS_REDUCE_ARG_EXTREME_H_
#define WEEBILL_OPS_REDUCE_ARG_EXTREME_H_

#include "ops/operator.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::ops {

// The index of the first largest, or smallest, element along an axis, which the
// result lacks. The node names int32 or int64 for it.
struct ArgExtreme {
  static constexpr std::string_view kName = "ArgExtreme";

  schema::ArgExtremeT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REDUCE_ARG_EXTREME_H_
