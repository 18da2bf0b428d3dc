#ifndef WEEBILL_OPS_MOVEMENT_TRANSPOSE_H_
#define WEEBILL_OPS_MOVEMENT_TRANSPOSE_H_

#include "ops/graph_builder.h"
#include "ops/operator.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops {

// Reorders axes.
struct Transpose {
  static constexpr std::string_view kName = "Transpose";
  static constexpr int kMovedInputs = 1;

  schema::TransposeT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Whether the axes whose extent may exceed 1 stay in order, so that no element
// moves.
bool KeepsOrder(const Shape& shape, const std::vector<int>& permutation);

absl::StatusOr<ValueId> AddTranspose(GraphBuilder& builder, ValueId input,
                                     std::vector<int> permutation);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_TRANSPOSE_H_
