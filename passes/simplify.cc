// Rewrites that shorten runs of nodes which compute nothing.

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/elementwise/unary.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::ElementType;
using graph::TensorType;

bool IsConversion(const ops::Unary* unary) {
  return unary != nullptr && unary->epilogue.stages.empty() &&
         unary->attrs.function == schema::UnaryFunction::kConvert;
}

// The matched node, applied to the input of the node before it.
Node SkippingProducer(const GraphView& graph, const Node& node) {
  Node merged = node;
  merged.inputs = {graph.producer(node.inputs[0])->inputs[0]};
  merged.result = graph.type(node.outputs[0]).encoding();
  return merged;
}

// Whether both are 8-bit types that stand for the same real numbers.
bool SameGrid(const TensorType& a, const TensorType& b) {
  const auto offset = [](const TensorType& type) {
    return type.zero_point() - graph::RangeOf(type.element).min;
  };
  const auto is_byte = [](const TensorType& type) {
    return type.quantized() && type.quantization->per_tensor() &&
           (type.element == ElementType::kInt8 ||
            type.element == ElementType::kUint8);
  };
  return is_byte(a) && is_byte(b) && a.scale() == b.scale() &&
         offset(a) == offset(b);
}

}  // namespace

Proposal MergeReshapes(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Reshape>(node) ||
      !MadeBy<ops::Reshape>(graph, node.inputs[0])) {
    return Decline{"not two reshapes"};
  }
  return Replace{SkippingProducer(graph, node)};
}

Proposal MergeTransposes(const GraphView& graph, const Node& node) {
  const auto* second = ops::As<ops::Transpose>(node);
  const auto* first =
      second ? MadeBy<ops::Transpose>(graph, node.inputs[0]) : nullptr;
  if (first == nullptr) return Decline{"not two transposes"};
  ops::Transpose both = *second;
  for (int32_t& axis : both.attrs.permutation)
    axis = first->attrs.permutation[axis];
  Node merged = SkippingProducer(graph, node);
  merged.op = ops::MakeOp(std::move(both));
  return Replace{std::move(merged)};
}

Proposal MergeConversions(const GraphView& graph, const Node& node) {
  if (!IsConversion(ops::As<ops::Unary>(node)) ||
      !IsConversion(MadeBy<ops::Unary>(graph, node.inputs[0]))) {
    return Decline{"not two conversions"};
  }
  Node merged = SkippingProducer(graph, node);
  const TensorType& middle = graph.type(node.inputs[0]);
  if (!SameGrid(graph.type(merged.inputs[0]), middle) &&
      !SameGrid(middle, graph.type(node.outputs[0]))) {
    return Decline{"both conversions may round"};
  }
  return Replace{std::move(merged), node.inputs[0]};
}

Proposal DropIdentity(const GraphView& graph, const Node& node) {
  const auto* transpose = ops::As<ops::Transpose>(node);
  const bool keeps_order =
      transpose ? std::is_sorted(transpose->attrs.permutation.begin(),
                                 transpose->attrs.permutation.end())
                : ops::As<ops::Reshape>(node) ||
                      IsConversion(ops::As<ops::Unary>(node));
  if (!keeps_order) return Decline{"the node moves or computes"};
  const TensorType& input = graph.type(node.inputs[0]);
  const TensorType& output = graph.type(node.outputs[0]);
  if (input.shape != output.shape || !SameEncoding(input, output)) {
    return Decline{"the node changes the type"};
  }
  return Bypass{node.inputs[0]};
}

}  // namespace weebill::passes
