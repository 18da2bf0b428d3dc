#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/elementwise/unary.h"
#include "ops/indexing/range.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/reshape.h"
#include "passes/rewrites.h"
#include "passes/transformer/formulas.h"
#include "passes/transformer/transformer.h"

namespace weebill::passes {
namespace {

bool IsKnownInteger(const GraphView& graph, ValueId id, int64_t number) {
  return graph::KnownElements(graph.value(id)) == graph::Dims{number};
}

// Whether the value holds 0, 1, 2 and so on, in any shape.
bool CountsFromZero(const GraphView& graph, ValueId id) {
  if (MadeBy<ops::Reshape>(graph, id)) id = graph.producer(id)->inputs[0];
  if (!MadeBy<ops::Range>(graph, id)) return false;
  const ValueIds& inputs = graph.producer(id)->inputs;
  return graph.type(id).element == graph::ElementType::kInt64 &&
         IsKnownInteger(graph, inputs[0], 0) &&
         IsKnownInteger(graph, inputs[1], 1);
}

// Whether the result has an axis along which none of the values varies.
bool RepeatsAlongAnAxis(const GraphView& graph, const ValueIds& values,
                        const graph::Shape& result) {
  for (size_t back = 1; back <= result.size(); ++back) {
    const auto is_flat = [&](ValueId id) {
      const graph::Shape& shape = graph.type(id).shape;
      return back > shape.size() || shape[shape.size() - back] == 1;
    };
    if (result[result.size() - back] != 1 &&
        std::ranges::all_of(values, is_flat)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Proposal SettleIndexComparison(const GraphView& graph, const Node& node) {
  using enum schema::BinaryFunction;
  if (!ops::As<ops::Binary>(node)) return Decline{"not a comparison"};
  const ValueId result = node.outputs[0];
  const bool holds = MadeWith(graph, result, kLessEqual) != nullptr;
  if ((!holds && !MadeWith(graph, result, kLess)) ||
      !IsKnownInteger(graph, node.inputs[holds ? 0 : 1], 0) ||
      !CountsFromZero(graph, node.inputs[holds ? 1 : 0])) {
    return Decline{"not a comparison of indices with zero"};
  }
  return Patch{.build = [holds, shape = graph.type(result).shape](
                            ops::GraphBuilder& builder,
                            const ValueIds&) -> absl::StatusOr<ValueIds> {
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId truth,
        builder.AddConstant(
            {graph::ElementType::kBool, {}},
            graph::Constant::From(std::vector<uint8_t>{holds})));
    return OneResult(ops::AddBroadcast(builder, truth, shape));
  }};
}

Proposal DropTrueOperand(const GraphView& graph, const Node& node) {
  if (node.outputs.size() != 1 ||
      !MadeWith(graph, node.outputs[0], schema::BinaryFunction::kAnd) ||
      graph.type(node.outputs[0]).element != graph::ElementType::kBool) {
    return Decline{"not a logical and"};
  }
  for (const int side : {0, 1}) {
    const std::optional<graph::Constant>& flags =
        graph.value(node.inputs[side]).constant;
    // `find` is a memchr, far quicker than a loop on a large mask.
    if (!flags || !graph.Afford(static_cast<int64_t>(flags->bytes)) ||
        std::string_view(flags->as<char>().data(), flags->bytes).find('\0') !=
            std::string_view::npos) {
      continue;
    }
    return Patch{.inputs = {node.inputs[1 - side]},
                 .build = [shape = graph.type(node.outputs[0]).shape](
                              ops::GraphBuilder& builder, const ValueIds& in) {
                   return OneResult(ops::AddBroadcast(builder, in[0], shape));
                 }};
  }
  return Decline{"neither operand is true all over"};
}

Proposal RecogniseSelect(const GraphView& graph, const Node& node) {
  using enum schema::BinaryFunction;
  if (node.outputs.size() != 1 || !MadeWith(graph, node.outputs[0], kAdd) ||
      graph.type(node.outputs[0]).element != graph::ElementType::kFloat32) {
    return Decline{"not a float sum"};
  }
  const Node* kept = MadeWith(graph, node.inputs[0], kMultiply);
  const Affine filler = AsAffine(graph, BeforeBroadcast(graph, node.inputs[1]));
  const ValueId hidden = UnderBoolCast(graph, filler.value);
  const Node* negation =
      hidden == graph::kNoValue
          ? nullptr
          : MadeWith(graph, hidden, schema::UnaryFunction::kNot);
  if (kept == nullptr || negation == nullptr || filler.offset != 0 ||
      std::abs(filler.scale) > std::numeric_limits<float>::max() ||
      UnderBoolCast(graph, kept->inputs[0]) !=
          BeforeBroadcast(graph, negation->inputs[0])) {
    return Decline{"the terms are not weighted by a mask and its opposite"};
  }
  return Patch{.inputs = {negation->inputs[0], kept->inputs[1]},
               .build = [number = filler.scale,
                         shape = graph.type(node.outputs[0]).shape](
                            ops::GraphBuilder& builder,
                            const ValueIds& in) -> absl::StatusOr<ValueIds> {
                 WEEBILL_ASSIGN_OR_RETURN(const ValueId other,
                                          AddFloatScalar(builder, number));
                 WEEBILL_ASSIGN_OR_RETURN(
                     const ValueId chosen,
                     builder.Add(ops::Select{}, {in[0], in[1], other}));
                 return OneResult(ops::AddBroadcast(builder, chosen, shape));
               }};
}

Proposal DelayBroadcast(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Unary>(node) && !ops::As<ops::Binary>(node) &&
      !ops::As<ops::Select>(node) && !ops::As<ops::Cast>(node)) {
    return Decline{"not elementwise"};
  }
  const graph::TensorType& result = graph.type(node.outputs[0]);
  ValueIds narrow = node.inputs;
  for (ValueId& id : narrow) id = BeforeBroadcast(graph, id);
  const auto quantized = [&](ValueId id) { return graph.type(id).quantized(); };
  if (narrow == node.inputs || result.quantized() ||
      std::ranges::any_of(narrow, quantized) ||
      !RepeatsAlongAnAxis(graph, narrow, result.shape)) {
    return Decline{"the result does not repeat"};
  }
  return Patch{.inputs = std::move(narrow),
               .build = [&node, shape = result.shape](
                            ops::GraphBuilder& builder,
                            const ValueIds& in) -> absl::StatusOr<ValueIds> {
                 WEEBILL_ASSIGN_OR_RETURN(
                     const ValueIds made,
                     builder.AddNode(
                         {.op = node.op, .inputs = in, .result = node.result}));
                 return OneResult(ops::AddBroadcast(builder, made[0], shape));
               }};
}

}  // namespace weebill::passes
