#include <array>

#include "absl/functional/function_ref.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/recurrent/lstm.h"
#include "formats/tflite/lowerings/recurrent/parts.h"
#include "ops/movement/concat.h"
#include "ops/recurrent/rnn.h"
#include "ops/recurrent/svdf.h"

namespace weebill::formats::tflite {
namespace {

// Adds one direction of a layer, and gives its sequence.
using Layer = absl::FunctionRef<absl::StatusOr<ValueId>(const Direction&)>;

// Where an operator keeps the inputs of one direction. See `Direction`.
struct Places {
  int weights;
  int state;
  int auxiliary_weights = 0;
};

// An input [batch, depth] is a sequence of one step.
absl::Status LowerStep(LowerContext& op, Places places, Layer layer) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2));
  ops::GraphBuilder& builder = op.builder();
  const Shape& shape = op.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId input,
      Reshaped(builder, op.input(0), {1, shape[0], shape[1]}));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId output,
      layer(
          {input, {/*time_major=*/true, false}, places.weights, places.state}));
  return op.SetOutput(
      Reshaped(builder, output, {shape[0], ExtentOf(builder, output, 2)}));
}

absl::Status LowerOneWay(LowerContext& op, Places places, bool time_major,
                         Layer layer) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3));
  return op.SetOutput(
      layer({op.input(0), {time_major, false}, places.weights, places.state}));
}

struct TwoWays {
  std::array<Places, 2> places;
  // Its weights are the last inputs. Without any, it takes the place of the
  // backward direction's input.
  int auxiliary_input;
  bool time_major;
  bool merges;
};

absl::Status LowerTwoWays(LowerContext& op, const TwoWays& ways, Layer layer) {
  const int output_count = ways.merges ? 1 : 2;
  if (op.output_count() != output_count) {
    return Invalid("it has ", op.output_count(), " outputs, but must have ",
                   output_count);
  }
  if (op.element(0) != ElementType::kFloat32) {
    return Unsupported("its input is ", ToString(op.type(0)),
                       ", but must be float32");
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3));
  const ValueId auxiliary = op.input(ways.auxiliary_input);
  bool has_auxiliary_weights = false;
  for (int i = ways.auxiliary_input + 1; i < op.input_count(); ++i) {
    has_auxiliary_weights |= op.has_input(i);
  }
  if (auxiliary != kNoValue || has_auxiliary_weights) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(ways.auxiliary_input, 3));
  }
  ValueIds outputs;
  for (const bool reversed : {false, true}) {
    const Places& places = ways.places[reversed ? 1 : 0];
    Direction direction = {
        op.input(0), {ways.time_major, reversed}, places.weights, places.state};
    if (has_auxiliary_weights) {
      direction.auxiliary = auxiliary;
      direction.first_auxiliary_weights = places.auxiliary_weights;
    } else if (reversed && auxiliary != kNoValue) {
      direction.input = auxiliary;
    }
    WEEBILL_ASSIGN_OR_RETURN(outputs.emplace_back(), layer(direction));
  }
  if (!ways.merges) return op.SetOutputs(outputs);
  return op.SetOutput(ops::AddConcat(op.builder(), outputs, 2));
}

// Inputs: the sequence, the weights, two states, and the layer norms' weights.
constexpr Places kLstmPlaces = {.weights = 1, .state = 1 + kLstmWeightCount};
constexpr int kLstmNormWeights = kLstmPlaces.state + 2;

template <typename Options>
auto LstmLayer(LowerContext& op, const Options& options,
               std::optional<int> norm_weights) {
  return [&op, &options, norm_weights](const Direction& direction) {
    return AddLstm(op, direction,
                   {options.fused_activation_function(), options.cell_clip(),
                    options.proj_clip(), options.asymmetric_quantize_inputs(),
                    norm_weights});
  };
}

absl::Status LowerLstm(LowerContext& op) {
  const auto& options = op.options<fb::LSTMOptions>();
  if (options.kernel_type() != fb::LSTMKernelType::FULL ||
      op.output_count() != 1) {
    return Unsupported("its kernel type is ",
                       static_cast<int>(options.kernel_type()), " and it has ",
                       op.output_count(),
                       " outputs, but it must be 0 (FULL) with one");
  }
  return LowerStep(op, kLstmPlaces, LstmLayer(op, options, kLstmNormWeights));
}

// As in LiteRT, the recurrent weights' rank says whether they are diagonal.
absl::Status LowerSequenceLstm(LowerContext& op) {
  const auto& options = op.options<fb::UnidirectionalSequenceLSTMOptions>();
  return LowerOneWay(op, kLstmPlaces, options.time_major(),
                     LstmLayer(op, options, kLstmNormWeights));
}

// Inputs: the sequence, each direction's weights, each one's states, the
// auxiliary sequence, and each direction's weights for that.
absl::Status LowerTwoWayLstm(LowerContext& op) {
  const auto& options = op.options<fb::BidirectionalSequenceLSTMOptions>();
  constexpr int kStates = 1 + 2 * kLstmWeightCount;
  constexpr int kAuxiliary = kStates + 4;
  constexpr Places kForward = {1, kStates, kAuxiliary + 1};
  constexpr Places kBackward = {1 + kLstmWeightCount, kStates + 2,
                                kAuxiliary + 1 + kLstmGateCount};
  return LowerTwoWays(op,
                      {{kForward, kBackward},
                       kAuxiliary,
                       options.time_major(),
                       options.merge_outputs()},
                      LstmLayer(op, options, std::nullopt));
}

// A direction's inputs: weights, recurrent weights, bias and state.
constexpr Places kRnnPlaces = {.weights = 1, .state = 4};

absl::StatusOr<ValueId> WeightsInput(const LowerContext& op, int i) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, 2));
  return StackedInputs(op, {&i, 1});
}

absl::StatusOr<ValueId> AddRnn(LowerContext& op, const Direction& direction,
                               fb::ActivationFunctionType activation,
                               bool asymmetric) {
  ops::GraphBuilder& builder = op.builder();
  const int first = direction.first_weights;
  WEEBILL_ASSIGN_OR_RETURN(ValueId weights, WeightsInput(op, first));
  WEEBILL_ASSIGN_OR_RETURN(ValueId drive,
                           AddInputProduct(builder, direction.input, weights,
                                           op.input(first + 2), asymmetric));
  if (direction.auxiliary != kNoValue) {
    WEEBILL_ASSIGN_OR_RETURN(
        weights, WeightsInput(op, direction.first_auxiliary_weights));
    WEEBILL_ASSIGN_OR_RETURN(drive, AddAuxiliaryDrive(builder, direction, drive,
                                                      weights, asymmetric));
  }
  WEEBILL_ASSIGN_OR_RETURN(weights, WeightsInput(op, first + 1));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId state,
      StateInput(op, direction, direction.first_state, op.shape(first)[0]));
  ops::Rnn rnn;
  rnn.attrs.order = direction.order;
  rnn.attrs.asymmetric = asymmetric;
  WEEBILL_ASSIGN_OR_RETURN(rnn.attrs.activation, CellActivationOf(activation));
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds outputs,
                           builder.AddMany(rnn, {drive, weights, state}));
  WEEBILL_RETURN_IF_ERROR(op.WriteState(direction.first_state, outputs[1]));
  return outputs[0];
}

template <typename Options>
auto RnnLayer(LowerContext& op, const Options& options) {
  return [&op, &options](const Direction& direction) {
    return AddRnn(op, direction, options.fused_activation_function(),
                  options.asymmetric_quantize_inputs());
  };
}

absl::Status LowerRnn(LowerContext& op) {
  return LowerStep(op, kRnnPlaces, RnnLayer(op, op.options<fb::RNNOptions>()));
}

absl::Status LowerSequenceRnn(LowerContext& op) {
  const auto& options = op.options<fb::SequenceRNNOptions>();
  return LowerOneWay(op, kRnnPlaces, options.time_major(),
                     RnnLayer(op, options));
}

absl::Status LowerTwoWayRnn(LowerContext& op) {
  const auto& options = op.options<fb::BidirectionalSequenceRNNOptions>();
  constexpr int kAuxiliary = 9;
  constexpr Places kForward = {1, 4, kAuxiliary + 1};
  constexpr Places kBackward = {5, 8, kAuxiliary + 2};
  return LowerTwoWays(op,
                      {{kForward, kBackward},
                       kAuxiliary,
                       options.time_major(),
                       options.merge_outputs()},
                      RnnLayer(op, options));
}

enum SvdfInput {
  kSvdfInput,
  kFeatureWeights,
  kTimeWeights,
  kSvdfBias,
  kSvdfState
};

// LiteRT takes an integer SVDF's RELU to be in the output's range already.
absl::Status SetSvdfScales(const LowerContext& op,
                           fb::ActivationFunctionType activation,
                           schema::SvdfT& attrs) {
  WEEBILL_RETURN_IF_ERROR(CheckOneScaleEach(op));
  if (activation != fb::ActivationFunctionType::RELU) {
    return Unsupported("the activation is number ",
                       static_cast<int>(activation),
                       ", but an integer SVDF's must be RELU");
  }
  const auto scale = [&](int i) { return op.type(i).scale(); };
  attrs.feature_scale =
      scale(kSvdfInput) * scale(kFeatureWeights) / scale(kSvdfState);
  attrs.output_scale =
      scale(kSvdfState) * scale(kTimeWeights) / op.output_encoding().scale();
  return absl::OkStatus();
}

absl::Status LowerSvdf(LowerContext& op) {
  const auto& options = op.options<fb::SVDFOptions>();
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(kSvdfInput, 2));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(kSvdfState, 2));
  WEEBILL_ASSIGN_OR_RETURN(ValueId weights, WeightsInput(op, kFeatureWeights));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId features,
      AddInputProduct(builder, op.input(kSvdfInput), weights, kNoValue,
                      options.asymmetric_quantize_inputs()));
  WEEBILL_ASSIGN_OR_RETURN(weights, WeightsInput(op, kTimeWeights));
  const Shape& filters = op.shape(kTimeWeights);
  const Dim& batch = op.shape(kSvdfInput)[0];
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId past, op.ReadState(kSvdfState, batch, filters[0] * filters[1]));
  WEEBILL_ASSIGN_OR_RETURN(
      past, Reshaped(builder, past, {batch, filters[0], filters[1]}));

  ops::Svdf svdf;
  svdf.attrs.rank = options.rank();
  fb::ActivationFunctionType activation = options.fused_activation_function();
  if (op.element(kSvdfInput) == ElementType::kFloat32) {
    WEEBILL_ASSIGN_OR_RETURN(weights, AsFloats(builder, weights));
  } else {
    WEEBILL_RETURN_IF_ERROR(SetSvdfScales(op, activation, svdf.attrs));
    activation = fb::ActivationFunctionType::NONE;
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds outputs,
      builder.AddMany(svdf, {features, past, weights, op.input(kSvdfBias)},
                      {.result = op.output_encoding()}));
  WEEBILL_RETURN_IF_ERROR(op.WriteState(kSvdfState, outputs[1]));
  return op.SetActivatedOutput(outputs[0], activation);
}

constexpr DocText kFloatTypes = "float32, dynamic range";
constexpr DocText kAllTypes = "float32, dynamic range, int8";

constexpr Lowering kRecurrentRows[] = {
    {Builtin::BIDIRECTIONAL_SEQUENCE_LSTM,
     LowerTwoWayLstm,
     {1, 47, kAnyCount},
     kFloatTypes},
    {Builtin::BIDIRECTIONAL_SEQUENCE_RNN,
     LowerTwoWayRnn,
     {9, 3, kAnyCount},
     kFloatTypes},
    {Builtin::LSTM,
     LowerLstm,
     {1, 23, kAnyCount},
     kAllTypes,
     "no BASIC kernel; int8 with int16 gates only"},
    {Builtin::RNN, LowerRnn, {5}, kFloatTypes},
    {Builtin::SVDF,
     LowerSvdf,
     {3, 2},
     kAllTypes,
     "int8 with an int16 state only"},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM,
     LowerSequenceLstm,
     {1, 23},
     kAllTypes},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_RNN, LowerSequenceRnn, {5}, kFloatTypes},
};

}  // namespace

std::span<const Lowering> RecurrentLowerings() { return kRecurrentRows; }

}  // namespace weebill::formats::tflite
