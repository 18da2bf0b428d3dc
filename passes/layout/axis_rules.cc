#include "passes/layout/axis_rules.h"

#include <algorithm>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/elementwise/unary.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/product/quantized/dynamic_quantize.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/reduce/cumulative_sum.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/softmax.h"
#include "ops/transformer/layer_norm.h"

namespace weebill::passes {
namespace {

using graph::Dim;
using graph::Node;
using graph::Shape;
using ops::As;

int FromStart(int axis, size_t rank) {
  return axis < 0 ? axis + static_cast<int>(rank) : axis;
}

// These work along the last axis, which must stay last.
bool WorksOnRows(const Node& node) {
  constexpr int kResidual = ops::LayerNorm::kResidual;
  if (!As<ops::LayerNorm>(node)) return As<ops::Softmax>(node) != nullptr;
  return node.inputs.size() <= kResidual ||
         node.inputs[kResidual] == graph::kNoValue;
}

bool HasBlockScales(const graph::TensorType& type) {
  return type.quantized() && type.quantization->block_size != 0;
}

// The first axis from `axis` on whose extent may exceed 1, or the rank.
size_t SkipUnitAxes(const Shape& shape, size_t axis) {
  while (axis < shape.size() && shape[axis] == 1) ++axis;
  return axis;
}

// A reshape splits and merges axes within groups. One starts wherever both
// shapes have the same number of elements outside it.
AxisRule ReshapeRule(const Shape& input, const Shape& output) {
  const auto outer = [](const Shape& shape, size_t axis) {
    return graph::ElementCount(std::span(shape).first(axis));
  };
  AxisRule rule = {1, Labels(output.size()), {Labels(input.size())}};
  size_t unmatched = 0;
  for (size_t i = SkipUnitAxes(input, 0); i < input.size();
       i = SkipUnitAxes(input, i + 1)) {
    const Dim count = outer(input, i);
    size_t j = SkipUnitAxes(output, unmatched);
    while (j < output.size() && outer(output, j) != count) {
      j = SkipUnitAxes(output, j + 1);
    }
    if (j == output.size() || !count.valid()) continue;
    std::fill(rule.inputs[0].begin() + i, rule.inputs[0].end(),
              rule.label_count);
    std::fill(rule.output.begin() + j, rule.output.end(), rule.label_count);
    ++rule.label_count;
    unmatched = j + 1;
  }
  return rule;
}

AxisRule ElementwiseRule(const graph::NodeView& in, int rank) {
  AxisRule rule = {rank, RowMajor(rank), {}, /*broadcasts=*/true};
  for (int i = 0; i < in.input_count(); ++i) {
    rule.inputs.emplace_back(rule.output.end() - in.rank(i), rule.output.end());
  }
  return rule;
}

// For a node whose output has the axes of its first input, or some of them.
std::optional<AxisRule> FirstInputRule(const graph::NodeView& in) {
  const Node& node = in.node();
  const int rank = in.rank(0);
  AxisRule rule = {rank, RowMajor(rank), {RowMajor(rank)}};
  Labels& output = rule.output;
  if (const auto* reduce = As<ops::Reduce>(node)) {
    if (!reduce->attrs.keep_dims) {
      for (const int axis : reduce->attrs.axes) std::erase(output, axis);
    }
  } else if (const auto* search = As<ops::ArgExtreme>(node)) {
    std::erase(output, search->attrs.axis);
  } else if (const auto* gather = As<ops::Gather>(node)) {
    // A constant table is best read by whole rows.
    if (gather->attrs.batch_dims != 0 || in.constant(0)) return std::nullopt;
    const int axis = FromStart(gather->attrs.axis, rank);
    output.insert(output.erase(output.begin() + axis), in.rank(1), axis);
  } else if (!As<ops::Slice>(node) && !As<ops::Pad>(node) &&
             !As<ops::CumulativeSum>(node) && !WorksOnRows(node)) {
    return std::nullopt;
  }
  return rule;
}

schema::ReduceT Reordered(schema::ReduceT attrs, const AxisOrder& input) {
  attrs.axes = Permuted(Inverse(input), attrs.axes);
  std::ranges::sort(attrs.axes);
  return attrs;
}

template <typename T>
void ReorderAxis(const AxisOrder& input, Node& node) {
  if (const T* old = As<T>(node)) {
    T op = *old;
    op.attrs.axis = Inverse(input)[FromStart(op.attrs.axis, input.size())];
    node.op = ops::MakeOp(std::move(op));
  }
}

}  // namespace

std::optional<AxisRule> FindAxisRule(const graph::Graph& graph,
                                     const Node& node) {
  const graph::NodeView in(graph, node);
  // Its other outputs are then scalars, which have no order.
  const auto* quantize = As<ops::DynamicQuantize>(node);
  if (quantize != nullptr && quantize->attrs.axis == 0) {
    return ElementwiseRule(in, in.rank(0));
  }
  if (node.outputs.size() != 1 || node.inputs.empty()) return std::nullopt;
  const graph::TensorType& output = graph.values[node.outputs[0]].type;
  if (!in.has_input(0) || HasBlockScales(in.type(0)) ||
      HasBlockScales(output)) {
    return std::nullopt;
  }
  if (As<ops::Reshape>(node)) return ReshapeRule(in.shape(0), output.shape);
  const auto* rescale = As<ops::Rescale>(node);
  if (As<ops::Unary>(node) || As<ops::Binary>(node) || As<ops::Cast>(node) ||
      As<ops::Select>(node) || As<ops::Concat>(node) ||
      As<ops::Broadcast>(node) || As<ops::LookUp>(node) ||
      (rescale != nullptr && !rescale->per_channel())) {
    return ElementwiseRule(in, output.rank());
  }
  return FirstInputRule(in);
}

bool AcceptsOrder(const graph::Graph& graph, const Node& node,
                  const AxisOrder& input) {
  if (WorksOnRows(node)) return input.back() + 1 == input.size();
  const auto* reduce = As<ops::Reduce>(node);
  if (reduce == nullptr) return true;
  const Shape& shape = graph.values[node.inputs[0]].type.shape;
  return !ops::AxesAreNeighbours(reduce->attrs, shape) ||
         ops::AxesAreNeighbours(Reordered(reduce->attrs, input),
                                Permuted(shape, input));
}

void Reorder(const AxisOrder& input, const AxisOrder& output, Node& node) {
  // All that have dims have one or two for each axis of the output.
  const graph::Dims dims = node.dims;
  for (size_t i = 0; i < dims.size(); ++i) {
    const size_t axis = i % output.size();
    node.dims[i] = dims[i - axis + output[axis]];
  }
  if (const auto* slice = As<ops::Slice>(node)) {
    node.op =
        ops::MakeOp(ops::Slice{{.steps = Permuted(slice->attrs.steps, input)}});
  } else if (const auto* reduce = As<ops::Reduce>(node)) {
    node.op = ops::MakeOp(ops::Reduce{Reordered(reduce->attrs, input)});
  }
  ReorderAxis<ops::Concat>(input, node);
  ReorderAxis<ops::Gather>(input, node);
  ReorderAxis<ops::ArgExtreme>(input, node);
  ReorderAxis<ops::CumulativeSum>(input, node);
}

}  // namespace weebill::passes
