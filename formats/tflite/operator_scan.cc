#include "formats/tflite/operator_scan.h"

#include <algorithm>
#include <string>

#include "formats/tflite/operator_table.h"
#include "graph/hash_map.h"

namespace weebill::formats::tflite {
namespace {

// A rough cost of reading one operator, apart from its tensors.
constexpr size_t kOperatorCharge = 64;

std::vector<int> CalledSubgraphs(const fb::Operator& op) {
  if (const auto* options = op.builtin_options_as_IfOptions()) {
    return {options->then_subgraph_index(), options->else_subgraph_index()};
  }
  if (const auto* options = op.builtin_options_as_WhileOptions()) {
    return {options->cond_subgraph_index(), options->body_subgraph_index()};
  }
  if (const auto* options = op.builtin_options_as_CallOnceOptions()) {
    return {options->init_subgraph_index()};
  }
  if (const auto* options =
          op.builtin_options_2_as_StableHLOCompositeOptions()) {
    return {options->decomposition_subgraph_index()};
  }
  if (const auto* options = op.builtin_options_2_as_StablehloCaseOptions()) {
    return ToVector(options->branch_subgraph_indices());
  }
  return {};
}

// Whether it may read or write a resource variable.
bool MayUseState(const File& file, const fb::Operator& op) {
  const Builtin builtin = file.IdOf(op).value_or(Builtin::CUSTOM).builtin;
  return builtin == Builtin::READ_VARIABLE ||
         builtin == Builtin::ASSIGN_VARIABLE || !CalledSubgraphs(op).empty();
}

bool HasResources(const File& file) {
  const auto* codes = file.model().operator_codes();
  return codes != nullptr &&
         std::any_of(codes->begin(), codes->end(), [](const auto* code) {
           return code->builtin_code() == Builtin::ASSIGN_VARIABLE;
         });
}

Operators Prune(const File& file, const Operators& all,
                std::span<const int> outputs, bool keep_state) {
  graph::IndexSet needed(outputs.begin(), outputs.end());
  const auto is_needed = [&](int tensor) { return needed.contains(tensor); };
  Operators kept;
  for (auto op = all.rbegin(); op != all.rend(); ++op) {
    if (std::ranges::any_of(ToVector((*op)->outputs()), is_needed) ||
        (keep_state && MayUseState(file, **op))) {
      kept.push_back(*op);
      for (const int input : ToVector((*op)->inputs())) needed.insert(input);
    }
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

absl::StatusOr<Operators> AllOperators(File& file,
                                       const fb::SubGraph& subgraph) {
  Operators operators;
  for (int i = 0; i < SizeOf(subgraph.operators()); ++i) {
    const fb::Operator* op = subgraph.operators()->Get(i);
    WEEBILL_RETURN_IF_ERROR(file.Charge(kOperatorCharge + SizeOf(op->inputs()) +
                                        SizeOf(op->outputs()) +
                                        CalledSubgraphs(*op).size()));
    operators.push_back(op);
  }
  return operators;
}

absl::StatusOr<Operators> NeededOperators(File& file,
                                          const fb::SubGraph& subgraph,
                                          std::span<const int> outputs) {
  WEEBILL_ASSIGN_OR_RETURN(const Operators all, AllOperators(file, subgraph));
  WEEBILL_RETURN_IF_ERROR(file.Charge(SizeOf(file.model().operator_codes())));
  Operators kept = Prune(file, all, outputs, /*keep_state=*/false);
  const auto uses_state = [&](const auto* op) {
    return MayUseState(file, *op);
  };
  if (HasResources(file) && std::ranges::any_of(kept, uses_state)) {
    return Prune(file, all, outputs, /*keep_state=*/true);
  }
  return kept;
}

absl::Status CheckSupported(File& file, Operators operators,
                            const ops::CustomRegistry* registry) {
  MissingOperators missing;
  graph::IndexSet called;
  while (!operators.empty()) {
    const fb::Operator& op = *operators.back();
    operators.pop_back();
    WEEBILL_ASSIGN_OR_RETURN(const OperatorId id, file.IdOf(op));
    if (FindLowering(id, registry) == nullptr) {
      missing.Add(OperatorName(id), !id.custom.empty());
    }
    for (const int index : CalledSubgraphs(op)) {
      // A bad index is reported when its node is read.
      const absl::StatusOr<const fb::SubGraph*> subgraph = file.Subgraph(index);
      if (!subgraph.ok() || !called.insert(index).second) continue;
      WEEBILL_ASSIGN_OR_RETURN(const Operators inside,
                               AllOperators(file, **subgraph));
      operators.insert(operators.end(), inside.begin(), inside.end());
    }
  }
  return missing.status();
}

}  // namespace weebill::formats::tflite
