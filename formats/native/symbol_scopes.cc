#include "formats/native/symbol_scopes.h"

#include "graph/status.h"

namespace weebill::formats::native {

void SymbolScopes::EnterGraph() {
  if (starts_.empty()) ++outermost_graphs_;
  starts_.push_back(bound_.size());
}

void SymbolScopes::LeaveGraph() {
  for (; bound_.size() > starts_.back(); bound_.pop_back()) {
    states_[bound_.back()].bound = false;
  }
  starts_.pop_back();
}

absl::Status SymbolScopes::Bind(std::span<const graph::SymbolId> symbols) {
  for (const graph::SymbolId symbol : symbols) {
    State& state = states_[symbol];
    if (state.bound || (state.owner != 0 && state.owner != outermost_graphs_)) {
      return graph::Invalid("symbol ", symbol, " is bound twice");
    }
    state = {true, outermost_graphs_};
    bound_.push_back(symbol);
  }
  return absl::OkStatus();
}

absl::Status SymbolScopes::CheckBound(std::span<const graph::Dim> dims) const {
  std::vector<graph::SymbolId> symbols;
  for (const graph::Dim& dim : dims) {
    symbols.clear();
    dim.CollectSymbols(symbols);
    for (const graph::SymbolId symbol : symbols) {
      if (states_[symbol].bound) continue;
      return graph::Invalid("the size ", dim.ToString(), " uses symbol ",
                            symbol, ", which has no value there");
    }
  }
  return absl::OkStatus();
}

}  // namespace weebill::formats::native
