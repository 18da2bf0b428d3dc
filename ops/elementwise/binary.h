#ifndef WEEBILL_OPS_ELEMENTWISE_BINARY_H_
#define WEEBILL_OPS_ELEMENTWISE_BINARY_H_

#include "ops/operator.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops {

// A function of the elements of two tensors, which broadcast. On quantized
// tensors it acts on the real numbers, and the result has the node's encoding.
struct Binary {
  static constexpr std::string_view kName = "Binary";
  static constexpr int kOwnInputs = 2;

  schema::BinaryT attrs;
  Epilogue epilogue;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
  std::optional<Dims> Evaluate(const NodeView& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_BINARY_H_
