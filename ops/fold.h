#ifndef WEEBILL_OPS_FOLD_H_
#define WEEBILL_OPS_FOLD_H_

#include <optional>
#include <vector>

#include "ops/graph_builder.h"

namespace weebill::ops {

// The outputs of a node whose inputs are constants, by its reference loop.
// Nothing if it has other inputs or dynamic dims, or if its outputs would cost
// more memory than they save time. The node's outputs must have their types.
absl::StatusOr<std::optional<std::vector<Constant>>> FoldConstants(
    const graph::Graph& graph, const graph::Node& node, ModuleBuilder& module);

// The elements of a node's one small integer output, if shapes and constants
// alone give them.
std::optional<Dims> FoldDims(const graph::Graph& graph, const graph::Node& node,
                             ModuleBuilder& module);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_FOLD_H_
