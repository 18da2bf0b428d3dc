#ifndef WEEBILL_OPS_MOVEMENT_SLICE_H_
#define WEEBILL_OPS_MOVEMENT_SLICE_H_

#include "ops/graph_builder.h"
#include "ops/operator.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops {

// Takes evenly spaced elements. Dims: the first index on each axis, and then
// the output's shape. Readers resolve negative and out-of-range bounds.
struct Slice {
  static constexpr std::string_view kName = "Slice";
  static constexpr int kMovedInputs = 1;

  schema::SliceT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// What a slice takes of one axis.
struct AxisSlice {
  Dim start;
  Dim size;
  int64_t step = 1;
};

// Python's `begin:end:step` on an axis of `extent`: negative bounds count from
// the end, and then they are clamped. `step` is not 0.
AxisSlice ResolveSlice(const Dim& extent, const std::optional<Dim>& begin,
                       const std::optional<Dim>& end, int64_t step);

// `index`, or `index + extent` if it turns out negative.
Dim CountFromEnd(const Dim& index, const Dim& extent);

// Adds a Slice, unless it takes everything. Axes after `axes` are taken whole.
absl::StatusOr<ValueId> AddSlice(GraphBuilder& builder, ValueId input,
                                 std::vector<AxisSlice> axes);
// The same for a part of one axis, which must be in 0..rank-1.
absl::StatusOr<ValueId> AddSlice(GraphBuilder& builder, ValueId input, int axis,
                                 AxisSlice part);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_SLICE_H_
