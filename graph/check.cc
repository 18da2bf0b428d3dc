#include "graph/check.h"

#include <utility>

namespace weebill::graph {
namespace {

Proof Prove(const Check& check) {
  const Dim& a = check.a;
  const Dim& b = check.b;
  if (a.is_static() && b.is_static()) {
    return Holds(check.kind, a.value(), b.value()) ? Proof::kYes : Proof::kNo;
  }
  if (check.kind == Check::Kind::kEqual) return ProveEqual(a, b);
  if (check.kind == Check::Kind::kAtLeast) return ProveAtLeast(a, b);
  return a == 1 || b == 1 || a == b ? Proof::kYes : Proof::kUnknown;
}

}  // namespace

absl::Status Violation(const Check& check, const std::string& a,
                       const std::string& b) {
  const char* demand = check.kind == Check::Kind::kEqual ? ", but must be "
                       : check.kind == Check::Kind::kAtLeast
                           ? ", but must be at least "
                           : ", which does not broadcast with ";
  return Invalid(check.what, " is ", a, demand, b);
}

absl::Status Require(Check check, const std::string& node,
                     std::vector<Check>& deferred) {
  if (!check.a.valid() || !check.b.valid()) {
    return TooLarge(check.what, " overflows, or its expression is too long");
  }
  const Proof proof = Prove(check);
  if (proof == Proof::kNo) {
    return Violation(check, check.a.ToString(), check.b.ToString());
  }
  if (proof == Proof::kUnknown) {
    check.what.insert(0, node + ": ");
    deferred.push_back(std::move(check));
  }
  return absl::OkStatus();
}

}  // namespace weebill::graph
