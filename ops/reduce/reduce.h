#ifndef WEEBILL_OPS_REDUCE_REDUCE_H_
#define WEEBILL_OPS_REDUCE_REDUCE_H_

#include "ops/operator.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::ops {

// Combines the elements along some axes. On quantized tensors it acts on the
// real numbers, and the result has the node's encoding. A mean of plain
// integers rounds towards zero.
struct Reduce {
  static constexpr std::string_view kName = "Reduce";

  schema::ReduceT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
  std::optional<Dims> Evaluate(const NodeView& in) const;
};

// Whether only extents of 1 lie between the reduced axes, as the tuned kernel
// needs.
bool AxesAreNeighbours(const schema::ReduceT& attrs, const Shape& shape);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REDUCE_REDUCE_H_
