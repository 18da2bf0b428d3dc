#include "ops/recurrent/gru.h"

#include <memory>
#include <utility>

#include "ops/recurrent/float_step_product.h"
#include "ops/recurrent/sequence.h"

namespace weebill::ops {
namespace {

class GruKernel final : public SequenceKernel {
 public:
  // `candidate` is null unless the candidate has weights of its own.
  GruKernel(const PrepareContext& in, const schema::GruT& attrs,
            std::unique_ptr<const FloatStepProduct> recurrent,
            std::unique_ptr<const FloatStepProduct> candidate)
      : SequenceKernel(in, attrs.order, recurrent->name(), kGruLengths),
        attrs_(attrs),
        units_(WidthOf(in, kHiddenState)),
        plain_cells_(
            candidate == nullptr && attrs.sum_clip <= 0 &&
            attrs.activation.function() == schema::CellFunction::kTanh &&
            attrs.gate_activation.function() == schema::CellFunction::kSigmoid),
        recurrent_(std::move(recurrent)),
        candidate_(std::move(candidate)) {}

  bool ReadsInput(int input) const override {
    return !recurrent_->Holds(input) &&
           !(candidate_ && candidate_->Holds(input));
  }

 private:
  size_t ScratchBytes(int64_t rows) const override {
    return Scratch::Bytes<float>(rows * 3 * units_) +
           2 * Scratch::Bytes<float>(rows * units_) +
           recurrent_->ScratchBytes(rows);
  }

  void Advance(const RunContext& in, const SequenceStep& step,
               Scratch scratch) const override {
    auto* state = static_cast<float*>(step.hidden);
    const auto* drive = static_cast<const float*>(step.drive);
    float* sums = scratch.Take<float>(step.rows * 3 * units_);
    recurrent_->Multiply(
        in, {step.rows, state, DataOf<float>(in, kGruBias), 0, sums}, scratch);
    if (!plain_cells_) return AdvanceInStages(in, step, sums, scratch);
    for (int64_t row = 0; row < step.rows; ++row) {
      math().gru_cells(drive + row * step.drive_stride, sums + row * 3 * units_,
                       units_, state + row * units_);
    }
  }

  void AdvanceInStages(const RunContext& in, const SequenceStep& step,
                       float* sums, Scratch scratch) const {
    auto* state = static_cast<float*>(step.hidden);
    const auto* drive = static_cast<const float*>(step.drive);
    const int64_t count = step.rows * units_;
    const int64_t width = (candidate_ ? 2 : 3) * units_;
    float* reset_state = scratch.Take<float>(count);
    float* candidates = scratch.Take<float>(count);
    for (int64_t row = 0; row < step.rows; ++row) {
      const float* own_drive = drive + row * step.drive_stride;
      float* gates = sums + row * width;
      for (int64_t i = 0; i < 2 * units_; ++i) gates[i] += own_drive[i];
      Clip(attrs_.sum_clip, 2 * units_, gates);
      Activate(attrs_.gate_activation, gates, 2 * units_, gates);
      const float* reset = gates + units_;
      if (candidate_) {
        math().multiply_add(reset, state + row * units_, nullptr, units_,
                            reset_state + row * units_);
      } else {
        math().multiply_add(reset, gates + 2 * units_, own_drive + 2 * units_,
                            units_, candidates + row * units_);
      }
    }
    if (candidate_) {
      candidate_->Multiply(in,
                           {step.rows, reset_state, drive + 2 * units_,
                            step.drive_stride, candidates},
                           scratch);
    }
    Clip(attrs_.sum_clip, count, candidates);
    Activate(attrs_.activation, candidates, count, candidates);
    for (int64_t row = 0; row < step.rows; ++row) {
      float* own = state + row * units_;
      Blend(sums + row * width, own, candidates + row * units_, units_, own);
    }
  }

  schema::GruT attrs_;
  int64_t units_;
  bool plain_cells_;
  std::unique_ptr<const FloatStepProduct> recurrent_;
  std::unique_ptr<const FloatStepProduct> candidate_;
};

}  // namespace

absl::StatusOr<TensorTypes> Gru::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectInputs(kHiddenState + 1, kGruLengths - kHiddenState));
  WEEBILL_RETURN_IF_ERROR(CheckActivation(attrs.activation));
  WEEBILL_RETURN_IF_ERROR(CheckActivation(attrs.gate_activation));
  for (int input = 0; input < kGruLengths; ++input) {
    if (!in.has_input(input)) continue;
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(input, {ElementType::kFloat32}));
  }
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes types,
                           InferSequence(in, attrs.order, 1));
  WEEBILL_RETURN_IF_ERROR(CheckLengths(in, kGruLengths));
  const int64_t units = WidthOf(in, kHiddenState);
  const int64_t rows = (in.has_input(kGruCandidateWeights) ? 2 : 3) * units;
  WEEBILL_RETURN_IF_ERROR(in.RequireEqual(WidthOf(in, kDrive), 3 * units,
                                          "the gates' channel count")
                              .status());
  WEEBILL_RETURN_IF_ERROR(ExpectShapeIfGiven(
      in, kRecurrentWeights, {rows, units}, "the recurrent weights"));
  WEEBILL_RETURN_IF_ERROR(
      ExpectShapeIfGiven(in, kGruBias, {rows}, "the recurrent bias"));
  WEEBILL_RETURN_IF_ERROR(ExpectShapeIfGiven(
      in, kGruCandidateWeights, {units, units}, "the candidate's weights"));
  return types;
}

KernelOr Gru::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(
      std::unique_ptr<const FloatStepProduct> recurrent,
      FloatStepProduct::Make(in, kRecurrentWeights, /*asymmetric=*/false));
  std::unique_ptr<const FloatStepProduct> candidate;
  if (in.has_input(kGruCandidateWeights)) {
    WEEBILL_ASSIGN_OR_RETURN(
        candidate,
        FloatStepProduct::Make(in, kGruCandidateWeights, /*asymmetric=*/false));
  }
  return std::make_unique<GruKernel>(in, attrs, std::move(recurrent),
                                     std::move(candidate));
}

}  // namespace weebill::ops
