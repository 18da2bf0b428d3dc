#include "passes/passes.h"

#include <algorithm>

#include "passes/fixed_point/fixed_point.h"
#include "passes/layout/layout.h"
#include "passes/rewrite.h"
#include "passes/rewrites.h"
#include "passes/transformer/transformer.h"

namespace weebill::passes {
namespace {

absl::Status NormalizeWithin(graph::Graph& graph, ops::ModuleBuilder& budget) {
  for (Node& node : graph.nodes) {
    for (graph::Graph& subgraph : node.subgraphs) {
      WEEBILL_RETURN_IF_ERROR(NormalizeWithin(subgraph, budget));
    }
  }
  // First bring producers and consumers together.
  ApplyRewrites(graph, budget,
                {MergeReshapes, MergeTransposes, MergeConversions, DropIdentity,
                 FoldPadIntoConv});
  ApplyRewrites(graph, budget,
                {RecogniseGelu, RecogniseLayerNorm, FoldIntoLayerNorm,
                 SettleIndexComparison, DropTrueOperand, DelayBroadcast,
                 RecogniseSelect, RecogniseAttention,
                 FoldTransposeIntoAttention, MergeReshapes, DropIdentity});
  // Before the sigmoid is fused into something else.
  ApplyRewrites(graph, budget, {RecogniseSwish});
  // After all that looks for a pattern, which this could change.
  ChooseLayouts(graph);
  ApplyRewrites(
      graph, budget,
      {FoldMovedConstant, TransposeAsReshape, MergeReshapes, MergeConversions,
       DropIdentity, ComputeBeforeReshape, PadAfterReshape, FoldPadIntoConv,
       FoldTransposeIntoWeights, FoldAffineIntoWeights, RelabelBeforePad,
       RescaleBeforeReshape, MergeIntoRescale, TabulateBytes});
  ApplyRewrites(
      graph, budget,
      {BroadcastOuterProduct, ConvolvePartsOfConcat, ConvolveBeforeEnlarging});
  return absl::OkStatus();
}

}  // namespace

void RemoveDeadNodes(graph::Graph& graph) {
  std::vector<bool> needed(graph.values.size());
  for (const ValueId id : graph.outputs) needed[id] = true;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    // A node without outputs is there for its effect, and a subgraph may hold
    // one.
    const bool live = node->outputs.empty() || !node->subgraphs.empty() ||
                      std::any_of(node->outputs.begin(), node->outputs.end(),
                                  [&](ValueId id) { return needed[id]; });
    if (!live) {
      node->op = nullptr;
      continue;
    }
    for (const ValueId id : node->inputs) {
      if (id != graph::kNoValue) needed[id] = true;
    }
    for (graph::Graph& subgraph : node->subgraphs) RemoveDeadNodes(subgraph);
  }
  std::erase_if(graph.nodes,
                [](const Node& node) { return node.op == nullptr; });
}

absl::Status Normalize(graph::Graph& graph, const ops::BuildLimits& limits) {
  ops::ModuleBuilder budget(limits);
  return NormalizeWithin(graph, budget);
}

absl::Status Fuse(graph::Graph& graph) {
  for (Node& node : graph.nodes) {
    for (graph::Graph& subgraph : node.subgraphs) {
      WEEBILL_RETURN_IF_ERROR(Fuse(subgraph));
    }
  }
  ApplyRewrites(graph, {FuseIntoEpilogue, FuseResidualIntoNorm,
                        FuseRescaleIntoProduct, FuseRescaledBinary});
  // Last, because a chain takes no epilogue.
  ApplyRewrites(graph, {JoinConvolutions});
  return Validate(graph);
}

}  // namespace weebill::passes
