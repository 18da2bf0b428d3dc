#include "formats/onnx/input_symbols.h"

#include <algorithm>
#include <optional>
#include <string>

namespace weebill::formats::onnx {

using graph::Dim;
using graph::SymbolId;

void InputSymbols::StartReading() {
  symbols_.clear();
  axis_of_symbol_.clear();
}

Dim InputSymbols::Next(ops::ModuleBuilder& module, std::string_view name,
                       int64_t typical) {
  const size_t axis = symbols_.size();
  if (axis == axes_.size()) axes_.push_back({name, axis});
  if (const size_t leader = Leader(axis); leader != axis) {
    return symbols_.emplace_back(Dim(symbols_[leader]));
  }
  // Not by `NewSymbol`, which would number a name that comes twice.
  std::vector<graph::SymbolInfo>& table = module.module().symbols;
  const auto id = static_cast<SymbolId>(table.size());
  table.push_back({std::string(name), typical});
  axis_of_symbol_[id] = axis;
  return symbols_.emplace_back(Dim::Symbol(id, table.back().name));
}

size_t InputSymbols::Leader(size_t axis) {
  while (axes_[axis].shares_with != axis) {
    size_t& link = axes_[axis].shares_with;
    link = axes_[link].shares_with;
    axis = link;
  }
  return axis;
}

bool InputSymbols::Join(size_t a, size_t b) {
  a = Leader(a);
  b = Leader(b);
  axes_[std::max(a, b)].shares_with = std::min(a, b);
  return a != b;
}

bool InputSymbols::JoinAll() {
  std::map<std::string_view, size_t> firsts;
  bool joined = false;
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    joined |= Join(firsts.emplace(axes_[axis].name, axis).first->second, axis);
  }
  return joined;
}

std::map<std::string_view, std::set<size_t>> InputSymbols::LeadersIn(
    const Dim& dim) {
  std::vector<SymbolId> ids;
  dim.CollectSymbols(ids);
  std::map<std::string_view, std::set<size_t>> leaders;
  for (const SymbolId id : ids) {
    const auto found = axis_of_symbol_.find(id);
    if (found == axis_of_symbol_.end()) continue;
    leaders[axes_[found->second].name].insert(Leader(found->second));
  }
  return leaders;
}

// Whether the sides are equal if the axes of this name are. The others are 1,
// which a broadcast ignores, and which keeps `past + length` from `length`.
bool InputSymbols::SidesAgree(const graph::Check& check,
                              std::string_view name) {
  constexpr int64_t kTrialExtent = 64;
  std::vector<SymbolId> ids;
  check.a.CollectSymbols(ids);
  check.b.CollectSymbols(ids);
  for (const SymbolId id : ids) {
    const auto found = axis_of_symbol_.find(id);
    const bool named =
        found != axis_of_symbol_.end() && axes_[found->second].name == name;
    trial_values_[id] = named ? kTrialExtent : 1;
  }
  const std::optional<int64_t> a = check.a.Evaluate(trial_values_);
  return a && a == check.b.Evaluate(trial_values_);
}

bool InputSymbols::JoinSides(const graph::Check& check) {
  if (check.kind == graph::Check::Kind::kAtLeast) return false;
  auto right = LeadersIn(check.b);
  bool joined = false;
  for (auto& [name, left] : LeadersIn(check.a)) {
    std::set<size_t>& other = right[name];
    // An axis that both sides have says nothing.
    std::erase_if(left, [&](size_t axis) { return other.erase(axis) > 0; });
    if (left.size() == 1 && other.size() == 1 && SidesAgree(check, name)) {
      joined |= Join(*left.begin(), *other.begin());
    }
  }
  return joined;
}

bool InputSymbols::JoinMatched(const graph::Graph& graph) {
  bool joined = false;
  for (const graph::Check& check : graph.checks) joined |= JoinSides(check);
  for (const graph::Node& node : graph.nodes) {
    for (const graph::Graph& inner : node.subgraphs) {
      joined |= JoinMatched(inner);
    }
  }
  return joined;
}

bool InputSymbols::JoinMatched(const graph::Module& module) {
  trial_values_.resize(module.symbols.size());
  return JoinMatched(module.entry_points[0].graph);
}

}  // namespace weebill::formats::onnx
