#include "formats/tosa/program.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "formats/tosa/checks/check.h"
#include "formats/tosa/checks/level.h"
#include "formats/tosa/order.h"

namespace weebill::formats::tosa {
namespace {

std::array<std::string_view, 2> CalleeNames(const Operator& op) {
  if (op.code() == fb::Op::COND_IF) {
    const auto& branches = op.attribute<fb::Branches>();
    return {TextOf(branches.then_graph()), TextOf(branches.else_graph())};
  }
  const auto& loop = op.attribute<fb::Loop>();
  return {TextOf(loop.cond_graph()), TextOf(loop.body_graph())};
}

absl::Status InBlock(std::string_view name, const absl::Status& error) {
  return graph::WithContext(error, "block '" + std::string(name) + "'");
}

}  // namespace

absl::Status Program::CheckNesting(int depth) const {
  if (depth > max_nesting_) {
    return graph::TooLarge("control flow is nested more than ", max_nesting_,
                           " deep");
  }
  return CheckLevel("the nesting of control flow", depth, kLevelNesting);
}

absl::StatusOr<int> Program::Check(Block& block, int depth) {
  int nesting = 0;
  for (Operator& op : block.operators) {
    const absl::StatusOr<int> inside = CheckWithCallees(op, depth);
    WEEBILL_RETURN_IF_ERROR(Blame(op, inside.status()));
    nesting = std::max(nesting, *inside);
    for (const Tensor* output : op.outputs) {
      if (!output->variable.empty()) continue;
      block.tensors[block.IndexOf(output)].writer = &op;
    }
  }
  for (const auto* ports : {&block.inputs, &block.outputs}) {
    for (const Tensor* port : *ports) {
      WEEBILL_ASSIGN_OR_RETURN(const Needs needs, CheckTensor(*port));
      needs_ |= needs;
    }
  }
  WEEBILL_RETURN_IF_ERROR(CheckAllWritten(block));
  return nesting;
}

absl::StatusOr<int> Program::CheckWithCallees(Operator& op, int depth) {
  WEEBILL_ASSIGN_OR_RETURN(const Needs needs, CheckOperator(op));
  needs_ |= needs;
  if (!IsControlFlow(op)) return 0;
  WEEBILL_RETURN_IF_ERROR(CheckNesting(depth + 1));
  std::vector<Callee*> callees;
  for (const std::string_view name : CalleeNames(op)) {
    WEEBILL_ASSIGN_OR_RETURN(callees.emplace_back(), ReadCallee(name));
    op.callees.push_back(&callees.back()->block);
  }
  // A block with the wrong inputs or outputs is often wrong inside too.
  WEEBILL_RETURN_IF_ERROR(CheckCallees(op));
  int nesting = 0;
  for (Callee* callee : callees) {
    WEEBILL_ASSIGN_OR_RETURN(const int inside, CheckCallee(*callee, depth + 1));
    nesting = std::max(nesting, inside + 1);
  }
  // A block that was checked before may be deeper now.
  WEEBILL_RETURN_IF_ERROR(CheckNesting(depth + nesting));
  return nesting;
}

absl::StatusOr<Program::Callee*> Program::ReadCallee(std::string_view name) {
  WEEBILL_RETURN_IF_ERROR(file_.Charge(name.size()));
  WEEBILL_ASSIGN_OR_RETURN(const fb::Block* table, file_.FindBlock(name));
  const auto [entry, added] = callees_.try_emplace(table);
  if (added) {
    absl::StatusOr<Block> block = file_.ReadBlock(*table);
    if (!block.ok()) return InBlock(name, block.status());
    entry->second.block = *std::move(block);
  }
  return &entry->second;
}

absl::StatusOr<int> Program::CheckCallee(Callee& callee, int depth) {
  if (!std::exchange(callee.entered, true)) {
    const absl::StatusOr<int> nesting = Check(callee.block, depth);
    if (!nesting.ok()) return InBlock(callee.block.name, nesting.status());
    callee.nesting = *nesting;
  }
  if (callee.nesting >= 0) return callee.nesting;
  return Invalid("block '", callee.block.name, "' calls itself");
}

}  // namespace weebill::formats::tosa
