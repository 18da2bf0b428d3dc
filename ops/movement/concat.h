#ifndef WEEBILL_OPS_MOVEMENT_CONCAT_H_
#define WEEBILL_OPS_MOVEMENT_CONCAT_H_

#include "ops/graph_builder.h"
#include "ops/operator.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops {

// Joins tensors of one encoding along an axis.
struct Concat {
  static constexpr std::string_view kName = "Concat";
  static constexpr int kMovedInputs = kAllInputs;

  schema::ConcatT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

absl::StatusOr<ValueId> AddConcat(GraphBuilder& builder, const ValueIds& inputs,
                                  int axis);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_CONCAT_H_
