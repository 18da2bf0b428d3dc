#ifndef WEEBILL_OPS_MOVEMENT_RESHAPE_H_
#define WEEBILL_OPS_MOVEMENT_RESHAPE_H_

#include "ops/graph_builder.h"
#include "ops/operator.h"

namespace weebill::ops {

// Gives the same elements, in row-major order, a new shape. Dims: that shape,
// in full. If the node names a result encoding, the stored values take it on
// unchanged.
struct Reshape {
  static constexpr std::string_view kName = "Reshape";
  static constexpr int kMovedInputs = 1;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Adds a Reshape, unless the value has that shape already.
absl::StatusOr<ValueId> AddReshape(GraphBuilder& builder, ValueId input,
                                   Shape shape);

// A full shape for the elements of `input`, from one in which a single entry
// may be -1, whether it is static or comes from data. Lower numbers are
// refused, during the run if need be.
absl::StatusOr<Shape> ResolveShape(GraphBuilder& builder, const Shape& input,
                                   Dims requested);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_RESHAPE_H_
