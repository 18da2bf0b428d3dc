// Rewrites that have one node do the work of two.

#include <algorithm>
#include <optional>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/pad.h"
#include "ops/product/conv.h"
#include "ops/product/quantized/quantized_product.h"
#include "ops/window.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::Dim;
using graph::ElementType;
using graph::kNoValue;
using graph::TensorType;
using ops::EpilogueStage;

// Each fusion copies the stages so far, so a long chain is cut into pieces.
constexpr size_t kMaxStages = 8;

// The window, on an axis that has these extents with the pads, but without
// them.
std::optional<schema::Window> Widen(const schema::Window& window,
                                    const Dim& input, const Dim& output,
                                    int64_t taps, const Dim& before,
                                    const Dim& after) {
  if (before == 0 && after == 0) return window;
  int64_t own_before = window.pad_before();
  int64_t own_after = window.pad_after();
  if (window.padding() != schema::Padding::kExplicit) {
    if (!input.is_static() || input == 0) return std::nullopt;
    own_before = ops::PadBefore(window, input.value(), output.value(), taps);
    const int64_t reach = (taps - 1) * window.dilation() + 1;
    own_after = std::max<int64_t>((output.value() - 1) * window.stride() +
                                      reach - input.value() - own_before,
                                  0);
  }
  const Dim all_before = before + own_before;
  const Dim all_after = after + own_after;
  for (const Dim& pad : {before, after, all_before, all_after}) {
    if (!pad.is_static() || pad.value() < 0 ||
        pad.value() > ops::kMaxWindowParameter) {
      return std::nullopt;
    }
  }
  return schema::Window(window.stride(), window.dilation(),
                        schema::Padding::kExplicit,
                        static_cast<int32_t>(all_before.value()),
                        static_cast<int32_t>(all_after.value()));
}

bool PadsWithZeros(const ops::Pad& pad, const Node& node) {
  return pad.attrs.mode == schema::PadMode::kConstant && !node.dims.empty() &&
         (node.inputs.size() < 2 || node.inputs[1] == kNoValue);
}

// Epilogues work in place, on float or on int8 with one scale.
bool SuitsEpilogue(const TensorType& type, ElementType element) {
  if (type.element != element) return false;
  return element == ElementType::kFloat32 ||
         (element == ElementType::kInt8 && type.quantized() &&
          type.quantization->per_tensor());
}

// How an operand lines up with a result of this shape, if an epilogue can do
// it.
std::optional<EpilogueStage::Operand> OperandKind(const graph::Value& operand,
                                                  const graph::Shape& result) {
  const graph::Shape& shape = operand.type.shape;
  const Dim count = graph::ElementCount(shape);
  if (operand.constant && count == 1) return EpilogueStage::Operand::kScalar;
  if (operand.constant && count != 0 && count == shape.back() &&
      count == result.back()) {
    return EpilogueStage::Operand::kPerChannel;
  }
  if (shape == result) return EpilogueStage::Operand::kPerElement;
  return std::nullopt;
}

// If `id` is a tensor with zeros put after its channels, that tensor. Adding it
// leaves the other channels as they are.
ValueId WithoutZeroChannels(const GraphView& graph, ValueId id) {
  const auto* pad = MadeBy<ops::Pad>(graph, id);
  if (pad == nullptr || !PadsWithZeros(*pad, *graph.producer(id))) return id;
  const Node& padding = *graph.producer(id);
  const graph::Dims& pads = padding.dims;
  const bool only_after_channels =
      pads.back().is_static() && pads.back().value() > 0 &&
      std::all_of(pads.begin(), pads.end() - 1,
                  [](const Dim& extent) { return extent == 0; });
  const Dim& channels = graph.type(padding.inputs[0]).shape.back();
  return only_after_channels && channels.is_static() && channels != 0
             ? padding.inputs[0]
             : id;
}

// Fuses `node` into the producer of its input `through`.
Proposal FuseThrough(const GraphView& graph, const Node& node, int through) {
  const ValueId flowing = node.inputs[through];
  const Node* producer = graph.producer(flowing);
  const ops::Epilogue* before =
      producer ? ops::OpOf(*producer).epilogue() : nullptr;
  if (before == nullptr)
    return Decline{"the input's producer takes no epilogue"};
  if (graph.use_count(flowing) > 1) return Decline{"the input has other users"};
  if (before->stages.size() >= kMaxStages)
    return Decline{"the epilogue is full"};
  const TensorType& result = graph.type(node.outputs[0]);
  if (graph.type(flowing).shape != result.shape)
    return Decline{"the input is broadcast"};
  const auto suits = [&](ValueId id) {
    return SuitsEpilogue(graph.type(id), result.element);
  };
  if (!suits(node.outputs[0]) ||
      !std::all_of(node.inputs.begin(), node.inputs.end(), suits)) {
    return Decline{"the tensors are not all float32, nor all int8"};
  }

  Node fused = *producer;
  const int own_inputs = ops::OpOf(*producer).own_inputs();
  if (fused.inputs.size() < own_inputs)
    fused.inputs.resize(own_inputs, kNoValue);
  // Without this the producer's own result would be lost from the graph.
  if (before->stages.empty()) fused.result = graph.type(flowing).encoding();
  EpilogueStage stage = {.result = result.encoding()};
  if (const auto* unary = ops::As<ops::Unary>(node)) {
    stage.unary = unary->attrs.function;
    stage.alpha = unary->attrs.alpha;
    stage.beta = unary->attrs.beta;
  } else {
    const ValueId operand = node.inputs[1 - through];
    const auto kind = OperandKind(graph.value(operand), result.shape);
    if (!kind) return Decline{"the other operand is broadcast"};
    stage.operand = *kind;
    stage.binary = ops::As<ops::Binary>(node)->attrs.function;
    stage.operand_input = static_cast<int>(fused.inputs.size());
    stage.operand_first = through == 1;
    const bool is_residual =
        stage.operand == EpilogueStage::Operand::kPerElement &&
        stage.binary == schema::BinaryFunction::kAdd &&
        result.element == ElementType::kFloat32 &&
        ops::As<ops::Conv>(*producer) != nullptr;
    fused.inputs.push_back(is_residual ? WithoutZeroChannels(graph, operand)
                                       : operand);
    if (is_residual) {
      const Dim channels = graph.type(fused.inputs.back()).shape.back();
      stage.short_by = (result.shape.back() - channels).value();
    }
  }
  ops::Epilogue epilogue = *before;
  epilogue.stages.push_back(std::move(stage));
  fused.op = ops::OpOf(*producer).WithEpilogue(std::move(epilogue));
  return Replace{std::move(fused), flowing};
}

}  // namespace

Proposal FoldPadIntoConv(const GraphView& graph, const Node& node) {
  const auto* conv = ops::As<ops::Conv>(node);
  const auto* pad = conv ? MadeBy<ops::Pad>(graph, node.inputs[0]) : nullptr;
  if (pad == nullptr) return Decline{"not a convolution of a pad"};
  const Node& padding = *graph.producer(node.inputs[0]);
  if (!PadsWithZeros(*pad, padding)) {
    return Decline{"the pad is not of zeros"};
  }
  // Each user would walk the whole run again.
  if (graph.use_count(node.inputs[0]) > 1 &&
      MadeBy<ops::Pad>(graph, padding.inputs[0]) != nullptr) {
    return Decline{"a run of pads has other users"};
  }
  // The convolution would pad with these, of which the pad knows nothing.
  if (node.inputs.size() > ops::kProductInputZeroPoints &&
      node.inputs[ops::kProductInputZeroPoints] != kNoValue) {
    return Decline{"the input's zero points come during the run"};
  }
  const auto before = std::span(padding.dims).first(4);
  const auto after = std::span(padding.dims).last(4);
  if (before[0] != 0 || after[0] != 0 || before[3] != 0 || after[3] != 0) {
    return Decline{"the batch or the channels are padded"};
  }
  ops::Conv folded = *conv;
  for (const int axis : {1, 2}) {
    schema::Window& window =
        axis == 1 ? folded.attrs.height : folded.attrs.width;
    const std::optional<schema::Window> widened =
        Widen(window, graph.type(node.inputs[0]).shape[axis],
              graph.type(node.outputs[0]).shape[axis],
              graph.type(node.inputs[1]).shape[axis].value(), before[axis],
              after[axis]);
    if (!widened) return Decline{"the padding is not a static number"};
    window = *widened;
  }
  Node replacement = node;
  replacement.op = ops::MakeOp(std::move(folded));
  replacement.inputs[0] = padding.inputs[0];
  return Replace{std::move(replacement)};
}

Proposal RecogniseSwish(const GraphView& graph, const Node& node) {
  const auto* binary = ops::As<ops::Binary>(node);
  if (binary == nullptr ||
      binary->attrs.function != schema::BinaryFunction::kMultiply ||
      graph.type(node.outputs[0]).element != ElementType::kFloat32) {
    return Decline{"not a float product"};
  }
  for (const int side : {0, 1}) {
    const ValueId gate = node.inputs[side];
    const ValueId x = node.inputs[1 - side];
    const auto* unary = MadeBy<ops::Unary>(graph, gate);
    if (unary != nullptr &&
        unary->attrs.function == schema::UnaryFunction::kSigmoid &&
        graph.producer(gate)->inputs[0] == x) {
      Node swish = ops::MakeNode(
          ops::MakeOp(ops::Unary{{.function = schema::UnaryFunction::kSwish}}),
          {x});
      swish.name = node.name;
      return Replace{std::move(swish), gate};
    }
  }
  return Decline{"neither factor is the sigmoid of the other"};
}

Proposal FuseIntoEpilogue(const GraphView& graph, const Node& node) {
  const bool is_binary = ops::As<ops::Binary>(node) != nullptr;
  if ((!is_binary && !ops::As<ops::Unary>(node)) ||
      !ops::OpOf(node).epilogue()->stages.empty()) {
    return Decline{"not a lone elementwise node"};
  }
  // The producer moves down to this node, so the later one is tried first.
  const int later = is_binary && std::less()(graph.producer(node.inputs[0]),
                                             graph.producer(node.inputs[1]));
  Proposal proposal = FuseThrough(graph, node, later);
  const Decline* decline = std::get_if<Decline>(&proposal);
  if (decline == nullptr) return proposal;
  if (is_binary) {
    Proposal other = FuseThrough(graph, node, 1 - later);
    if (!std::holds_alternative<Decline>(other)) return other;
  }
  return Decline{decline->reason, /*leaves_unfused=*/true};
}

}  // namespace weebill::passes
