#include "formats/tosa/program.h"

#include <algorithm>
#include <array>
#include <string>

#include "formats/tosa/check.h"
#include "formats/tosa/level.h"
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
  int nesting = 0;
  for (const std::string_view name : CalleeNames(op)) {
    WEEBILL_RETURN_IF_ERROR(file_.Charge(name.size()));
    WEEBILL_ASSIGN_OR_RETURN(const Callee* callee, Call(name, depth + 1));
    op.callees.push_back(&callee->block);
    nesting = std::max(nesting, callee->nesting + 1);
  }
  // A block that was checked before may be deeper now.
  WEEBILL_RETURN_IF_ERROR(CheckNesting(depth + nesting));
  WEEBILL_RETURN_IF_ERROR(CheckCallees(op));
  return nesting;
}

absl::StatusOr<const Program::Callee*> Program::Call(std::string_view name,
                                                     int depth) {
  WEEBILL_ASSIGN_OR_RETURN(const fb::Block* table, file_.FindBlock(name));
  const auto [entry, added] = callees_.try_emplace(table);
  Callee& callee = entry->second;
  if (!added) {
    if (callee.nesting < 0) return Invalid("block '", name, "' calls itself");
    return &callee;
  }
  const auto read = [&]() -> absl::Status {
    WEEBILL_ASSIGN_OR_RETURN(callee.block, file_.ReadBlock(*table));
    WEEBILL_ASSIGN_OR_RETURN(callee.nesting, Check(callee.block, depth));
    return absl::OkStatus();
  };
  if (const absl::Status status = read(); !status.ok()) {
    return graph::WithContext(status, "block '" + std::string(name) + "'");
  }
  return &callee;
}

}  // namespace weebill::formats::tosa
