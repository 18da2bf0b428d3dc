#include "ops/recurrent/rnn.h"

#include <memory>
#include <utility>

#include "ops/recurrent/float_step_product.h"
#include "ops/recurrent/sequence.h"

namespace weebill::ops {
namespace {

class RnnKernel final : public SequenceKernel {
 public:
  RnnKernel(const PrepareContext& in, const schema::RnnT& attrs,
            std::unique_ptr<const FloatStepProduct> product)
      : SequenceKernel(in, attrs.order, product->name(), kRnnLengths),
        activation_(attrs.activation),
        sum_clip_(attrs.sum_clip),
        units_(WidthOf(in, kHiddenState)),
        product_(std::move(product)) {}

  bool ReadsInput(int input) const override { return !product_->Holds(input); }

 private:
  size_t ScratchBytes(int64_t rows) const override {
    return Scratch::Bytes<float>(rows * units_) + product_->ScratchBytes(rows);
  }

  void Advance(const RunContext& in, const SequenceStep& step,
               Scratch scratch) const override {
    auto* state = static_cast<float*>(step.hidden);
    float* sums = scratch.Take<float>(step.rows * units_);
    product_->Multiply(in,
                       {step.rows, state, static_cast<const float*>(step.drive),
                        step.drive_stride, sums},
                       scratch);
    Clip(sum_clip_, step.rows * units_, sums);
    Activate(activation_, sums, step.rows * units_, state);
  }

  schema::CellActivation activation_;
  float sum_clip_;
  int64_t units_;
  std::unique_ptr<const FloatStepProduct> product_;
};

}  // namespace

absl::StatusOr<TensorTypes> Rnn::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3, 1));
  WEEBILL_RETURN_IF_ERROR(CheckActivation(attrs.activation));
  for (const int input : {kDrive, kHiddenState}) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(input, {ElementType::kFloat32}));
  }
  WEEBILL_RETURN_IF_ERROR(
      FloatStepProduct::CheckWeights(in, kRecurrentWeights));
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes types,
                           InferSequence(in, attrs.order, 1));
  WEEBILL_RETURN_IF_ERROR(CheckLengths(in, kRnnLengths));
  const int64_t units = WidthOf(in, kHiddenState);
  WEEBILL_RETURN_IF_ERROR(
      in.RequireEqual(WidthOf(in, kDrive), units, "the number of units")
          .status());
  WEEBILL_RETURN_IF_ERROR(ExpectShapeIfGiven(
      in, kRecurrentWeights, {units, units}, "the recurrent weights"));
  return types;
}

KernelOr Rnn::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(
      std::unique_ptr<const FloatStepProduct> product,
      FloatStepProduct::Make(in, kRecurrentWeights, attrs.asymmetric));
  return std::make_unique<RnnKernel>(in, attrs, std::move(product));
}

}  // namespace weebill::ops
