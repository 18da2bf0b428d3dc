#ifndef WEEBILL_OPS_RECURRENT_SVDF_H_
#define WEEBILL_OPS_RECURRENT_SVDF_H_

#include "ops/operator.h"
#include "schema/ops/recurrent_generated.h"

namespace weebill::ops {

// Filters each feature over its recent values, and sums each `rank` neighbours.
//
// Inputs: this step's features [batch, filters], their past values
// [batch, filters, memory] with the oldest first, the weights
// [filters, memory], and an optional bias [filters / rank]. Outputs: the sums,
// and the past values after this step.
//
// All are float. Or else the features and bias are int32, the past values and
// weights int16, and the sums int8.
struct Svdf {
  static constexpr std::string_view kName = "Svdf";

  schema::SvdfT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_SVDF_H_
