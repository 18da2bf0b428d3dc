#ifndef WEEBILL_OPS_INDEXING_LOOKUP_H_
#define WEEBILL_OPS_INDEXING_LOOKUP_H_

// Operators that read by index, besides Gather. Indices are int32 or int64.

#include "ops/graph_builder.h"
#include "ops/operator.h"
#include "schema/ops/indexing_generated.h"

namespace weebill::ops {

// Turns positions, which lie along the input's last axis, into int64 row-major
// indices for Gather or Scatter. Dims: the shape that they are positions in.
struct FlattenIndices {
  static constexpr std::string_view kName = "FlattenIndices";

  schema::FlattenIndicesT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Picks rows of an int8 or int4 table (input 0) by input 1, and widens only
// those. A float32 result has their real numbers, and an int8 result their
// stored ones.
struct Embedding {
  static constexpr std::string_view kName = "Embedding";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Reverses the start of each sequence in a batch. Input 1 has the lengths.
struct ReverseSequence {
  static constexpr std::string_view kName = "ReverseSequence";

  schema::ReverseSequenceT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// A tensor whose leading axes are merged into one, and indices along that.
struct FlatAccess {
  ValueId tensor;
  ValueId indices;
};

// Readies `tensor` for a Gather or a Scatter at `positions`, whose last axis
// has a coordinate for each of its leading axes. The first `batch_dims` axes
// are passed over, and stay as they are.
absl::StatusOr<FlatAccess> AddFlatAccess(
    GraphBuilder& builder, ValueId tensor, ValueId positions,
    const schema::FlattenIndicesT& rule = {}, int batch_dims = 0);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_INDEXING_LOOKUP_H_
