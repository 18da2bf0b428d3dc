#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_TUNED_KERNELS_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_TUNED_KERNELS_H_

// The tuned kernels of integer products. All but the last need constant weights
// with at least one element.

#include <utility>

#include "ops/product/operands.h"
#include "ops/product/quantized/output_stage.h"
#include "ops/product/quantized/quantized_product.h"

namespace weebill::ops {

KernelOr MakeInt8Conv(const schema::ConvT& attrs, const PrepareContext& in,
                      OutputStage stage);
// For one input channel to a group.
KernelOr MakeInt8Depthwise(const schema::ConvT& attrs, const PrepareContext& in,
                           OutputStage stage);
KernelOr MakeInt8TransposeConv(const schema::TransposeConvT& attrs,
                               const PrepareContext& in, OutputStage stage);
// These two take a single matrix of weights.
KernelOr MakeInt8MatMul(const schema::MatMulT& attrs, const PrepareContext& in,
                        OutputStage stage);
KernelOr MakeInt4MatMul(const schema::MatMulT& attrs, const PrepareContext& in,
                        OutputStage stage);
// Packs its right operand on every run.
KernelOr MakeInt8BatchMatMul(const schema::MatMulT& attrs,
                             const PrepareContext& in, OutputStage stage);

// A kernel that has its own copy of the weights and the bias.
template <typename Geometry>
class PackedKernel : public Kernel {
 public:
  explicit PackedKernel(OutputStage stage) : stage_(std::move(stage)) {}

  size_t geometry_bytes() const final { return sizeof(Geometry); }
  bool ReadsInput(int input) const override {
    return input != kProductWeights && input != kProductBias;
  }

 protected:
  const OutputStage& stage() const { return stage_; }

 private:
  OutputStage stage_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_TUNED_KERNELS_H_
