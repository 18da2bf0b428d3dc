#ifndef WEEBILL_FORMATS_NATIVE_SYMBOL_SCOPES_H_
#define WEEBILL_FORMATS_NATIVE_SYMBOL_SCOPES_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "graph/dim.h"

namespace weebill::formats::native {

// Which symbols have values, at the point that reading has reached. One has a
// value from where it is bound to the end of that graph. Until then nothing may
// bind it again, since buffers were sized by it. It also belongs to one entry
// point or initializer, since their runs interleave.
class SymbolScopes {
 public:
  explicit SymbolScopes(size_t symbol_count = 0) : states_(symbol_count) {}

  int depth() const { return static_cast<int>(starts_.size()); }
  void EnterGraph();
  void LeaveGraph();

  absl::Status Bind(std::span<const graph::SymbolId> symbols);
  absl::Status CheckBound(std::span<const graph::Dim> dims) const;

 private:
  struct State {
    bool bound = false;
    int owner = 0;  // An outermost graph, counted from 1.
  };

  std::vector<State> states_;
  std::vector<graph::SymbolId> bound_;
  std::vector<size_t> starts_;  // In `bound_`, for each open graph.
  int outermost_graphs_ = 0;
};

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_SYMBOL_SCOPES_H_
