#ifndef WEEBILL_OPS_CONTROL_CONTROL_FLOW_H_
#define WEEBILL_OPS_CONTROL_CONTROL_FLOW_H_

#include <functional>
#include <vector>

#include "ops/graph_builder.h"
#include "ops/operator.h"

namespace weebill::ops {

// Runs subgraph 0 if input 0 is true, else subgraph 1, on the other inputs.
struct If {
  static constexpr std::string_view kName = "If";
  static constexpr bool kRunByEngine = true;

  TensorTypes results;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
};

// Replaces its inputs by what subgraph 1 makes of them, for as long as subgraph
// 0 gives true for them. Only the leading inputs change, one for each result.
struct While {
  static constexpr std::string_view kName = "While";
  static constexpr bool kRunByEngine = true;

  TensorTypes results;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
};

// Adds a subgraph's nodes to a builder, and returns its results. It may be
// called several times, with other builders and other types of arguments.
using SubgraphReader = std::function<absl::StatusOr<ValueIds>(
    GraphBuilder& builder, const ValueIds& arguments)>;

// A constant condition keeps one branch alone. Constant arguments stay constant
// inside. A result dimension on which the branches differ is a fresh symbol.
absl::StatusOr<ValueIds> AddIf(GraphBuilder& builder, ValueId condition,
                               const ValueIds& arguments,
                               const SubgraphReader& then_branch,
                               const SubgraphReader& else_branch);

// `invariant[i]` says that the body returns argument i as it is, so that it
// can stay a constant inside. A dimension that the body changes is a fresh
// symbol. Returns one value for each argument.
absl::StatusOr<ValueIds> AddWhile(GraphBuilder& builder,
                                  const ValueIds& arguments,
                                  const std::vector<bool>& invariant,
                                  const SubgraphReader& condition,
                                  const SubgraphReader& body);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_CONTROL_CONTROL_FLOW_H_
