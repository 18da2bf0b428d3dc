#ifndef WEEBILL_OPS_MOVEMENT_BROADCAST_H_
#define WEEBILL_OPS_MOVEMENT_BROADCAST_H_

#include "ops/graph_builder.h"
#include "ops/operator.h"

namespace weebill::ops {

// Repeats a tensor along its axes of extent 1, and along new leading axes.
// Dims: the output's shape.
struct Broadcast {
  static constexpr std::string_view kName = "Broadcast";
  static constexpr int kMovedInputs = 1;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Adds a Broadcast, unless the value has that shape already.
absl::StatusOr<ValueId> AddBroadcast(GraphBuilder& builder, ValueId input,
                                     Shape shape);

// A tensor that is the real number zero all over.
absl::StatusOr<ValueId> AddZeros(GraphBuilder& builder, const TensorType& type);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_BROADCAST_H_
