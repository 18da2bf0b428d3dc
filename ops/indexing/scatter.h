#ifndef WEEBILL_OPS_INDEXING_SCATTER_H_
#define WEEBILL_OPS_INDEXING_SCATTER_H_

// Operators that write by index. Indices are int32 or int64.

#include "ops/graph_builder.h"
#include "ops/operator.h"
#include "schema/ops/indexing_generated.h"

namespace weebill::ops {

// Gather's inverse: input 0, in which the slices that input 1 names along an
// axis are combined, in order, with those of input 2.
struct Scatter {
  static constexpr std::string_view kName = "Scatter";

  schema::ScatterT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
  std::optional<Dims> Evaluate(const NodeView& in) const;
};

// Input 0, with input 1 written over a part of it. Input 2 has the part's start
// on each axis, which is moved as far as it must be for the part to fit.
struct UpdateSlice {
  static constexpr std::string_view kName = "UpdateSlice";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Spreads each index of input 0 along a new axis, which holds input 1 at that
// index and input 2 elsewhere. Dims: that axis's extent.
struct OneHot {
  static constexpr std::string_view kName = "OneHot";

  schema::OneHotT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Scatters along the leading axes of `base`, at positions as in
// `AddFlatAccess`.
absl::StatusOr<ValueId> AddScatterNd(GraphBuilder& builder, ValueId base,
                                     ValueId positions, ValueId updates,
                                     schema::ScatterReduction reduction,
                                     const schema::FlattenIndicesT& rule = {});

// Spreads the elements of each axis `dilations` apart, with `fill` between
// them.
absl::StatusOr<ValueId> AddDilate(GraphBuilder& builder, ValueId input,
                                  const Dims& dilations, ValueId fill);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_INDEXING_SCATTER_H_
