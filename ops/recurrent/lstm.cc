#include "ops/recurrent/lstm.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "ops/recurrent/float_step_product.h"
#include "ops/recurrent/lstm_sizes.h"
#include "ops/reference/recurrent/cell_math.h"

namespace weebill::ops {
namespace {

using Product = std::unique_ptr<const FloatStepProduct>;

// Whether `CellMath::lstm_cells` does all that the cells need.
bool HasPlainCells(const NodeView& in, const schema::LstmT& attrs) {
  using enum schema::CellFunction;
  return LstmSizes(in).has_input_gate() && !in.has_input(kLstmPeepholes) &&
         !in.has_input(kLstmNormWeights) && attrs.cell_clip <= 0 &&
         attrs.sum_clip <= 0 && attrs.gate_activation.function() == kSigmoid &&
         attrs.activation.function() == kTanh &&
         attrs.cell_activation.function() == kTanh;
}

class LstmKernel final : public SequenceKernel {
 public:
  // Diagonal recurrent weights need no product.
  LstmKernel(const PrepareContext& in, const schema::LstmT& attrs,
             Product recurrent, Product projection)
      : SequenceKernel(in, attrs.order,
                       recurrent ? recurrent->name() : "diagonal",
                       kLstmLengths),
        attrs_(attrs),
        sizes_(in),
        plain_cells_(HasPlainCells(in, attrs)),
        recurrent_(std::move(recurrent)),
        projection_(std::move(projection)) {}

  bool ReadsInput(int input) const override {
    return !(recurrent_ && recurrent_->Holds(input)) &&
           !(projection_ && projection_->Holds(input));
  }

 private:
  size_t ScratchBytes(int64_t rows) const override {
    return Scratch::Bytes<float>(rows * sizes_.width()) +
           Scratch::Bytes<float>(rows * sizes_.cells) +
           std::max(recurrent_ ? recurrent_->ScratchBytes(rows) : 0,
                    projection_ ? projection_->ScratchBytes(rows) : 0);
  }

  void Advance(const RunContext& in, const SequenceStep& step,
               Scratch scratch) const override {
    auto* hidden = static_cast<float*>(step.hidden);
    float* gates = scratch.Take<float>(step.rows * sizes_.width());
    float* outputs =
        projection_ ? scratch.Take<float>(step.rows * sizes_.cells) : hidden;
    const FloatStep sums = {step.rows, hidden,
                            static_cast<const float*>(step.drive),
                            step.drive_stride, gates};
    recurrent_ ? recurrent_->Multiply(in, sums, scratch)
               : MultiplyByDiagonals(in, sums);
    for (int64_t row = 0; row < step.rows; ++row) {
      AdvanceCells(in, gates + row * sizes_.width(),
                   static_cast<float*>(step.cell) + row * sizes_.cells,
                   outputs + row * sizes_.cells);
    }
    if (!projection_) return;
    projection_->Multiply(
        in,
        {step.rows, outputs, DataOf<float>(in, kLstmProjectionBias), 0, hidden},
        scratch);
    Clip(attrs_.projection_clip, step.rows * sizes_.hidden, hidden);
  }

  void MultiplyByDiagonals(const RunContext& in, const FloatStep& step) const {
    const float* diagonals = in.input(kRecurrentWeights).as<float>();
    for (int64_t row = 0; row < step.rows; ++row) {
      for (int64_t at = 0; at < sizes_.width(); at += sizes_.cells) {
        math().multiply_add(diagonals + at, step.input + row * sizes_.cells,
                            step.AddendOf(row) + at, sizes_.cells,
                            step.output + row * sizes_.width() + at);
      }
    }
  }

  void AdvanceCells(const RunContext& in, float* gates, float* cell,
                    float* output) const {
    const int64_t cells = sizes_.cells;
    if (plain_cells_) return math().lstm_cells(gates, cells, cell, output);
    for (int gate = 0; gate <= sizes_.forget_gate(); ++gate) {
      FinishGate(in, gate, cell, gates);
    }
    float* candidate = FinishGate(in, sizes_.candidate(), cell, gates);
    if (sizes_.has_input_gate()) {
      math().multiply_add(gates + cells, cell, nullptr, cells, cell);
      math().multiply_add(gates, candidate, cell, cells, cell);
    } else if (attrs_.derives_forget_gate) {
      Blend(gates, candidate, cell, cells, cell);
    } else {
      Blend(gates, cell, candidate, cells, cell);
    }
    Clip(attrs_.cell_clip, cells, cell);

    const float* output_gate =
        FinishGate(in, sizes_.output_gate(), cell, gates);
    Activate(attrs_.cell_activation, cell, cells, candidate);
    math().multiply_add(output_gate, candidate, nullptr, cells, output);
  }

  // Takes one gate from its sums through its activation, and returns it.
  float* FinishGate(const RunContext& in, int gate, const float* cell,
                    float* gates) const {
    const int64_t cells = sizes_.cells;
    const int64_t at = gate * cells;
    float* values = gates + at;
    const bool is_candidate = gate == sizes_.candidate();
    if (in.has_input(kLstmPeepholes) && !is_candidate) {
      math().multiply_add(DataOf<float>(in, kLstmPeepholes) + at, cell, values,
                          cells, values);
    }
    if (in.has_input(kLstmNormWeights)) {
      reference::NormalizeRow(DataOf<float>(in, kLstmNormWeights) + at,
                              DataOf<float>(in, kLstmNormBias) + at, cells,
                              values);
    }
    Clip(attrs_.sum_clip, cells, values);
    Activate(is_candidate ? attrs_.activation : attrs_.gate_activation, values,
             cells, values);
    return values;
  }

  schema::LstmT attrs_;
  LstmSizes sizes_;
  bool plain_cells_;
  Product recurrent_;
  Product projection_;
};

bool IsMatrix(const NodeView& in, int input) {
  return in.has_input(input) && in.rank(input) == 2 &&
         (input == kRecurrentWeights || input == kLstmProjection);
}

absl::StatusOr<Product> ProductOf(const PrepareContext& in, int input,
                                  bool asymmetric) {
  if (!IsMatrix(in, input)) return Product();
  return FloatStepProduct::Make(in, input, asymmetric);
}

}  // namespace

absl::StatusOr<TensorTypes> Lstm::Infer(InferContext& in) const {
  for (const schema::CellActivation& activation :
       {attrs.activation, attrs.gate_activation, attrs.cell_activation}) {
    WEEBILL_RETURN_IF_ERROR(CheckActivation(activation));
  }
  for (int input = 0; input < kLstmLengths; ++input) {
    if (!in.has_input(input)) continue;
    WEEBILL_RETURN_IF_ERROR(
        IsMatrix(in, input) ? FloatStepProduct::CheckWeights(in, input)
                            : in.ExpectElement(input, {ElementType::kFloat32}));
  }
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes types,
                           InferLstmShapes(in, attrs.order, kLstmLengths));
  WEEBILL_RETURN_IF_ERROR(CheckLengths(in, kLstmLengths));
  return types;
}

KernelOr Lstm::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(Product recurrent,
                           ProductOf(in, kRecurrentWeights, attrs.asymmetric));
  WEEBILL_ASSIGN_OR_RETURN(Product projection,
                           ProductOf(in, kLstmProjection, attrs.asymmetric));
  return std::make_unique<LstmKernel>(in, attrs, std::move(recurrent),
                                      std::move(projection));
}

}  // namespace weebill::ops
