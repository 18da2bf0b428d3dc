#ifndef WEEBILL_PASSES_PATCH_H_
#define WEEBILL_PASSES_PATCH_H_

#include <vector>

#include "passes/rewrite.h"

namespace weebill::passes {

struct BuiltPatch {
  std::vector<Node> nodes;
  // One for each output of the matched node: that output itself where a new
  // node makes it, and otherwise the value that stands for it.
  ValueIds results;
};

// Builds what takes the place of `matched`, and adds its values and checks to
// the graph. The nodes are for the caller to place. An error changes nothing.
absl::StatusOr<BuiltPatch> BuildPatch(const Patch& patch, const Node& matched,
                                      graph::Graph& graph,
                                      ops::ModuleBuilder& budget);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_PATCH_H_
