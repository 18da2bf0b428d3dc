#ifndef WEEBILL_OPS_RANDOM_RANDOM_H_
#define WEEBILL_OPS_RANDOM_RANDOM_H_

// These operators are pure. Input 0 is the position in a stream of random bits,
// as a uint64 scalar, and output 1 is the position for the next draw. A graph
// keeps it in a variable.

#include "ops/graph_builder.h"
#include "ops/operator.h"
#include "schema/ops/random_generated.h"

namespace weebill::ops {

// Random float32 numbers. Dims: their shape.
struct Random {
  static constexpr std::string_view kName = "Random";

  schema::RandomT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Draws classes, as int32 or int64 [rows, samples], by the softmax of input 1,
// which is float32 [rows, classes]. Dims: the number of samples. A logit that
// is not finite is never drawn, and a row of such gives the number of classes.
struct Multinomial {
  static constexpr std::string_view kName = "Multinomial";

  schema::MultinomialT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Adds one of these, which lacks its first input, between a read and a write of
// the variable that holds its position. Returns the numbers.
absl::StatusOr<ValueId> AddDraw(GraphBuilder& builder, int variable,
                                graph::Node draw);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RANDOM_RANDOM_H_
