#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "ops/recurrent/integer_step_product.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/lstm_sizes.h"
#include "ops/reference/recurrent/fixed_point.h"

namespace weebill::ops {
namespace {

using reference::kAlmostOne;
using reference::kFractionBits;
using reference::kGateIntegerBits;
using reference::Rescaler;
using reference::RoundedShift;
using reference::Saturate;

constexpr int kMostCellIntegerBits = 6;

struct GateRescalers {
  Rescaler input;
  Rescaler recurrent;
  Rescaler peephole;
  float norm_scale;
};

// One row of the batch, at one step.
struct Row {
  const int32_t* drive;
  const int32_t* recurrent_sums;
  int16_t* gates;
  int16_t* cell;
  int8_t* output;
};

template <typename T>
void ClipIntegers(T bound, int64_t count, T* values) {
  if (bound <= 0) return;
  for (int64_t i = 0; i < count; ++i) {
    values[i] = std::clamp<T>(values[i], -bound, bound);
  }
}

class IntegerLstmKernel final : public SequenceKernel {
 public:
  IntegerLstmKernel(const PrepareContext& in, const schema::IntegerLstmT& attrs,
                    IntegerStepProduct recurrent,
                    std::optional<IntegerStepProduct> projection)
      : SequenceKernel(in, attrs.order, recurrent.name()),
        attrs_(attrs),
        sizes_(in),
        state_zero_point_(in.type(kHiddenState).zero_point()),
        recurrent_(std::move(recurrent)),
        projection_(std::move(projection)),
        to_hidden_(attrs.hidden_scale),
        to_state_(attrs.projection_scale) {
    for (const schema::GateScales& scales : attrs.gates) {
      gates_.push_back({Rescaler(scales.input()), Rescaler(scales.recurrent()),
                        Rescaler(scales.peephole()), scales.norm()});
    }
  }

  bool ReadsInput(int input) const override {
    return input != kRecurrentWeights && input != kLstmProjection;
  }

 private:
  int64_t SumCount(int64_t rows) const {
    return rows * std::max(sizes_.width(), sizes_.hidden);
  }

  size_t ScratchBytes(int64_t rows) const override {
    return Scratch::Bytes<int32_t>(SumCount(rows)) +
           Scratch::Bytes<int16_t>(sizes_.width()) +
           Scratch::Bytes<int8_t>(rows * sizes_.cells) +
           std::max(recurrent_.ScratchBytes(rows),
                    projection_ ? projection_->ScratchBytes(rows) : 0);
  }

  void Advance(const RunContext& in, const SequenceStep& step,
               Scratch scratch) const override {
    auto* hidden = static_cast<int8_t*>(step.hidden);
    int32_t* sums = scratch.Take<int32_t>(SumCount(step.rows));
    int16_t* gates = scratch.Take<int16_t>(sizes_.width());
    int8_t* outputs =
        projection_ ? scratch.Take<int8_t>(step.rows * sizes_.cells) : hidden;
    recurrent_.Multiply(step.rows, hidden, sums, scratch);
    for (int64_t row = 0; row < step.rows; ++row) {
      AdvanceCells(in, {static_cast<const int32_t*>(step.drive) +
                            row * step.drive_stride,
                        sums + row * sizes_.width(), gates,
                        static_cast<int16_t*>(step.cell) + row * sizes_.cells,
                        outputs + row * sizes_.cells});
    }
    if (!projection_) return;
    projection_->Multiply(step.rows, outputs, sums, scratch);
    FinishProjection(DataOf<int32_t>(in, kLstmProjectionBias), step.rows, sums,
                     hidden);
  }

  void AdvanceCells(const RunContext& in, const Row& row) const {
    const int64_t cells = sizes_.cells;
    const int16_t* input_gate =
        sizes_.has_input_gate() ? ComputeGate(in, 0, row) : nullptr;
    const int16_t* forget_gate = ComputeGate(in, sizes_.forget_gate(), row);
    int16_t* candidate = ComputeGate(in, sizes_.candidate(), row);
    const int to_cell_bits = kFractionBits + attrs_.cell_integer_bits;
    for (int64_t i = 0; i < cells; ++i) {
      const int admitted =
          input_gate != nullptr ? input_gate[i] : kAlmostOne - forget_gate[i];
      row.cell[i] = Saturate<int16_t>(
          RoundedShift(forget_gate[i] * row.cell[i], kFractionBits) +
          RoundedShift(admitted * candidate[i], to_cell_bits));
    }
    ClipIntegers(attrs_.cell_clip, cells, row.cell);

    const int16_t* output_gate = ComputeGate(in, sizes_.output_gate(), row);
    math().fixed_tanh(row.cell, attrs_.cell_integer_bits, cells, candidate);
    // Local, since a store of bytes could otherwise change them.
    const Rescaler to_hidden = to_hidden_;
    const int zero_point = attrs_.hidden_zero_point;
    for (int64_t i = 0; i < cells; ++i) {
      row.output[i] = Saturate<int8_t>(
          to_hidden(output_gate[i] * candidate[i]) + zero_point);
    }
  }

  int16_t* ComputeGate(const RunContext& in, int gate, const Row& row) const {
    const int64_t cells = sizes_.cells;
    const int64_t at = gate * cells;
    const GateRescalers& rescale = gates_[gate];
    int16_t* values = row.gates + at;
    for (int64_t i = 0; i < cells; ++i) {
      values[i] = Saturate<int16_t>(
          Saturate<int16_t>(rescale.input(row.drive[at + i])) +
          rescale.recurrent(row.recurrent_sums[at + i]));
    }
    const bool is_candidate = gate == sizes_.candidate();
    if (in.has_input(kLstmPeepholes) && !is_candidate) {
      const int16_t* weights = DataOf<int16_t>(in, kLstmPeepholes) + at;
      for (int64_t i = 0; i < cells; ++i) {
        values[i] = Saturate<int16_t>(
            values[i] + rescale.peephole(weights[i] * row.cell[i]));
      }
    }
    if (in.has_input(kLstmNormWeights)) {
      reference::FixedNormalize(DataOf<int16_t>(in, kLstmNormWeights) + at,
                                DataOf<int32_t>(in, kLstmNormBias) + at,
                                rescale.norm_scale, cells, values);
    }
    const auto activate =
        is_candidate ? math().fixed_tanh : math().fixed_sigmoid;
    activate(values, kGateIntegerBits, cells, values);
    return values;
  }

  void FinishProjection(const int32_t* bias, int64_t rows, const int32_t* sums,
                        int8_t* hidden) const {
    for (int64_t row = 0, at = 0; row < rows; ++row) {
      for (int64_t i = 0; i < sizes_.hidden; ++i, ++at) {
        const int64_t sum = int64_t{sums[at]} + (bias == nullptr ? 0 : bias[i]);
        hidden[at] = Saturate<int8_t>(to_state_(static_cast<int32_t>(sum)) +
                                      state_zero_point_);
      }
    }
    ClipIntegers(attrs_.projection_clip, rows * sizes_.hidden, hidden);
  }

  schema::IntegerLstmT attrs_;
  LstmSizes sizes_;
  int32_t state_zero_point_;
  IntegerStepProduct recurrent_;
  std::optional<IntegerStepProduct> projection_;
  std::vector<GateRescalers> gates_;
  Rescaler to_hidden_;
  Rescaler to_state_;
};

absl::Status CheckScales(const schema::IntegerLstmT& attrs, int64_t gates) {
  if (attrs.gates.size() != gates) {
    return Invalid("it has scales for ", attrs.gates.size(),
                   " gates, but must have them for ", gates);
  }
  if (attrs.cell_integer_bits < 0 ||
      attrs.cell_integer_bits > kMostCellIntegerBits) {
    return Invalid("the cell state's scale is 2^",
                   int64_t{attrs.cell_integer_bits} - kFractionBits,
                   ", but must be from 2^-15 to 2^-9");
  }
  for (const schema::GateScales& gate : attrs.gates) {
    for (const float factor :
         {gate.input(), gate.recurrent(), gate.peephole(), gate.norm()}) {
      WEEBILL_RETURN_IF_ERROR(CheckFactor(factor, "a gate"));
    }
  }
  WEEBILL_RETURN_IF_ERROR(CheckFactor(attrs.hidden_scale, "the hidden state"));
  return CheckFactor(attrs.projection_scale, "the projection");
}

}  // namespace

absl::StatusOr<TensorTypes> IntegerLstm::Infer(InferContext& in) const {
  using enum ElementType;
  WEEBILL_ASSIGN_OR_RETURN(
      TensorTypes types, InferLstmShapes(in, attrs.order, kLstmProjectionBias));
  constexpr ElementType kElements[] = {kInt32, kInt8,  kInt8, kInt16, kInt16,
                                       kInt16, kInt32, kInt8, kInt32};
  for (int input = 0; input < in.input_count(); ++input) {
    if (!in.has_input(input)) continue;
    WEEBILL_RETURN_IF_ERROR(input == kRecurrentWeights ||
                                    input == kLstmProjection
                                ? IntegerStepProduct::CheckWeights(in, input)
                                : in.ExpectElement(input, {kElements[input]}));
  }
  WEEBILL_RETURN_IF_ERROR(CheckScales(attrs, LstmSizes(in).gates));
  return types;
}

KernelOr IntegerLstm::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(
      IntegerStepProduct recurrent,
      IntegerStepProduct::Make(in, kRecurrentWeights,
                               in.type(kHiddenState).zero_point()));
  std::optional<IntegerStepProduct> projection;
  if (in.has_input(kLstmProjection)) {
    WEEBILL_ASSIGN_OR_RETURN(
        projection,
        IntegerStepProduct::Make(in, kLstmProjection, attrs.hidden_zero_point));
  }
  return std::make_unique<IntegerLstmKernel>(in, attrs, std::move(recurrent),
                                             std::move(projection));
}

}  // namespace weebill::ops
