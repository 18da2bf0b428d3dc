#ifndef WEEBILL_OPS_INDEXING_RANKING_H_
#define WEEBILL_OPS_INDEXING_RANKING_H_

// Operators that compare elements in order to give indices. They go by stored
// values. NaN ranks below every number, and equals itself.

#include "ops/operator.h"
#include "schema/ops/indexing_generated.h"

namespace weebill::ops {

// The greatest elements along the last axis, in falling order with the earlier
// of two equals first, and their indices in the node's result type. Dims: how
// many.
struct TopK {
  static constexpr std::string_view kName = "TopK";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The distinct elements of a vector, in the order of their first appearance.
// Outputs: those, filled up with zeros to the input's length; each element's
// index among them, in the node's result type; and their count, an int64
// scalar.
struct Unique {
  static constexpr std::string_view kName = "Unique";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// How many elements are not zero, as an int64 scalar.
struct CountNonZero {
  static constexpr std::string_view kName = "CountNonZero";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The int64 positions of those elements, one to a row. Dims: their count.
struct NonZero {
  static constexpr std::string_view kName = "NonZero";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// How many of the boundaries each float reaches, as int32. NaN reaches all.
struct Bucketize {
  static constexpr std::string_view kName = "Bucketize";

  schema::BucketizeT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_INDEXING_RANKING_H_
