// If. Ranks are static here, so where its branches differ in rank, or one does
// not fit its inputs, the other is kept, and the run checks the condition.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/subgraphs.h"
#include "formats/onnx/node_state.h"
#include "formats/onnx/sizes.h"
#include "ops/control/control_flow.h"

namespace weebill::formats::onnx {
namespace {

struct Branch {
  std::string_view name;
  bool taken_if;
  const GraphMessage* graph = nullptr;
  Names outputs;  // Those that are needed.
  // From reading it as a subgraph.
  bool is_read = false;
  absl::Status status;
  std::vector<int> ranks;
  Bindings results;
};

absl::StatusOr<Branch> FindBranch(const LowerContext& op, bool taken_if) {
  Branch branch = {taken_if ? "then_branch" : "else_branch", taken_if};
  WEEBILL_ASSIGN_OR_RETURN(branch.graph, GraphAttribute(op, branch.name));
  if (branch.graph->outputs.size() != op.output_count()) {
    return Invalid("it has ", op.output_count(), " outputs, but its ",
                   branch.name, " has ", branch.graph->outputs.size());
  }
  for (int i = 0; i < op.output_count(); ++i) {
    if (op.needs_output(i)) {
      branch.outputs.push_back(branch.graph->outputs[i].name);
    }
  }
  return branch;
}

absl::Status SetNeededOutputs(LowerContext& op,
                              const absl::StatusOr<Bindings>& results) {
  WEEBILL_RETURN_IF_ERROR(results.status());
  auto next = results->begin();
  for (int i = 0; i < op.output_count(); ++i) {
    if (op.needs_output(i)) op.state().outputs()[i] = *next++;
  }
  return absl::OkStatus();
}

// It never fails, so that the other branch is read too: see `Branch::status`.
ops::SubgraphReader ReaderOf(const Subgraphs& subgraphs, Branch& branch) {
  return [&](ops::GraphBuilder& builder, const ValueIds& arguments) {
    absl::StatusOr<Bindings> results =
        subgraphs.Read(*branch.graph, {}, branch.outputs, builder, arguments);
    branch.is_read = true;
    branch.status = results.status();
    branch.results = std::move(results).value_or(Bindings());
    for (const Binding& result : branch.results) {
      branch.ranks.push_back(builder.rank(result.value));
    }
    return ValuesOf(branch.results);
  };
}

absl::Status KeepOneBranch(LowerContext& op, const Subgraphs& subgraphs,
                           const Branch& kept, const Branch& dropped) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId flag,
                           op.math().Cast(op.input(0), ElementType::kInt64));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims condition,
      SizesOf(op.builder(), flag, /*may_be_negative=*/false));
  const std::string why =
      dropped.status.ok()
          ? "gives another rank"
          : Joined({"fails (", std::string(dropped.status.message()), ")"});
  WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
      condition[0], kept.taken_if ? 1 : 0,
      Joined({"the ", dropped.name, " ", why, ", so the condition"})));
  return SetNeededOutputs(op, subgraphs.Inline(*kept.graph, {}, kept.outputs));
}

// Takes the branch that this reading of the model is to try.
bool GuessFirstBranch(const LowerContext& op) {
  ModelState& model = op.state().reader().model();
  const NodeMessage* node = &op.state().node();
  if (model.guessed.insert(node).second) model.guesses.push_back(node);
  return !model.second_branches.contains(node);
}

absl::Status LowerIf(LowerContext& op) {
  if (op.element(0) != ElementType::kBool) {
    return Invalid("the condition is ", ToString(op.type(0)),
                   ", but must be one bool");
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId condition,
                           op.ScalarInput(0, "the condition"));
  WEEBILL_ASSIGN_OR_RETURN(Branch yes, FindBranch(op, true));
  WEEBILL_ASSIGN_OR_RETURN(Branch no, FindBranch(op, false));
  WEEBILL_ASSIGN_OR_RETURN(const Subgraphs subgraphs, Subgraphs::Of(op));
  if (const std::optional<bool> known = KnownTruth(op.builder(), condition)) {
    const Branch& taken = *known ? yes : no;
    return SetNeededOutputs(op,
                            subgraphs.Inline(*taken.graph, {}, taken.outputs));
  }

  const absl::StatusOr<ValueIds> values =
      ops::AddIf(op.builder(), condition, subgraphs.arguments(),
                 ReaderOf(subgraphs, yes), ReaderOf(subgraphs, no));
  if (!yes.is_read || !no.is_read) return values.status();
  if (yes.status.ok() && no.status.ok()) {
    if (yes.ranks != no.ranks) {
      return GuessFirstBranch(op) ? KeepOneBranch(op, subgraphs, yes, no)
                                  : KeepOneBranch(op, subgraphs, no, yes);
    }
    WEEBILL_RETURN_IF_ERROR(values.status());
    for (size_t i = 0; i < values->size(); ++i) {
      yes.results[i].value = (*values)[i];
    }
    return SetNeededOutputs(op, yes.results);
  }
  const Branch& failed = yes.status.ok() ? no : yes;
  const Branch& other = yes.status.ok() ? yes : no;
  if (!other.status.ok() || !absl::IsInvalidArgument(failed.status)) {
    return failed.status;
  }
  return KeepOneBranch(op, subgraphs, other, failed);
}

constexpr Lowering kBranchRows[] = {
    {"If",
     LowerIf,
     {1},
     {1, 0, kAnyCount},
     "then_branch! else_branch!",
     "If the branches differ in rank, the one that fits is kept, and a run "
     "that needs the other is refused."},
};

}  // namespace

std::span<const Lowering> BranchLowerings() { return kBranchRows; }

}  // namespace weebill::formats::onnx
