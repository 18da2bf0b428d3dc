#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/elementwise/unary.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "passes/fixed_point/fixed_point.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::ElementType;
using graph::TensorType;

bool IsRelabel(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Reshape>(node)) return false;
  const TensorType& input = graph.type(node.inputs[0]);
  const TensorType& output = graph.type(node.outputs[0]);
  return input.shape == output.shape && input.element == output.element &&
         !SameEncoding(input, output);
}

// The attributes of a clamp of plain integers, else null.
const schema::UnaryT* AsIntegerClamp(const GraphView& graph, const Node& node) {
  const auto* unary = ops::As<ops::Unary>(node);
  if (unary == nullptr ||
      unary->attrs.function != schema::UnaryFunction::kClamp) {
    return nullptr;
  }
  const TensorType& type = graph.type(node.inputs[0]);
  return graph::IsInteger(type.element) && !type.quantized() ? &unary->attrs
                                                             : nullptr;
}

bool IsFixedPointMap(const Node* node) {
  return node != nullptr &&
         (ops::As<ops::Rescale>(*node) || ops::As<ops::LookUp>(*node));
}

// Returns false if no bounds of the rescale do what the clamp does.
bool TakeInClamp(const schema::UnaryT& clamp, ElementType element,
                 schema::RescaleT& rescale) {
  const graph::IntegerRange range = graph::RangeOf(element);
  if (rescale.min < range.min || rescale.max > range.max) return false;
  for (const double bound : {clamp.alpha, clamp.beta}) {
    if (bound != std::floor(bound) || bound < static_cast<double>(range.min) ||
        bound > static_cast<double>(range.max)) {
      return false;
    }
  }
  for (int32_t* bound : {&rescale.min, &rescale.max}) {
    *bound = std::clamp(*bound, static_cast<int32_t>(clamp.alpha),
                        static_cast<int32_t>(clamp.beta));
  }
  return true;
}

}  // namespace

Proposal RelabelBeforePad(const GraphView& graph, const Node& node) {
  const auto* op = IsRelabel(graph, node)
                       ? MadeBy<ops::Pad>(graph, node.inputs[0])
                       : nullptr;
  if (op == nullptr) return Decline{"not a relabel of a pad"};
  const Node& pad = *graph.producer(node.inputs[0]);
  const TensorType& result = graph.type(node.outputs[0]);
  if (result.element != ElementType::kInt8 || !result.quantized() ||
      !result.quantization->per_tensor() ||
      graph.type(node.inputs[0]).quantized() ||
      op->attrs.mode != schema::PadMode::kConstant) {
    return Decline{"the relabel gives no zero point to plain int8"};
  }
  int fill = 0;
  if (pad.inputs.size() > 1 && pad.inputs[1] != graph::kNoValue) {
    const auto& constant = graph.value(pad.inputs[1]).constant;
    if (!constant) return Decline{"the fill is not constant"};
    fill = constant->as<int8_t>()[0];
  }
  if (fill != result.zero_point()) return Decline{"the fill is not zero"};
  return Patch{.inputs = {pad.inputs[0]},
               .absorbed = node.inputs,
               .build = [&pad, &result, op](
                            ops::GraphBuilder& builder,
                            const ValueIds& in) -> absl::StatusOr<ValueIds> {
                 WEEBILL_ASSIGN_OR_RETURN(
                     const ValueId image,
                     builder.Add(ops::Reshape{}, in,
                                 {builder.shape(in[0]), result.encoding()}));
                 return builder.AddMany(*op, {image}, {pad.dims});
               }};
}

Proposal RescaleBeforeReshape(const GraphView& graph, const Node& node) {
  if ((!IsFixedPointMap(&node) && AsIntegerClamp(graph, node) == nullptr) ||
      !MadeBy<ops::Reshape>(graph, node.inputs[0])) {
    return Decline{"not an integer function of a reshape"};
  }
  const ValueId source = graph.producer(node.inputs[0])->inputs[0];
  const Node* maker = graph.producer(source);
  const TensorType& before = graph.type(source);
  const TensorType& after = graph.type(node.inputs[0]);
  const auto* rescale = ops::As<ops::Rescale>(node);
  // Sums go on to a product's epilogue, and the rest to a rescale or a table.
  const bool joins = rescale != nullptr && before.element == ElementType::kInt32
                         ? maker && ops::OpOf(*maker).epilogue() != nullptr
                         : IsFixedPointMap(maker);
  if (!joins || !SameEncoding(before, after) ||
      (rescale != nullptr && rescale->per_channel() &&
       (before.rank() == 0 || before.shape.back() != after.shape.back()))) {
    return Decline{"the node would not join its source"};
  }
  const TensorType& result = graph.type(node.outputs[0]);
  return Patch{
      .inputs = {source},
      .absorbed = node.inputs,
      .build = [&node, &result](ops::GraphBuilder& builder, const ValueIds& in)
          -> absl::StatusOr<ValueIds> {
        WEEBILL_ASSIGN_OR_RETURN(
            const ValueIds computed,
            builder.AddNode(
                {.op = node.op, .inputs = in, .result = result.encoding()}));
        return OneResult(ops::AddReshape(builder, computed[0], result.shape));
      }};
}

Proposal MergeIntoRescale(const GraphView& graph, const Node& node) {
  const schema::UnaryT* clamp = AsIntegerClamp(graph, node);
  if ((clamp == nullptr && !IsRelabel(graph, node)) ||
      !IsFixedPointMap(graph.producer(node.inputs[0]))) {
    return Decline{"not a clamp or a relabel of a rescale"};
  }
  Node merged = *graph.producer(node.inputs[0]);
  merged.result = graph.type(node.outputs[0]).encoding();
  if (clamp != nullptr) {
    const auto* rescale = ops::As<ops::Rescale>(merged);
    if (rescale == nullptr) return Decline{"a table has no bounds"};
    ops::Rescale clamped = *rescale;
    if (!TakeInClamp(*clamp, merged.result->element, clamped.attrs)) {
      return Decline{"the bounds are not values of the type"};
    }
    merged.op = ops::MakeOp(std::move(clamped));
  }
  return Replace{std::move(merged), node.inputs[0]};
}

}  // namespace weebill::passes
