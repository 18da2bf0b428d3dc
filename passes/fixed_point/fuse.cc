#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/plain/loops.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale_map.h"
#include "ops/fixed_point/rescaled_binary.h"
#include "ops/kernels/selection.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"
#include "passes/fixed_point/fixed_point.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::ElementType;
using graph::kNoValue;

// A converter widens an operand by one rescale, and scales it by another.
constexpr size_t kMostOperandRescales = 2;

std::shared_ptr<const ops::Op> SharedOp(const Node& node) {
  return std::static_pointer_cast<const ops::Op>(node.op);
}

// Whether it is a product of int8 and int8 that ends in its int32 sums.
bool GivesSumsOfBytes(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Conv>(node) && !ops::As<ops::TransposeConv>(node) &&
      !ops::As<ops::MatMul>(node)) {
    return false;
  }
  return graph.type(node.outputs[0]).element == ElementType::kInt32 &&
         graph.type(node.inputs[ops::kProductInput]).element ==
             ElementType::kInt8 &&
         graph.type(node.inputs[ops::kProductWeights]).element ==
             ElementType::kInt8 &&
         node.inputs.size() <= ops::kProductInputScales;
}

bool IsPlainRescale(const GraphView& graph, const Node* node) {
  const auto* rescale = node ? ops::As<ops::Rescale>(*node) : nullptr;
  return rescale != nullptr && !rescale->per_channel() &&
         ops::RescaleMap::Suits(*rescale, graph.type(node->inputs[0]).element);
}

}  // namespace

Proposal FuseRescaleIntoProduct(const GraphView& graph, const Node& node) {
  if constexpr (!ops::Keeps(ops::Rescale::kName))
    return Decline{"not in this build"};
  const auto* rescale = ops::As<ops::Rescale>(node);
  if (rescale == nullptr && !ops::As<ops::LookUp>(node)) {
    return Decline{"not a rescale or a table"};
  }
  const Node* product = graph.producer(node.inputs[0]);
  const ops::Epilogue* before =
      product ? ops::OpOf(*product).epilogue() : nullptr;
  const graph::TensorType& result = graph.type(node.outputs[0]);
  const bool suits =
      before != nullptr &&
      (rescale != nullptr
           ? GivesSumsOfBytes(graph, *product) &&
                 rescale->attrs.input_zero_point == 0 &&
                 rescale->MakesSignedBytes(result.element)
           : before->stages.size() == 1 && ops::LeadingRescale(*before));
  if (!suits) return Decline{"not the int8 result of a product"};
  if (graph.use_count(node.inputs[0]) > 1) {
    return Decline{"the input has other users", /*leaves_unfused=*/true};
  }
  Node fused = *product;
  fused.inputs.resize(ops::OpOf(*product).own_inputs(), kNoValue);
  ops::Epilogue epilogue = *before;
  epilogue.stages.push_back(
      {.result = result.encoding(), .fixed_point = SharedOp(node)});
  fused.op = ops::OpOf(*product).WithEpilogue(std::move(epilogue));
  return Replace{std::move(fused), node.inputs[0]};
}

Proposal FuseRescaledBinary(const GraphView& graph, const Node& node) {
  if constexpr (!ops::Keeps(ops::Rescale::kName))
    return Decline{"not in this build"};
  const auto* binary = IsPlainRescale(graph, &node)
                           ? MadeBy<ops::Binary>(graph, node.inputs[0])
                           : nullptr;
  if (binary == nullptr) return Decline{"not a rescale of a binary function"};
  const graph::TensorType& combined = graph.type(node.inputs[0]);
  ValueIds operands = graph.producer(node.inputs[0])->inputs;
  if (combined.element != ElementType::kInt32 || combined.quantized() ||
      !SameEncoding(combined, graph.type(operands[0])) ||
      !ops::FindBinaryLoop(binary->attrs.function, ElementType::kInt32)) {
    return Decline{"the function has no plain loop for int32"};
  }
  ops::RescaledBinary op = {.function = binary->attrs.function,
                            .after = SharedOp(node)};
  for (const int side : {0, 1}) {
    ValueId& id = operands[side];
    auto& rescales = op.before[side];
    while (rescales.size() < kMostOperandRescales &&
           graph.type(id).element == ElementType::kInt32 &&
           IsPlainRescale(graph, graph.producer(id))) {
      rescales.insert(rescales.begin(), SharedOp(*graph.producer(id)));
      id = graph.producer(id)->inputs[0];
    }
  }
  Node fused =
      ops::MakeNode(ops::MakeOp(std::move(op)), std::move(operands),
                    {.result = graph.type(node.outputs[0]).encoding()});
  fused.name = graph.producer(node.inputs[0])->name;
  return Replace{std::move(fused), node.inputs[0]};
}

}  // namespace weebill::passes
