#ifndef WEEBILL_OPS_INDEXING_RANGE_H_
#define WEEBILL_OPS_INDEXING_RANGE_H_

#include "ops/graph_builder.h"
#include "ops/operator.h"

namespace weebill::ops {

// Evenly spaced float32, int32 or int64 numbers. Inputs: the first, and the
// step. Dims: how many.
struct Range {
  static constexpr std::string_view kName = "Range";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
  std::optional<Dims> Evaluate(const NodeView& in) const;
};

// How many numbers such a range has before it reaches a limit, as an int64
// scalar. Inputs: the first, the limit, and the step.
struct RangeLength {
  static constexpr std::string_view kName = "RangeLength";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The numbers from `start` that come before `limit`. There are none if the step
// leads away from it.
absl::StatusOr<ValueId> AddRange(GraphBuilder& builder, ValueId start,
                                 ValueId limit, ValueId step);

// `count` int64 indices.
absl::StatusOr<ValueId> AddIndexRange(GraphBuilder& builder, const Dim& start,
                                      const Dim& step, const Dim& count);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_INDEXING_RANGE_H_
