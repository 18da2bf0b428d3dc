#include "formats/tflite/lowerings/recurrent/lstm.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "ops/recurrent/lstm.h"
#include "ops/recurrent/sequence.h"

namespace weebill::formats::tflite {
namespace {

// The order of each group of inputs in the file.
enum Gate { kInputGate, kForgetGate, kCandidate, kOutputGate };

// Where the groups start, after a direction's first weights.
constexpr int kRecurrentWeights = 4;
constexpr int kPeepholes = 8;  // The candidate has none.
constexpr int kBiases = 11;
constexpr int kProjection = 15;
constexpr int kProjectionBias = 16;

// An integer LSTM states the scale of each gate, and then the hidden state's.
constexpr int kHiddenIntermediate = 4;
constexpr int kIntermediateCount = 5;

// The operator's inputs for each gate, in our order. An optional group that is
// left out is empty.
struct GateInputs {
  std::vector<Gate> gates;
  std::vector<int> weights;
  std::vector<int> recurrent_weights;
  std::vector<int> auxiliary_weights;
  std::vector<int> peepholes;
  std::vector<int> biases;
  std::vector<int> norm_weights;
};

absl::StatusOr<GateInputs> FindGateInputs(const LowerContext& op,
                                          const Direction& direction,
                                          const LstmOptions& options) {
  const int first = direction.first_weights;
  GateInputs found = {
      .gates = {kInputGate, kForgetGate, kOutputGate, kCandidate}};
  if (!op.has_input(first + kInputGate)) {
    if (op.has_input(first + kRecurrentWeights) ||
        op.has_input(first + kBiases)) {
      return Invalid(
          "the input gate must have all its weights and its bias, or none");
    }
    found.gates.erase(found.gates.begin());
  }
  for (const Gate gate : found.gates) {
    found.weights.push_back(first + gate);
    found.recurrent_weights.push_back(first + kRecurrentWeights + gate);
    found.biases.push_back(first + kBiases + gate);
    if (gate != kCandidate) {
      found.peepholes.push_back(first + kPeepholes + std::min<int>(gate, 2));
    }
    if (direction.auxiliary != kNoValue) {
      found.auxiliary_weights.push_back(direction.first_auxiliary_weights +
                                        gate);
    }
    if (options.first_norm_weights) {
      found.norm_weights.push_back(*options.first_norm_weights + gate);
    }
  }
  for (std::vector<int>* group : {&found.peepholes, &found.norm_weights}) {
    if (std::ranges::none_of(*group, [&](int i) { return op.has_input(i); })) {
      group->clear();
    }
  }
  return found;
}

absl::StatusOr<ValueId> OptionalStack(const LowerContext& op,
                                      const std::vector<int>& inputs) {
  if (inputs.empty() || (inputs.size() == 1 && !op.has_input(inputs[0]))) {
    return kNoValue;
  }
  return StackedInputs(op, inputs);
}

absl::StatusOr<ValueId> AddDrive(const LowerContext& op,
                                 const Direction& direction,
                                 const GateInputs& found, ValueId bias,
                                 bool asymmetric) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(found.weights[0], 2));
  WEEBILL_ASSIGN_OR_RETURN(ValueId weights, StackedInputs(op, found.weights));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId drive,
      AddInputProduct(builder, direction.input, weights, bias, asymmetric));
  if (found.auxiliary_weights.empty()) return drive;
  WEEBILL_ASSIGN_OR_RETURN(weights, StackedInputs(op, found.auxiliary_weights));
  return AddAuxiliaryDrive(builder, direction, drive, weights, asymmetric);
}

// The inputs of `ops::Lstm` or `ops::IntegerLstm`.
absl::StatusOr<ValueIds> AddNodeInputs(LowerContext& op,
                                       const Direction& direction,
                                       const GateInputs& found,
                                       bool asymmetric) {
  ValueIds inputs(ops::kLstmProjectionBias + 1, kNoValue);
  const std::pair<int, std::vector<int>> stacks[] = {
      {ops::kRecurrentWeights, found.recurrent_weights},
      {ops::kLstmPeepholes, found.peepholes},
      {ops::kLstmNormWeights, found.norm_weights},
      {ops::kLstmNormBias, found.biases},
      {ops::kLstmProjection, {direction.first_weights + kProjection}},
      {ops::kLstmProjectionBias, {direction.first_weights + kProjectionBias}},
  };
  for (const auto& [input, parts] : stacks) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[input], OptionalStack(op, parts));
  }
  // Without a layer norm, the biases can be added for all steps at once.
  const ValueId bias = found.norm_weights.empty()
                           ? std::exchange(inputs[ops::kLstmNormBias], kNoValue)
                           : kNoValue;
  WEEBILL_ASSIGN_OR_RETURN(inputs[ops::kDrive],
                           AddDrive(op, direction, found, bias, asymmetric));
  const Shape& recurrent = op.shape(found.recurrent_weights[0]);
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[ops::kHiddenState],
      StateInput(op, direction, direction.first_state, recurrent.back()));
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[ops::kCellState],
      StateInput(op, direction, direction.first_state + 1, recurrent[0]));
  return inputs;
}

absl::StatusOr<ValueIds> AddFloatNode(ops::GraphBuilder& builder,
                                      const Direction& direction,
                                      const LstmOptions& options,
                                      ValueIds inputs) {
  ops::Lstm lstm;
  lstm.attrs.order = direction.order;
  lstm.attrs.asymmetric = options.asymmetric;
  lstm.attrs.cell_clip = options.cell_clip;
  lstm.attrs.projection_clip = options.projection_clip;
  WEEBILL_ASSIGN_OR_RETURN(lstm.attrs.activation,
                           CellActivationOf(options.activation));
  lstm.attrs.cell_activation = lstm.attrs.activation;
  if (ValueId& peepholes = inputs[ops::kLstmPeepholes]; peepholes != kNoValue) {
    WEEBILL_ASSIGN_OR_RETURN(peepholes, AsFloats(builder, peepholes));
  }
  return builder.AddMany(lstm, std::move(inputs));
}

absl::Status CheckIntegerForm(const LowerContext& op,
                              const LstmOptions& options) {
  if (op.element(0) != ElementType::kInt8 ||
      op.intermediate_count() != kIntermediateCount) {
    return Unsupported("its input is ", ToString(op.type(0)), " and it has ",
                       op.intermediate_count(),
                       " intermediates, but an integer ",
                       "LSTM must have an int8 input and 5");
  }
  if (options.activation != fb::ActivationFunctionType::TANH) {
    return Unsupported("the activation is number ",
                       static_cast<int>(options.activation),
                       ", but an integer LSTM's must be TANH");
  }
  return CheckOneScaleEach(op);
}

// In float and in this order, as LiteRT works them out.
absl::StatusOr<schema::GateScales> ScalesOfGate(const LowerContext& op,
                                                const Direction& direction,
                                                const GateInputs& found,
                                                size_t gate) {
  const auto scale = [&](const std::vector<int>& group) {
    return gate < group.size() ? op.type(group[gate]).scale() : 0;
  };
  float own = 0x1p-12F;
  if (!found.norm_weights.empty()) {
    WEEBILL_ASSIGN_OR_RETURN(const Encoding stated,
                             op.IntermediateEncoding(found.gates[gate]));
    own = stated.scale();
  }
  const float hidden = op.type(direction.first_state).scale();
  const float cell = op.type(direction.first_state + 1).scale();
  return schema::GateScales(scale(found.weights) * op.type(0).scale() / own,
                            scale(found.recurrent_weights) * hidden / own,
                            scale(found.peepholes) * cell / own,
                            scale(found.norm_weights));
}

absl::StatusOr<int> CellIntegerBits(const Encoding& cell) {
  constexpr float kSlack = 1e-3F;
  const float exponent = std::log2(cell.scale());
  if (std::abs(exponent - std::round(exponent)) < kSlack) {
    return 15 + static_cast<int>(std::round(exponent));
  }
  return Invalid("the cell state's scale is ", cell.scale(),
                 ", but must be a power of 2");
}

template <typename T>
T StoredClip(float clip, float scale) {
  return static_cast<T>(
      std::fmin(std::fmax(clip / scale, 0), std::numeric_limits<T>::max()));
}

absl::StatusOr<ValueIds> AddIntegerNode(const LowerContext& op,
                                        const Direction& direction,
                                        const LstmOptions& options,
                                        const GateInputs& found,
                                        ValueIds inputs) {
  ops::IntegerLstm lstm;
  schema::IntegerLstmT& attrs = lstm.attrs;
  attrs.order = direction.order;
  for (size_t gate = 0; gate < found.gates.size(); ++gate) {
    WEEBILL_ASSIGN_OR_RETURN(attrs.gates.emplace_back(),
                             ScalesOfGate(op, direction, found, gate));
  }
  const TensorType& cell = op.type(direction.first_state + 1);
  WEEBILL_ASSIGN_OR_RETURN(attrs.cell_integer_bits, CellIntegerBits(cell));
  attrs.cell_clip = StoredClip<int16_t>(options.cell_clip, cell.scale());
  WEEBILL_ASSIGN_OR_RETURN(const Encoding hidden,
                           op.IntermediateEncoding(kHiddenIntermediate));
  attrs.hidden_scale = static_cast<float>(0x1p-30 / hidden.scale());
  attrs.hidden_zero_point = hidden.zero_point();
  if (const int projection = direction.first_weights + kProjection;
      op.has_input(projection)) {
    // LiteRT negates it here, which moves the range at which values saturate.
    attrs.hidden_zero_point = -int64_t{hidden.zero_point()};
    attrs.projection_scale = op.type(projection).scale() * hidden.scale() /
                             op.type(direction.first_state).scale();
    attrs.projection_clip = StoredClip<int8_t>(options.projection_clip,
                                               op.output_encoding().scale());
  }
  return op.builder().AddMany(std::move(lstm), std::move(inputs));
}

}  // namespace

absl::StatusOr<ValueId> AddLstm(LowerContext& op, const Direction& direction,
                                const LstmOptions& options) {
  if (!(options.cell_clip >= 0 && options.projection_clip >= 0)) {
    return Invalid("the clips are ", options.cell_clip, " and ",
                   options.projection_clip, ", but must be 0 (none) or more");
  }
  const bool is_float = op.element(0) == ElementType::kFloat32;
  if (!is_float) WEEBILL_RETURN_IF_ERROR(CheckIntegerForm(op, options));
  WEEBILL_ASSIGN_OR_RETURN(const GateInputs found,
                           FindGateInputs(op, direction, options));
  WEEBILL_ASSIGN_OR_RETURN(
      ValueIds inputs, AddNodeInputs(op, direction, found, options.asymmetric));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds outputs,
      is_float
          ? AddFloatNode(op.builder(), direction, options, std::move(inputs))
          : AddIntegerNode(op, direction, options, found, std::move(inputs)));
  WEEBILL_RETURN_IF_ERROR(op.WriteState(direction.first_state, outputs[1]));
  WEEBILL_RETURN_IF_ERROR(op.WriteState(direction.first_state + 1, outputs[2]));
  return outputs[0];
}

}  // namespace weebill::formats::tflite
