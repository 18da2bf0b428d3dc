#include "passes/patch.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace weebill::passes {
namespace {

using graph::Graph;
using graph::kNoValue;

absl::StatusOr<ValueId> Import(const graph::Value& value,
                               ops::GraphBuilder& builder) {
  // Folding reads no packed weights.
  if (value.constant && value.constant->layout == graph::Layout::kRowMajor) {
    return builder.AddConstant(value.type, *value.constant);
  }
  return builder.AddInput(value.name, value.type);
}

// Moves the contents of `part` to `graph`. `ids` has the graph's id for each
// value of the part that has one already.
BuiltPatch Splice(Graph part, ValueIds ids, const ValueIds& outputs,
                  Graph& graph) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ValueId result = part.outputs[i];
    if (ids[result] == kNoValue && !part.values[result].constant) {
      ids[result] = outputs[i];
    }
  }
  const auto move_over = [&](ValueIds& list) {
    for (ValueId& id : list) {
      if (id == kNoValue) continue;
      if (ids[id] == kNoValue) {
        ids[id] = static_cast<ValueId>(graph.values.size());
        graph.values.push_back(std::move(part.values[id]));
        absl::StrAppend(&graph.values.back().name, ".", ids[id]);
      }
      id = ids[id];
    }
  };
  for (Node& node : part.nodes) {
    move_over(node.inputs);
    move_over(node.outputs);
  }
  move_over(part.outputs);
  std::ranges::move(part.checks, std::back_inserter(graph.checks));
  return {std::move(part.nodes), std::move(part.outputs)};
}

}  // namespace

absl::StatusOr<ValueIds> OneResult(const absl::StatusOr<ValueId>& value) {
  if (!value.ok()) return value.status();
  return ValueIds{*value};
}

absl::StatusOr<BuiltPatch> BuildPatch(const Patch& patch, const Node& matched,
                                      Graph& graph,
                                      ops::ModuleBuilder& budget) {
  ops::GraphBuilder builder(budget);
  builder.set_scope(matched.name);
  ValueIds inputs = patch.inputs;
  ValueIds ids;
  for (ValueId& input : inputs) {
    if (input == kNoValue) continue;
    ids.push_back(input);
    WEEBILL_ASSIGN_OR_RETURN(input, Import(graph.values[input], builder));
  }
  const size_t symbols = budget.module().symbols.size();
  WEEBILL_ASSIGN_OR_RETURN(ValueIds results, patch.build(builder, inputs));
  if (budget.module().symbols.size() != symbols) {
    return graph::Unsupported("the patch reads sizes from data");
  }
  const auto fits = [&](ValueId result, ValueId output) {
    return MayBeSame(builder.type(result), graph.values[output].type);
  };
  if (!std::ranges::equal(results, matched.outputs, fits)) {
    return graph::Invalid("the patch changes the node's results");
  }
  Graph part = std::move(builder).Finish(std::move(results));
  ids.resize(part.values.size(), kNoValue);
  return Splice(std::move(part), std::move(ids), matched.outputs, graph);
}

}  // namespace weebill::passes
