#include "graph/check.h"

#include <optional>
#include <utility>

namespace weebill::graph {
namespace {

bool Holds(Check::Kind kind, int64_t a, int64_t b) {
  if (kind == Check::Kind::kAtLeast) return a >= b;
  return a == b || (kind == Check::Kind::kBroadcastable && (a == 1 || b == 1));
}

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

absl::Status Violation(const Check& check, const std::string& a,
                       const std::string& b) {
  const char* demand = check.kind == Check::Kind::kEqual ? ", but must be "
                       : check.kind == Check::Kind::kAtLeast
                           ? ", but must be at least "
                           : ", which does not broadcast with ";
  return Invalid(check.what, " is ", a, demand, b);
}

// Such as "300 (h*w)".
std::string SpellValue(int64_t value, const Dim& dim) {
  return dim.is_static() ? dim.ToString()
                         : absl::StrCat(value, " (", dim.ToString(), ")");
}

}  // namespace

absl::Status Overflows(const Dim& dim) {
  return TooLarge("the size ", dim.ToString(), " overflows");
}

absl::Status RunCheck(const Check& check, std::span<const int64_t> symbols) {
  const std::optional<int64_t> a = check.a.Evaluate(symbols);
  const std::optional<int64_t> b = check.b.Evaluate(symbols);
  if (!a || !b)
    return WithContext(Overflows(a ? check.b : check.a), check.what);
  if (Holds(check.kind, *a, *b)) return absl::OkStatus();
  return Violation(check, SpellValue(*a, check.a), SpellValue(*b, check.b));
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
