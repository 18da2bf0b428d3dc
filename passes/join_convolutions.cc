#include <algorithm>
#include <utility>
#include <vector>

#include "ops/product/chain.h"
#include "ops/product/conv.h"
#include "ops/product/operands.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

// A smaller image stays in the second cache as it is.
constexpr int64_t kLeastJoinedImageBytes = 192 << 10;
// A chain reads all its weights for each band of rows.
constexpr size_t kMostChainWeightBytes = 96 << 10;
// The rows that a filter spans are kept, and moved, from band to band.
constexpr int64_t kMostChainReach = 7;

// Pointwise and depthwise convolutions, and a network's first. Other dense ones
// gain little, and Winograd's rounding depends on where a band starts.
bool SuitsChain(const GraphView& graph, const Node& node) {
  const auto* conv = ops::As<ops::Conv>(node);
  if (conv == nullptr || node.inputs.size() > ops::Chain::kMaxMemberInputs)
    return false;
  // Weights and bias are constant, and no scales come with the input.
  for (int i = ops::kProductWeights;
       i < ops::Conv::kOwnInputs && i < node.inputs.size(); ++i) {
    if (node.inputs[i] == graph::kNoValue) continue;
    if (i > ops::kProductBias || !graph.value(node.inputs[i]).constant)
      return false;
  }
  const graph::TensorType& image = graph.type(node.inputs[ops::kProductInput]);
  const graph::Shape& filters =
      graph.type(node.inputs[ops::kProductWeights]).shape;
  const int64_t reach =
      (filters[1].value() - 1) * conv->attrs.height.dilation() + 1;
  return image.element == graph.type(node.outputs[0]).element &&
         reach <= kMostChainReach && graph::ElementCount(filters) != 0 &&
         (filters[1] * filters[2] == 1 || filters[3].value() <= 4);
}

// A dynamic batch counts as one image, and other dynamic sizes as large.
bool IsLargeImage(const graph::TensorType& type) {
  const graph::Dim count =
      graph::ElementCount(std::span(type.shape).subspan(1));
  return !count.is_static() ||
         graph::ByteSize(type.element, count.value()) >= kLeastJoinedImageBytes;
}

}  // namespace

Proposal JoinConvolutions(const GraphView& graph, const Node& node) {
  if (!SuitsChain(graph, node)) return Decline{"not a light convolution"};
  const ValueId image = node.inputs[ops::kProductInput];
  std::vector<Node> members;
  if (const auto* chain = MadeBy<ops::Chain>(graph, image)) {
    members = chain->members;
  } else if (const Node* before = graph.producer(image);
             before && SuitsChain(graph, *before)) {
    members = {*before};
  } else {
    return Decline{"the input is not from a light convolution"};
  }
  members.push_back(node);
  if (members.size() > ops::Chain::kMaxMembers)
    return Decline{"the chain is full", /*leaves_unfused=*/true};
  if (graph.use_count(image) > 1)
    return Decline{"the input has other users", /*leaves_unfused=*/true};
  if (!IsLargeImage(graph.type(image)))
    return Decline{"the image fits in cache"};

  size_t weight_bytes = 0;
  graph::Dims extents;
  for (const Node& member : members) {
    weight_bytes +=
        graph.value(member.inputs[ops::kProductWeights]).constant->bytes;
    const graph::Shape& shape = graph.type(member.outputs[0]).shape;
    extents.insert(extents.end(), {shape[1], shape[2]});
  }
  if (weight_bytes > kMostChainWeightBytes)
    return Decline{"the weights outweigh the rows", /*leaves_unfused=*/true};
  return Replace{ops::Chain::MakeNode(std::move(members), std::move(extents)),
                 image};
}

}  // namespace weebill::passes
