// LSTM, GRU and RNN. Each direction is one product of the input for all steps,
// and one node that walks them.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "formats/onnx/families.h"
#include "formats/onnx/quantized/linear.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/transpose.h"
#include "ops/product/quantized/add_product.h"
#include "ops/recurrent/gru.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/rnn.h"

namespace weebill::formats::onnx {
namespace {

using schema::CellActivation;
using schema::CellFunction;

enum LayerInput : uint8_t {
  kLayerSequence,
  kLayerWeights,
  kLayerRecurrence,
  kLayerBiases,
  kLayerLengths,
  kLayerHidden,
  kLayerCell,
  kLayerPeepholes,
  // A scale and a zero point for the weights, and again for the recurrence.
  kLayerScales,
};

constexpr struct NamedActivation {
  const char* name;
  CellFunction function;
  int parameters;  // How many of alpha and beta the node may give.
  float alpha;
  float beta;
} kNamedActivations[] = {
    {"Sigmoid", CellFunction::kSigmoid},
    {"Tanh", CellFunction::kTanh},
    {"Relu", CellFunction::kClamp, 0, 0, INFINITY},
    {"Affine", CellFunction::kAffine, 2, 1, 0},
    {"HardSigmoid", CellFunction::kHardSigmoid, 2, 0.2F, 0.5F},
    {"LeakyRelu", CellFunction::kLeakyRelu, 1, 0.01F},
    {"ThresholdedRelu", CellFunction::kThresholdedRelu, 1, 1},
    {"ScaledTanh", CellFunction::kScaledTanh, 2, 1, 1},
    {"Elu", CellFunction::kElu, 1, 1},
    {"Softsign", CellFunction::kSoftsign},
    {"Softplus", CellFunction::kSoftplus},
};

// Each function that has an alpha or a beta takes the next one in its list.
absl::StatusOr<std::vector<CellActivation>> NamedActivations(LowerContext& op) {
  const std::vector<float> alphas = op.Floats("activation_alpha");
  const std::vector<float> betas = op.Floats("activation_beta");
  auto alpha = alphas.begin();
  auto beta = betas.begin();
  std::vector<CellActivation> activations;
  for (const std::string_view name : op.Strings("activations")) {
    const auto* row = std::ranges::find_if(kNamedActivations, [&](auto& known) {
      return absl::EqualsIgnoreCase(known.name, {name.data(), name.size()});
    });
    if (row == std::end(kNamedActivations)) {
      return Unsupported("the activation '", name,
                         "' is none of those that ONNX lists, such as Tanh");
    }
    const bool takes_alpha = row->parameters > 0 && alpha != alphas.end();
    const bool takes_beta = row->parameters > 1 && beta != betas.end();
    activations.emplace_back(row->function, takes_alpha ? *alpha++ : row->alpha,
                             takes_beta ? *beta++ : row->beta);
  }
  return activations;
}

// One direction of a layer: its settings, and its share of the node's inputs.
class LayerDirection {
 public:
  // `defaults` has a function for each role that the layer has.
  static absl::StatusOr<LayerDirection> First(
      LowerContext& op, int gates, std::vector<CellFunction> defaults);

  int count() const { return count_; }
  void Select(int index) { index_ = index; }

  LowerContext& op() const { return op_; }
  int64_t units() const { return units_; }
  float clip() const { return clip_; }
  schema::SequenceOrder order() const {
    return {!batch_first_, backwards_ || index_ == 1};
  }
  CellActivation activation(int role) const {
    return activations_[index_ * roles_ + role];
  }

  // The weights or the recurrence, as [gates * units, depth].
  Term Matrix(LayerInput input) const;
  // The first or second half of the biases, or both added up. These and `Part`
  // give `kNoValue` for an input that is left out.
  Term Bias(int half) const;
  Term SummedBias() const;
  Term Part(LayerInput input) const;
  Term State(LayerInput input) const;
  // Blocks of `units` rows, in this order.
  Term Gates(const Term& rows, const std::vector<int>& gates) const;
  Term Drive(const Term& weights, const Term& bias) const;
  // Joins the directions' values of one output.
  Term Join(ValueIds parts, int output) const;

 private:
  explicit LayerDirection(LowerContext& op) : op_(op) {}

  absl::Status CheckShapes() const;
  Term Take(ValueId value, int axis) const;
  Dim batch() const { return op_.shape(kLayerSequence)[batch_first_ ? 0 : 1]; }
  bool quantized() const { return op_.has_input(kLayerScales); }

  LowerContext& op_;
  int index_ = 0;
  int count_ = 1;
  int gates_ = 1;
  int roles_ = 1;
  int64_t units_ = 0;
  float clip_ = 0;
  bool backwards_ = false;
  bool batch_first_ = false;
  std::vector<CellActivation> activations_;
};

absl::StatusOr<LayerDirection> LayerDirection::First(
    LowerContext& op, int gates, std::vector<CellFunction> defaults) {
  LayerDirection layer(op);
  WEEBILL_ASSIGN_OR_RETURN(
      const int direction,
      op.Choice("direction", {"forward", "reverse", "bidirectional"}));
  layer.backwards_ = direction == 1;
  layer.count_ = direction == 2 ? 2 : 1;
  layer.gates_ = gates;
  layer.roles_ = static_cast<int>(defaults.size());
  layer.batch_first_ = op.opset() >= 14 && op.Flag("layout");
  layer.clip_ = op.Float("clip");
  if (op.has_attribute("clip") && !(layer.clip_ > 0)) {
    return Invalid("the clip is ", layer.clip_, ", but must be above 0");
  }

  WEEBILL_ASSIGN_OR_RETURN(layer.activations_, NamedActivations(op));
  const int needed = layer.count_ * layer.roles_;
  const auto given = static_cast<int>(layer.activations_.size());
  for (int i = 0; given == 0 && i < needed; ++i) {
    layer.activations_.emplace_back(defaults[i % layer.roles_], 0, 0);
  }
  // An RNN's default lists two, even for one direction.
  if (given != 0 && given != needed && !(gates == 1 && given == 2)) {
    return Invalid("there are ", given, " activations, but must be ", needed);
  }

  for (const int input : {kLayerSequence, kLayerWeights, kLayerRecurrence}) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(input, 3));
  }
  const Dim& width = op.shape(kLayerRecurrence)[layer.quantized() ? 1 : 2];
  layer.units_ = op.Int("hidden_size", width.is_static() ? width.value() : 0);
  if (layer.units_ < 1 || layer.units_ > graph::kMaxElements) {
    return Invalid("the hidden size is ", layer.units_,
                   ", but must be from 1 to ", graph::kMaxElements);
  }
  WEEBILL_RETURN_IF_ERROR(layer.CheckShapes());
  return layer;
}

absl::Status LayerDirection::CheckShapes() const {
  const int64_t rows = gates_ * units_;
  const auto matrix = [&](const Dim& depth) {
    return quantized() ? Shape{count_, depth, rows}
                       : Shape{count_, rows, depth};
  };
  const Shape state = batch_first_ ? Shape{batch(), count_, units_}
                                   : Shape{count_, batch(), units_};
  const struct {
    LayerInput input;
    Shape shape;
    const char* what;
  } expected[] = {
      {kLayerWeights, matrix(op_.shape(kLayerSequence)[2]), "the weights"},
      {kLayerRecurrence, matrix(units_), "the recurrent weights"},
      {kLayerBiases, {count_, 2 * rows}, "the biases"},
      {kLayerHidden, state, "the first hidden state"},
      {kLayerCell, state, "the first cell state"},
      {kLayerPeepholes, {count_, 3 * units_}, "the peephole weights"},
  };
  for (const auto& [input, shape, what] : expected) {
    if (!op_.has_input(input)) continue;
    WEEBILL_RETURN_IF_ERROR(op_.ExpectRank(input, shape.size()));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      WEEBILL_RETURN_IF_ERROR(
          op_.builder().RequireEqual(op_.shape(input)[axis], shape[axis],
                                     Joined({"axis ", axis, " of ", what})));
    }
  }
  return absl::OkStatus();
}

Term LayerDirection::Take(ValueId value, int axis) const {
  if (value == kNoValue) return value;
  Shape shape = op_.builder().shape(value);
  if (shape.empty()) return value;
  shape.erase(shape.begin() + axis);
  WEEBILL_ASSIGN_OR_RETURN(value,
                           SliceAxis(op_.builder(), value, axis, index_, 1));
  return Reshaped(op_.builder(), value, shape);
}

Term LayerDirection::Part(LayerInput input) const {
  return Take(op_.input(input), 0);
}

Term LayerDirection::Matrix(LayerInput input) const {
  if (!quantized()) return Part(input);
  const int first = kLayerScales + 2 * (input - kLayerWeights);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId columns, Part(input));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId rows,
                           ops::AddTranspose(op_.builder(), columns, {1, 0}));
  Grid grid = {.axis = 0};
  WEEBILL_ASSIGN_OR_RETURN(grid.scale, Take(op_.input(first), 0));
  WEEBILL_ASSIGN_OR_RETURN(grid.zero_point, Take(op_.input(first + 1), 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId typed,
                           AddOnConstantGrid(op_.builder(), rows, grid));
  // The integer steps take no zero point.
  const bool centred =
      std::ranges::all_of(op_.builder().type(typed).quantization->zero_points,
                          [](int32_t zero_point) { return zero_point == 0; });
  return centred ? typed : op_.math().ToFloat(typed);
}

Term LayerDirection::Bias(int half) const {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId both, Part(kLayerBiases));
  if (both == kNoValue) return both;
  const int64_t rows = gates_ * units_;
  return SliceAxis(op_.builder(), both, 0, half * rows, rows);
}

Term LayerDirection::SummedBias() const {
  if (!op_.has_input(kLayerBiases)) return kNoValue;
  return op_.math().Apply(schema::BinaryFunction::kAdd, Bias(0), Bias(1));
}

Term LayerDirection::State(LayerInput input) const {
  const Shape shape = MakeDims({batch(), units_});
  if (!op_.has_input(input)) {
    return ops::AddZeros(op_.builder(), {ElementType::kFloat32, shape});
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId state,
                           Take(op_.input(input), batch_first_ ? 1 : 0));
  return Reshaped(op_.builder(), state, shape);
}

Term LayerDirection::Gates(const Term& rows,
                           const std::vector<int>& gates) const {
  if (!rows.ok() || *rows == kNoValue) return rows;
  ValueIds blocks;
  for (const int gate : gates) {
    WEEBILL_ASSIGN_OR_RETURN(
        blocks.emplace_back(),
        SliceAxis(op_.builder(), *rows, 0, gate * units_, units_));
  }
  return ops::AddConcat(op_.builder(), blocks, 0);
}

Term LayerDirection::Drive(const Term& weights, const Term& bias) const {
  if (!weights.ok()) return weights;
  if (!bias.ok()) return bias;
  return ops::AddProduct(op_.builder(), ops::MatMul{{.transpose_b = true}},
                         {op_.input(kLayerSequence), *weights, *bias}, {},
                         ops::DynamicRange::kAsymmetric);
}

Term LayerDirection::Join(ValueIds parts, int output) const {
  const int axis = (output == 0 ? 1 : 0) + (batch_first_ ? 1 : 0);
  for (ValueId& part : parts) {
    WEEBILL_ASSIGN_OR_RETURN(part, InsertUnitAxis(op_.builder(), part, axis));
  }
  if (parts.size() == 1) return parts[0];
  return ops::AddConcat(op_.builder(), parts, axis);
}

template <typename Cell>
absl::StatusOr<ValueIds> AddWalk(const LayerDirection& layer, Cell cell,
                                 std::initializer_list<Term> terms) {
  cell.attrs.order = layer.order();
  cell.attrs.sum_clip = layer.clip();
  ValueIds inputs;
  for (const Term& term : terms) {
    WEEBILL_ASSIGN_OR_RETURN(inputs.emplace_back(), term);
  }
  inputs.push_back(layer.op().input(kLayerLengths));
  return layer.op().builder().AddMany(std::move(cell), std::move(inputs));
}

absl::StatusOr<ValueIds> AddRnnDirection(const LayerDirection& layer) {
  return AddWalk(layer, ops::Rnn{{.activation = layer.activation(0)}},
                 {layer.Drive(layer.Matrix(kLayerWeights), layer.SummedBias()),
                  layer.Matrix(kLayerRecurrence), layer.State(kLayerHidden)});
}

absl::StatusOr<ValueIds> AddGruDirection(const LayerDirection& layer) {
  const ops::Gru gru = {{.activation = layer.activation(1),
                         .gate_activation = layer.activation(0)}};
  const Term weights = layer.Matrix(kLayerWeights);
  const Term recurrence = layer.Matrix(kLayerRecurrence);
  if (layer.op().Flag("linear_before_reset")) {
    return AddWalk(layer, gru,
                   {layer.Drive(weights, layer.Bias(0)), recurrence,
                    layer.State(kLayerHidden), layer.Bias(1), kNoValue});
  }
  return AddWalk(layer, gru,
                 {layer.Drive(weights, layer.SummedBias()),
                  layer.Gates(recurrence, {0, 1}), layer.State(kLayerHidden),
                  kNoValue, layer.Gates(recurrence, {2})});
}

absl::StatusOr<ValueIds> AddLstmDirection(const LayerDirection& layer) {
  const bool coupled = layer.op().Flag("input_forget");
  const ops::Lstm lstm = {{.activation = layer.activation(1),
                           .asymmetric = true,
                           .gate_activation = layer.activation(0),
                           .cell_activation = layer.activation(2),
                           .derives_forget_gate = coupled}};
  // ONNX's order is input, output, forget, candidate.
  const auto gates = coupled ? std::vector{0, 1, 3} : std::vector{0, 2, 1, 3};
  const std::vector peepholes(gates.begin(), gates.end() - 1);
  return AddWalk(layer, lstm,
                 {layer.Drive(layer.Gates(layer.Matrix(kLayerWeights), gates),
                              layer.Gates(layer.SummedBias(), gates)),
                  layer.Gates(layer.Matrix(kLayerRecurrence), gates),
                  layer.State(kLayerHidden), layer.State(kLayerCell),
                  layer.Gates(layer.Part(kLayerPeepholes), peepholes), kNoValue,
                  kNoValue, kNoValue, kNoValue});
}

absl::Status LowerLayer(
    LowerContext& op, int gates, std::vector<CellFunction> defaults,
    absl::StatusOr<ValueIds> (*add_direction)(const LayerDirection&)) {
  WEEBILL_ASSIGN_OR_RETURN(
      LayerDirection layer,
      LayerDirection::First(op, gates, std::move(defaults)));
  // A node may list any number of outputs that it leaves out.
  std::vector<ValueIds> parts;
  for (int index = 0; index < layer.count(); ++index) {
    layer.Select(index);
    WEEBILL_ASSIGN_OR_RETURN(const ValueIds outputs, add_direction(layer));
    parts.resize(outputs.size());
    for (size_t i = 0; i < parts.size(); ++i) parts[i].push_back(outputs[i]);
  }
  for (int i = 0; i < parts.size(); ++i) {
    if (!op.needs_output(i)) continue;
    WEEBILL_RETURN_IF_ERROR(
        op.SetOutput(layer.Join(std::move(parts[i]), i), i));
  }
  return absl::OkStatus();
}

absl::Status LowerRnn(LowerContext& op) {
  return LowerLayer(op, 1, {CellFunction::kTanh}, AddRnnDirection);
}

absl::Status LowerGru(LowerContext& op) {
  return LowerLayer(op, 3, {CellFunction::kSigmoid, CellFunction::kTanh},
                    AddGruDirection);
}

absl::Status LowerLstm(LowerContext& op) {
  return LowerLayer(
      op, 4, {CellFunction::kSigmoid, CellFunction::kTanh, CellFunction::kTanh},
      AddLstmDirection);
}

absl::Status LowerDynamicQuantizeLstm(LowerContext& op) {
  for (int input = kLayerScales; input < kLayerScales + 4; ++input) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(input, 1, 2));
  }
  return LowerLstm(op);
}

constexpr Lowering kRecurrentRows[] = {
    {"GRU",
     LowerGru,
     {7},
     {3, 3, 2},
     "activation_alpha activation_beta activations clip direction hidden_size "
     "layout linear_before_reset"},
    {"LSTM",
     LowerLstm,
     {7},
     {3, 5, 3},
     "activation_alpha activation_beta activations clip direction hidden_size "
     "layout input_forget"},
    {"RNN",
     LowerRnn,
     {7},
     {3, 3, 2},
     "activation_alpha activation_beta activations clip direction hidden_size "
     "layout"},
    {"com.microsoft.DynamicQuantizeLSTM",
     LowerDynamicQuantizeLstm,
     {1, 1},
     {3, 9, 3},
     "activation_alpha activation_beta activations clip direction hidden_size "
     "input_forget",
     "Each row has a scale of its own. Weights with a zero point run in "
     "float."},
};

}  // namespace

std::span<const Lowering> RecurrentLowerings() { return kRecurrentRows; }

}  // namespace weebill::formats::onnx
