#ifndef WEEBILL_GRAPH_CHECK_H_
#define WEEBILL_GRAPH_CHECK_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace weebill::graph {

// The error for a dimension that cannot be evaluated.
absl::Status Overflows(const Dim& dim);

// Fails unless the check holds for these values of the symbols.
absl::Status RunCheck(const Check& check, std::span<const int64_t> symbols);

// Fails if `check` is provably false. If it is unknown, appends it to
// `deferred`, with `node` before its text.
absl::Status Require(Check check, const std::string& node,
                     std::vector<Check>& deferred);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_CHECK_H_
