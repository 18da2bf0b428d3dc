// Rewrites that hold because products are linear. They round differently,
// so they leave integer graphs alone.

#include <algorithm>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/image/resize.h"
#include "ops/movement/concat.h"
#include "ops/movement/slice.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/operands.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

// Whether it is a float convolution that mixes each pixel's channels alone.
bool MixesChannels(const GraphView& graph, const Node& node) {
  const auto* conv = ops::As<ops::Conv>(node);
  if (conv == nullptr || conv->attrs.groups != 1) return false;
  const graph::Value& weights = graph.value(node.inputs[ops::kProductWeights]);
  const auto keeps = [&](const schema::Window& window, int axis) {
    return weights.type.shape[axis] == 1 && window.stride() == 1 &&
           window.pad_before() == 0 && window.pad_after() == 0;
  };
  return graph.type(node.inputs[0]).element == graph::ElementType::kFloat32 &&
         weights.type.element == graph::ElementType::kFloat32 &&
         weights.constant && keeps(conv->attrs.height, 1) &&
         keeps(conv->attrs.width, 2);
}

bool IsEnlarged(const GraphView& graph, ValueId id) {
  if (MadeBy<ops::Resize>(graph, id) == nullptr || graph.use_count(id) != 1) {
    return false;
  }
  const graph::Shape& from = graph.type(graph.producer(id)->inputs[0]).shape;
  const graph::Shape& to = graph.type(id).shape;
  const auto grows = [&](int axis) {
    return from[axis] == 1 ||
           ProveAtLeast(to[axis], from[axis]) == graph::Proof::kYes;
  };
  return from != to && grows(1) && grows(2);
}

}  // namespace

Proposal BroadcastOuterProduct(const GraphView& graph, const Node& node) {
  const auto* product = ops::As<ops::MatMul>(node);
  if (product == nullptr || product->attrs.transpose_a ||
      product->attrs.transpose_b ||
      graph.type(node.inputs[0]).shape.back() != 1 ||
      graph.type(node.inputs[0]).element != graph::ElementType::kFloat32 ||
      graph.type(node.inputs[1]).element != graph::ElementType::kFloat32 ||
      std::any_of(node.inputs.begin() + 2, node.inputs.end(),
                  [](ValueId id) { return id != graph::kNoValue; })) {
    return Decline{"not a float product of a column and a row"};
  }
  const auto build = [](ops::GraphBuilder& builder, const ValueIds& ids) {
    return OneResult(builder.Add(
        ops::Binary{{.function = schema::BinaryFunction::kMultiply}}, ids));
  };
  return Patch{{node.inputs[0], node.inputs[1]}, {}, build};
}

Proposal ConvolveBeforeEnlarging(const GraphView& graph, const Node& node) {
  if (!MixesChannels(graph, node) || !IsEnlarged(graph, node.inputs[0])) {
    return Decline{"not a pointwise convolution of an enlarged image"};
  }
  // Resizing a channel costs about as much as this many multiplications.
  constexpr int64_t kLeastDepth = 8;
  if (graph.type(node.inputs[1]).shape[3].value() < kLeastDepth) {
    return Decline{"the convolution is cheaper than resizing its result"};
  }
  const Node& resize = *graph.producer(node.inputs[0]);
  ValueIds inputs = node.inputs;
  inputs[0] = resize.inputs[0];
  const auto build = [&](ops::GraphBuilder& builder,
                         const ValueIds& ids) -> absl::StatusOr<ValueIds> {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId small,
                             builder.Add(*ops::As<ops::Conv>(node), ids));
    return OneResult(builder.Add(*ops::As<ops::Resize>(resize), {small},
                                 {.dims = resize.dims}));
  };
  return Patch{std::move(inputs), {node.inputs[0]}, build};
}

Proposal ConvolvePartsOfConcat(const GraphView& graph, const Node& node) {
  const auto* concat = MixesChannels(graph, node)
                           ? MadeBy<ops::Concat>(graph, node.inputs[0])
                           : nullptr;
  if (concat == nullptr ||
      (concat->attrs.axis != 3 && concat->attrs.axis != -1)) {
    return Decline{"not a pointwise convolution of joined channels"};
  }
  if (graph.use_count(node.inputs[0]) > 1) {
    return Decline{"the join has other users"};
  }
  ValueIds inputs = graph.producer(node.inputs[0])->inputs;
  const int64_t parts = std::ssize(inputs);
  if (std::ranges::any_of(inputs, [&](ValueId id) {
        const graph::Dim& channels = graph.type(id).shape[3];
        return !channels.is_static() || channels == 0;
      })) {
    return Decline{"a part has no fixed channels"};
  }
  // Each further part costs a pass over the result, where the join cost one
  // over the input.
  const graph::Shape& filters = graph.type(node.inputs[1]).shape;
  if (filters[3].value() / parts < filters[0].value() &&
      std::ranges::none_of(
          inputs, [&](ValueId id) { return IsEnlarged(graph, id); })) {
    return Decline{"the join is cheaper than adding up the parts' results"};
  }
  inputs.push_back(node.inputs[ops::kProductWeights]);
  inputs.push_back(node.inputs.size() > ops::kProductBias
                       ? node.inputs[ops::kProductBias]
                       : graph::kNoValue);
  const auto build = [&node, parts](
                         ops::GraphBuilder& builder,
                         const ValueIds& ids) -> absl::StatusOr<ValueIds> {
    ValueId sum = graph::kNoValue;
    graph::Dim start = 0;
    for (int64_t i = 0; i < parts; ++i) {
      const graph::Dim depth = builder.shape(ids[i])[3];
      WEEBILL_ASSIGN_OR_RETURN(
          const ValueId weights,
          ops::AddSlice(builder, ids[parts], 3, {start, depth}));
      start = start + depth;
      WEEBILL_ASSIGN_OR_RETURN(
          ValueId term, builder.Add(*ops::As<ops::Conv>(node),
                                    {ids[i], weights,
                                     i == 0 ? ids.back() : graph::kNoValue}));
      if (i > 0) {
        WEEBILL_ASSIGN_OR_RETURN(
            term,
            builder.Add(ops::Binary{{.function = schema::BinaryFunction::kAdd}},
                        {sum, term}));
      }
      sum = term;
    }
    return ValueIds{sum};
  };
  return Patch{std::move(inputs), {node.inputs[0]}, build};
}

}  // namespace weebill::passes
