// Rewrites that take reshapes out of the way of fusion.

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/checks.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "passes/layout/axis_order.h"
#include "passes/layout/layout.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::Shape;

// The input of the reshape that makes a value, if that changes only the shape.
// Otherwise the value itself.
ValueId BeforeReshape(const GraphView& graph, ValueId id) {
  if (!MadeBy<ops::Reshape>(graph, id)) return id;
  const ValueId source = graph.producer(id)->inputs[0];
  return SameEncoding(graph.type(source), graph.type(id)) ? source : id;
}

AxisOrder LongAxes(const Shape& shape) {
  return WithoutUnitAxes(RowMajor(static_cast<int>(shape.size())), shape);
}

// Where two shapes differ only in axes of extent 1: an entry for each axis of
// `to`, from one for each of `from`. New axes get `fill`, and those that go
// must have it.
std::optional<graph::Dims> CarryOver(std::span<const graph::Dim> entries,
                                     const Shape& from, const Shape& to,
                                     int64_t fill) {
  const AxisOrder sources = LongAxes(from);
  const AxisOrder targets = LongAxes(to);
  if (Permuted(from, sources) != Permuted(to, targets)) return std::nullopt;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1 && entries[axis] != fill) return std::nullopt;
  }
  graph::Dims result(to.size(), fill);
  for (size_t i = 0; i < sources.size(); ++i) {
    result[targets[i]] = entries[sources[i]];
  }
  return result;
}

// The shape in which an operand broadcasts over `to` as it does over `from`.
std::optional<Shape> OperandShape(Shape operand, const Shape& from,
                                  const Shape& to) {
  if (operand == from) return to;
  const graph::Dim count = graph::ElementCount(operand);
  if (count == 1) return Shape();
  if (count == operand.back() && !to.empty() && to.back() == from.back()) {
    return Shape{count};
  }
  operand.insert(operand.begin(), from.size() - operand.size(), 1);
  return CarryOver(operand, from, to, 1);
}

absl::StatusOr<ValueId> AddLike(ops::GraphBuilder& builder, const Node& node,
                                ValueIds inputs, graph::Dims dims) {
  Node copy = {.op = node.op,
               .inputs = std::move(inputs),
               .dims = std::move(dims),
               .result = node.result};
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds outputs,
                           builder.AddNode(std::move(copy)));
  return outputs[0];
}

}  // namespace

Proposal FoldMovedConstant(const GraphView& graph, const Node& node) {
  if ((!ops::As<ops::Transpose>(node) && !ops::As<ops::Reshape>(node)) ||
      !graph.value(node.inputs[0]).constant) {
    return Decline{"not a move of a constant"};
  }
  return Patch{.inputs = node.inputs,
               .build = [&](ops::GraphBuilder& builder,
                            const ValueIds& in) -> absl::StatusOr<ValueIds> {
                 WEEBILL_ASSIGN_OR_RETURN(
                     const ValueId moved,
                     AddLike(builder, node, in, node.dims));
                 if (builder.constant(moved)) return ValueIds{moved};
                 return graph::Unsupported("the move is left to the run");
               }};
}

Proposal TransposeAsReshape(const GraphView& graph, const Node& node) {
  const auto* transpose = ops::As<ops::Transpose>(node);
  if (transpose == nullptr || !ops::KeepsOrder(graph.type(node.inputs[0]).shape,
                                               transpose->attrs.permutation)) {
    return Decline{"not a transpose of unit axes"};
  }
  const graph::TensorType& result = graph.type(node.outputs[0]);
  Node reshape = ops::MakeNode(ops::MakeOp(ops::Reshape{}), node.inputs,
                               {result.shape, result.encoding()});
  reshape.name = node.name;
  return Replace{std::move(reshape)};
}

Proposal ComputeBeforeReshape(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Unary>(node) && !ops::As<ops::Binary>(node)) {
    return Decline{"not an elementwise node"};
  }
  const graph::TensorType& result = graph.type(node.outputs[0]);
  // The operand that is made last, whose producer would take the node.
  ValueId last = graph::kNoValue;
  const Node* maker = nullptr;
  for (const ValueId id : node.inputs) {
    const Node* producer = graph.producer(BeforeReshape(graph, id));
    if (graph.type(id).shape == result.shape && std::less()(maker, producer)) {
      last = id;
      maker = producer;
    }
  }
  if (maker == nullptr || ops::OpOf(*maker).epilogue() == nullptr ||
      graph.type(last).element != result.element ||
      ops::HasManyScales(result) || ops::HasManyScales(graph.type(last))) {
    return Decline{"no epilogue would take the node"};
  }
  const ValueId source = BeforeReshape(graph, last);
  const Shape& shape = graph.type(source).shape;
  if (shape == result.shape) return Decline{"the input is not reshaped"};
  ValueIds inputs = node.inputs;
  std::ranges::replace(inputs, last, source);
  std::vector<Shape> shapes;
  for (const ValueId id : node.inputs) {
    auto operand = OperandShape(graph.type(id).shape, result.shape, shape);
    if (!operand) return Decline{"the reshape mixes axes that broadcast"};
    shapes.push_back(*std::move(operand));
  }
  return Patch{
      .inputs = std::move(inputs),
      .build = [&node, &result, shapes](ops::GraphBuilder& builder, ValueIds in)
          -> absl::StatusOr<ValueIds> {
        for (size_t i = 0; i < in.size(); ++i) {
          WEEBILL_ASSIGN_OR_RETURN(in[i],
                                   ops::AddReshape(builder, in[i], shapes[i]));
        }
        WEEBILL_ASSIGN_OR_RETURN(const ValueId computed,
                                 AddLike(builder, node, std::move(in), {}));
        return OneResult(ops::AddReshape(builder, computed, result.shape));
      }};
}

Proposal PadAfterReshape(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Reshape>(node) ||
      !MadeBy<ops::Pad>(graph, node.inputs[0]) ||
      BeforeReshape(graph, node.outputs[0]) != node.inputs[0]) {
    return Decline{"not a reshape of a pad"};
  }
  const Node& pad = *graph.producer(node.inputs[0]);
  const Shape& from = graph.type(node.inputs[0]).shape;
  const Shape& to = node.dims;
  const std::span counts = pad.dims;
  auto dims = CarryOver(counts.first(from.size()), from, to, 0);
  const auto after = CarryOver(counts.last(from.size()), from, to, 0);
  if (to.size() != 4 || !dims || !after) {
    return Decline{"the reshape makes no image of the same axes"};
  }
  Shape inner = to;
  for (size_t i = 0; i < to.size(); ++i) inner[i] += -(*dims)[i] - (*after)[i];
  dims->insert(dims->end(), after->begin(), after->end());
  return Patch{
      .inputs = pad.inputs,
      .absorbed = node.inputs,
      .build = [&pad, inner, dims](ops::GraphBuilder& builder,
                                   ValueIds in) -> absl::StatusOr<ValueIds> {
        WEEBILL_ASSIGN_OR_RETURN(in[0], ops::AddReshape(builder, in[0], inner));
        return OneResult(AddLike(builder, pad, std::move(in), *dims));
      }};
}

}  // namespace weebill::passes
