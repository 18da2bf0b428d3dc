#ifndef WEEBILL_GRAPH_CHECK_H_
#define WEEBILL_GRAPH_CHECK_H_

#include <string>
#include <vector>

#include "graph/graph.h"

namespace weebill::graph {

// Whether a check holds once its two sides have these values.
inline bool Holds(Check::Kind kind, int64_t a, int64_t b) {
  if (kind == Check::Kind::kAtLeast) return a >= b;
  return a == b || (kind == Check::Kind::kBroadcastable && (a == 1 || b == 1));
}

// The error for a check that does not hold, with its sides spelled as given.
absl::Status Violation(const Check& check, const std::string& a,
                       const std::string& b);

// Fails if `check` is provably false. If it is unknown, appends it to
// `deferred`, with `node` before its text.
absl::Status Require(Check check, const std::string& node,
                     std::vector<Check>& deferred);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_CHECK_H_
