#ifndef WEEBILL_OPS_PRODUCT_MATMUL_H_
#define WEEBILL_OPS_PRODUCT_MATMUL_H_

#include "ops/operator.h"
#include "schema/ops/product_generated.h"

namespace weebill::ops {

struct HalfGemmKernel;

// Multiplies matrices.
//
// Inputs: a [..., rows, depth] and b [..., depth, columns], each with its last
// two axes swapped if it is transposed, and an optional bias [columns]. The
// leading axes broadcast. For integer operands, see `quantized_product.h`.
struct MatMul {
  static constexpr std::string_view kName = "MatMul";
  static constexpr int kOwnInputs = 5;

  schema::MatMulT attrs;
  Epilogue epilogue;
  // Set by a pass at load, if the app allows fp16 arithmetic.
  const HalfGemmKernel* half_gemm = nullptr;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_MATMUL_H_
