// Rewrites that do a node's work on a product's weights, at load.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ops/elementwise/binary.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/operands.h"
#include "ops/product/transpose_conv.h"
#include "passes/layout/axis_order.h"
#include "passes/layout/layout.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::Shape;
using ops::kProductBias;
using ops::kProductInput;
using ops::kProductWeights;

absl::StatusOr<ValueIds> AddWithInputs(ops::GraphBuilder& builder, Node node,
                                       ValueIds inputs) {
  builder.set_scope(node.name);
  node.inputs = std::move(inputs);
  node.outputs.clear();
  return builder.AddNode(std::move(node));
}

// Sees the depth of a weight matrix as `extents`, and permutes those.
absl::StatusOr<ValueId> PermuteDepth(ops::GraphBuilder& builder,
                                     ValueId weights, bool depth_last,
                                     Shape extents, AxisOrder order) {
  const Shape matrix = builder.shape(weights);
  if (depth_last) {
    extents.insert(extents.begin(), matrix[0]);
    for (int& axis : order) ++axis;
    order.insert(order.begin(), 0);
  } else {
    extents.push_back(matrix[1]);
    order.push_back(static_cast<int>(order.size()));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      weights, ops::AddReshape(builder, weights, std::move(extents)));
  WEEBILL_ASSIGN_OR_RETURN(
      weights, ops::AddTranspose(builder, weights, std::move(order)));
  return ops::AddReshape(builder, weights, matrix);
}

bool IsFloatConstant(const GraphView& graph, ValueId id) {
  return graph.value(id).constant &&
         graph.value(id).constant->layout == graph::Layout::kRowMajor &&
         graph.type(id).element == graph::ElementType::kFloat32;
}

// The axis of a product's weights that its output channels lie along.
std::optional<int> ChannelAxis(const GraphView& graph, const Node& node) {
  if (ops::As<ops::Conv>(node) || ops::As<ops::TransposeConv>(node)) return 0;
  const auto* matmul = ops::As<ops::MatMul>(node);
  if (matmul == nullptr) return std::nullopt;
  return graph.type(node.inputs[kProductWeights]).rank() -
         (matmul->attrs.transpose_b ? 2 : 1);
}

// One number for each channel, or one for all.
struct PerChannel {
  float operator[](int64_t channel) const {
    return numbers[numbers.size() == 1 ? 0 : channel];
  }
  std::vector<float> numbers;
};

absl::StatusOr<ValueId> AddFloats(ops::GraphBuilder& builder,
                                  const Shape& shape,
                                  absl::FunctionRef<void(float*)> fill) {
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant floats,
      builder.module().NewConstant(
          graph::ElementCount(shape).value() * sizeof(float),
          [&](void* data) { fill(static_cast<float*>(data)); }));
  return builder.AddConstant({graph::ElementType::kFloat32, shape},
                             std::move(floats));
}

absl::StatusOr<ValueId> ScaleAlong(ops::GraphBuilder& builder, ValueId constant,
                                   int axis, const PerChannel& factors) {
  const Shape shape = builder.shape(constant);
  const std::span<const float> from = builder.constant(constant)->as<float>();
  const int64_t channels = shape[axis].value();
  const int64_t run =
      graph::ElementCount(std::span(shape).subspan(axis + 1)).value();
  return AddFloats(builder, shape, [&](float* to) {
    for (size_t i = 0; i < from.size();) {
      for (int64_t channel = 0; channel < channels; ++channel) {
        const float factor = factors[channel];
        for (const size_t end = i + run; i < end; ++i) to[i] = from[i] * factor;
      }
    }
  });
}

// Changes the inputs of a product, so that its result is scaled or shifted.
absl::Status AbsorbOperand(ops::GraphBuilder& builder, bool scales, int axis,
                           const PerChannel& operand, ValueIds& inputs) {
  ValueId& weights = inputs[kProductWeights];
  ValueId& bias = inputs[kProductBias];
  if (scales) {
    WEEBILL_ASSIGN_OR_RETURN(weights,
                             ScaleAlong(builder, weights, axis, operand));
    if (bias == graph::kNoValue) return absl::OkStatus();
    WEEBILL_ASSIGN_OR_RETURN(bias, ScaleAlong(builder, bias, 0, operand));
    return absl::OkStatus();
  }
  const int64_t channels = builder.shape(weights)[axis].value();
  const float* old = bias == graph::kNoValue
                         ? nullptr
                         : builder.constant(bias)->as<float>().data();
  WEEBILL_ASSIGN_OR_RETURN(bias, AddFloats(builder, {channels}, [&](float* to) {
                             for (int64_t i = 0; i < channels; ++i) {
                               to[i] =
                                   (old != nullptr ? old[i] : 0) + operand[i];
                             }
                           }));
  return absl::OkStatus();
}

// Folds `node` into the product that makes its input `through`.
Proposal FoldAffineThrough(const GraphView& graph, const Node& node,
                           int through) {
  using enum schema::BinaryFunction;
  const schema::BinaryFunction function =
      ops::As<ops::Binary>(node)->attrs.function;
  const bool scales = function == kMultiply || function == kDivide;
  const bool inverts = function == kDivide || function == kSubtract;
  const ValueId flowing = node.inputs[through];
  const ValueId other = node.inputs[1 - through];
  const Node* product = graph.producer(flowing);
  const auto axis = product ? ChannelAxis(graph, *product) : std::nullopt;
  if (!axis || (inverts ? through != 0 : !scales && function != kAdd) ||
      !IsFloatConstant(graph, other)) {
    return Decline{"not a constant factor or offset of a product"};
  }
  const graph::TensorType& sums = graph.type(flowing);
  const Shape& shape = graph.type(other).shape;
  const graph::Dim count = graph::ElementCount(shape);
  if (sums.element != graph::ElementType::kFloat32 ||
      sums.shape != graph.type(node.outputs[0]).shape ||
      (count != 1 && (count != shape.back() || count != sums.shape.back()))) {
    return Decline{"the operand is not one float for each channel"};
  }
  ValueIds inputs = product->inputs;
  if (inputs.size() <= kProductBias) inputs.push_back(graph::kNoValue);
  const ValueId weights = inputs[kProductWeights];
  const ValueId bias = inputs[kProductBias];
  if (!graph.value(weights).constant ||
      (bias != graph::kNoValue && !IsFloatConstant(graph, bias)) ||
      (scales &&
       (!IsFloatConstant(graph, weights) || graph.use_count(weights) > 1))) {
    return Decline{"the weights or the bias cannot change"};
  }
  const std::span<const float> given = graph.value(other).constant->as<float>();
  if (!graph.Afford(4 * std::ssize(given))) return Decline{"no time is left"};
  PerChannel operand = {{given.begin(), given.end()}};
  for (float& number : operand.numbers) {
    if (inverts) number = scales ? 1 / number : -number;
    if (!std::isfinite(number)) return Decline{"the operand is not finite"};
  }
  return Patch{.inputs = std::move(inputs),
               .absorbed = {flowing},
               .build = [=](ops::GraphBuilder& builder,
                            ValueIds in) -> absl::StatusOr<ValueIds> {
                 WEEBILL_RETURN_IF_ERROR(
                     AbsorbOperand(builder, scales, *axis, operand, in));
                 return AddWithInputs(builder, *product, std::move(in));
               }};
}

}  // namespace

Proposal FoldTransposeIntoWeights(const GraphView& graph, const Node& node) {
  const auto* matmul = ops::As<ops::MatMul>(node);
  if (matmul == nullptr || matmul->attrs.transpose_a ||
      !MadeBy<ops::Reshape>(graph, node.inputs[kProductInput])) {
    return Decline{"not a product of reshaped rows"};
  }
  const ValueId rows = node.inputs[kProductInput];
  const ValueId weights = node.inputs[kProductWeights];
  const ValueId moved = graph.producer(rows)->inputs[0];
  const auto* transpose = MadeBy<ops::Transpose>(graph, moved);
  if (transpose == nullptr || !graph.value(weights).constant ||
      graph.type(weights).rank() != 2 || graph.use_count(weights) > 1) {
    return Decline{"the rows are not transposed, or the weights not constant"};
  }
  // The transpose may only mix the axes that become a row.
  const Shape& shape = graph.type(moved).shape;
  AxisOrder order =
      WithoutUnitAxes(Inverse(transpose->attrs.permutation), shape);
  while (!order.empty() && order[0] == std::ranges::min(order) &&
         graph::ElementCount(Permuted(shape, order)) !=
             graph.type(rows).shape.back()) {
    order.erase(order.begin());
  }
  const graph::Dim depth = graph::ElementCount(Permuted(shape, order));
  if (depth != graph.type(rows).shape.back() || !depth.is_static()) {
    return Decline{"the transpose is not one within rows of a static length"};
  }
  AxisOrder axes = order;
  std::ranges::sort(axes);
  for (int& axis : order) {
    axis = static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
  }
  ValueIds inputs = node.inputs;
  inputs[kProductInput] = graph.producer(moved)->inputs[0];
  return Patch{.inputs = std::move(inputs),
               .absorbed = {moved},
               .build = [&graph, &node, matmul, rows, order,
                         extents = Permuted(shape, axes)](
                            ops::GraphBuilder& builder,
                            ValueIds in) -> absl::StatusOr<ValueIds> {
                 const graph::TensorType& flat = graph.type(rows);
                 WEEBILL_ASSIGN_OR_RETURN(
                     in[kProductInput],
                     builder.Add(ops::Reshape{}, {in[kProductInput]},
                                 {flat.shape, flat.encoding()}));
                 WEEBILL_ASSIGN_OR_RETURN(
                     in[kProductWeights],
                     PermuteDepth(builder, in[kProductWeights],
                                  matmul->attrs.transpose_b, extents, order));
                 return AddWithInputs(builder, node, std::move(in));
               }};
}

Proposal FoldAffineIntoWeights(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Binary>(node)) return Decline{"not a binary function"};
  return FoldAffineThrough(graph, node,
                           graph.value(node.inputs[0]).constant ? 1 : 0);
}

}  // namespace weebill::passes
