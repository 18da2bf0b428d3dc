// The opaque terms of a `Dim`, and proofs about them.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "graph/dim.h"
#include "graph/polynomial.h"

namespace weebill::graph {
namespace {

using Kind = Atom::Kind;

Dim Without(Terms terms, size_t index) {
  terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(index));
  return DimAlgebra::FromTerms(std::move(terms));
}

std::optional<Term> DivideTerm(Term term, const Term& divisor) {
  if (term.coefficient == INT64_MIN ||
      term.coefficient % divisor.coefficient != 0) {
    return std::nullopt;
  }
  term.coefficient /= divisor.coefficient;
  for (const auto& factor : divisor.factors) {
    const auto found = std::find_if(
        term.factors.begin(), term.factors.end(), [&](const auto& own) {
          return DimAlgebra::Compare(*own, *factor) == 0;
        });
    if (found == term.factors.end()) return std::nullopt;
    term.factors.erase(found);
  }
  return term;
}

// Long division of polynomials, if it leaves nothing over.
std::optional<Dim> DivideExactly(Dim rest, const Dim& divisor) {
  constexpr int kMaxQuotientTerms = 32;
  const Term leading = DimAlgebra::TermsOf(divisor)[0];
  Dim quotient = 0;
  for (int i = 0; i < kMaxQuotientTerms && rest.valid(); ++i) {
    if (rest == 0) return quotient;
    std::optional<Term> term =
        DivideTerm(DimAlgebra::TermsOf(rest)[0], leading);
    if (!term) break;
    const Dim part = DimAlgebra::FromTerms({*std::move(term)});
    quotient += part;
    rest = rest - part * divisor;
  }
  return std::nullopt;
}

Dim DivideByDynamic(const Dim& a, const Dim& divisor) {
  if (std::optional<Dim> exact = DivideExactly(a, divisor)) return *exact;
  const Bounds top = DimAlgebra::BoundsOf(a);
  const double reach = std::max(std::abs(top.min), std::abs(top.max));
  const bool natural = top.min >= 0 && DimAlgebra::BoundsOf(divisor).min >= 0;
  return DimAlgebra::FromAtom(
      {Kind::kFloorDiv, {natural ? 0 : -reach, reach}, {a, divisor}});
}

// For terms whose coefficients are all in 1..divisor-1.
Dim DivideRemainder(Terms terms, int64_t divisor) {
  int64_t common = divisor;
  for (const Term& term : terms) {
    if (!term.factors.empty()) common = std::gcd(common, term.coefficient);
  }
  if (common == divisor) return 0;
  for (Term& term : terms) term.coefficient /= common;
  divisor /= common;

  // (x/b + rest)/c is (x + b*rest)/(b*c), which keeps strides from nesting.
  for (size_t i = 0; i < terms.size(); ++i) {
    const Atom* inner = DimAlgebra::LoneAtom(terms[i], Kind::kFloorDiv);
    if (inner == nullptr || terms[i].coefficient != 1) continue;
    const Dim& b = inner->arguments[1];
    if (b.is_static() && (b * divisor).valid()) {
      return FloorDiv(inner->arguments[0] + b * Without(terms, i), b * divisor);
    }
  }

  Dim top = DimAlgebra::FromTerms(std::move(terms));
  if (!top.valid()) return top;
  const Bounds bounds = DimAlgebra::BoundsOf(top);
  const auto by = static_cast<double>(divisor);
  const Bounds quotient = {std::floor(bounds.min / by),
                           std::floor(bounds.max / by)};
  if (quotient.min == quotient.max) return static_cast<int64_t>(quotient.min);
  return DimAlgebra::FromAtom({Kind::kFloorDiv, quotient, {top, divisor}});
}

// Appends the arguments of `dim` if it is of this kind, else `dim` itself. A
// minimum or maximum hands an added constant on to its arguments.
void Flatten(const Dim& dim, Kind kind, std::vector<Dim>& arguments) {
  const Terms terms = DimAlgebra::TermsOf(dim);
  const Atom* atom = terms.empty() || terms[0].coefficient != 1
                         ? nullptr
                         : DimAlgebra::LoneAtom(terms[0], kind);
  const Dim offset = atom != nullptr ? Without(terms, 0) : Dim();
  if (atom == nullptr || !offset.is_static() ||
      (kind == Kind::kBroadcast && offset != 0)) {
    arguments.push_back(dim);
    return;
  }
  for (const Dim& argument : atom->arguments) {
    arguments.push_back(argument + offset);
  }
}

// Whether `b` is the lesser of `a` and a number above 1, as a slice of a table
// of positions is. It is then 1 only if `a` is.
bool IsCapped(const Dim& a, const Dim& b) {
  std::vector<Dim> arguments;
  Flatten(b, Kind::kMin, arguments);
  return std::ranges::count(arguments, a) == 1 &&
         std::ranges::all_of(arguments, [&](const Dim& dim) {
           return dim == a || (dim.is_static() && dim.value() > 1);
         });
}

// Whether `a` makes `b` needless as an argument of this kind.
bool Dominates(Kind kind, const Dim& a, const Dim& b) {
  if (kind == Kind::kBroadcast)
    return a == b || (!b.AsSymbol() && IsCapped(a, b));
  return (kind == Kind::kMax ? ProveAtLeast(a, b) : ProveAtLeast(b, a)) ==
         Proof::kYes;
}

Dim Combine(Kind kind, const Dim& a, const Dim& b) {
  if (!a.valid() || !b.valid()) return DimAlgebra::Invalid();
  if (Dominates(kind, a, b)) return a;
  if (Dominates(kind, b, a)) return b;
  std::vector<Dim> candidates;
  Flatten(a, kind, candidates);
  Flatten(b, kind, candidates);
  std::sort(candidates.begin(), candidates.end(), DimOrder());

  // Each pair costs a proof. A broadcast needs none, and joins the batches of
  // all inputs, of which a model of tables may have hundreds.
  constexpr size_t kMaxCompared = 32;
  if (kind != Kind::kBroadcast && candidates.size() > kMaxCompared)
    return DimAlgebra::Invalid();
  std::vector<Dim> kept;
  for (const Dim& next : candidates) {
    if (!next.valid()) return next;
    if (std::any_of(kept.begin(), kept.end(), [&](const Dim& dim) {
          return Dominates(kind, dim, next);
        })) {
      continue;
    }
    std::erase_if(kept,
                  [&](const Dim& dim) { return Dominates(kind, next, dim); });
    kept.push_back(next);
  }
  if (kept.size() == 1) return kept[0];

  Bounds bounds = DimAlgebra::BoundsOf(kept[0]);
  for (const Dim& dim : kept) {
    const Bounds own = DimAlgebra::BoundsOf(dim);
    bounds.min = kind == Kind::kMax ? std::max(bounds.min, own.min)
                                    : std::min(bounds.min, own.min);
    bounds.max = kind == Kind::kMin ? std::min(bounds.max, own.max)
                                    : std::max(bounds.max, own.max);
  }
  return DimAlgebra::FromAtom({kind, bounds, std::move(kept)});
}

// Tries bounds, and then each argument of a minimum or maximum in its place.
// `budget` limits the cases looked at.
bool NeverNegative(const Dim& dim, int& budget) {
  const Bounds bounds = DimAlgebra::BoundsOf(dim);
  if (bounds.min >= 0) return true;
  if (bounds.max < 0 || --budget < 0) return false;
  const Terms terms = DimAlgebra::TermsOf(dim);
  for (size_t i = 0; i < terms.size(); ++i) {
    const Atom* max = DimAlgebra::LoneAtom(terms[i], Kind::kMax);
    const Atom* atom = max ? max : DimAlgebra::LoneAtom(terms[i], Kind::kMin);
    if (atom == nullptr) continue;
    const Dim rest = Without(terms, i);
    const auto holds = [&](const Dim& argument) {
      return NeverNegative(rest + argument * terms[i].coefficient, budget);
    };
    const auto& cases = atom->arguments;
    const bool one_is_enough = (max != nullptr) == (terms[i].coefficient > 0);
    if (one_is_enough ? std::any_of(cases.begin(), cases.end(), holds)
                      : std::all_of(cases.begin(), cases.end(), holds)) {
      return true;
    }
  }
  return false;
}

bool NeverNegative(const Dim& dim) {
  int budget = 16;
  return NeverNegative(dim, budget);
}

}  // namespace

Dim FloorDiv(const Dim& a, const Dim& divisor) {
  if (!a.valid() || !divisor.valid()) return DimAlgebra::Invalid();
  if (!divisor.is_static()) return DivideByDynamic(a, divisor);
  const int64_t by = divisor.value();
  if (by == 0) return 0;
  if (by < 0) return FloorDiv(-a, -divisor);
  if (a.is_static()) return FloorQuotient(a.value(), by);

  Terms whole;
  Terms remainder;
  for (const Term& term : DimAlgebra::TermsOf(a)) {
    whole.push_back({FloorQuotient(term.coefficient, by), term.factors});
    if (const int64_t left = term.coefficient % by; left != 0) {
      remainder.push_back({left < 0 ? left + by : left, term.factors});
    }
  }
  return DimAlgebra::FromTerms(std::move(whole)) +
         DivideRemainder(std::move(remainder), by);
}

Dim CeilDiv(const Dim& a, int64_t divisor) {
  if (divisor < 0) return -FloorDiv(a, -Dim(divisor));
  if (a.is_static() && a.value() > 0 && divisor > 0) {
    return (a.value() - 1) / divisor + 1;
  }
  return FloorDiv(a + (divisor - 1), divisor);
}

Dim Min(const Dim& a, const Dim& b) { return Combine(Kind::kMin, a, b); }
Dim Max(const Dim& a, const Dim& b) { return Combine(Kind::kMax, a, b); }

Dim Broadcast(const Dim& a, const Dim& b) {
  if (a == 1) return b;
  if (b == 1 || a.is_static()) return a;
  return b.is_static() ? b : Combine(Kind::kBroadcast, a, b);
}

Proof ProveEqual(const Dim& a, const Dim& b) {
  if (!a.valid() || !b.valid()) return Proof::kUnknown;
  if (a == b) return Proof::kYes;
  const bool apart =
      ProveAtLeast(a, b) == Proof::kNo || ProveAtLeast(b, a) == Proof::kNo;
  return apart ? Proof::kNo : Proof::kUnknown;
}

Proof ProveAtLeast(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) {
    return a.value() >= b.value() ? Proof::kYes : Proof::kNo;
  }
  // Apart first: the difference from a huge constant may overflow.
  if (DimAlgebra::BoundsOf(a).min > DimAlgebra::BoundsOf(b).max) {
    return Proof::kYes;
  }
  if (DimAlgebra::BoundsOf(a).max < DimAlgebra::BoundsOf(b).min) {
    return Proof::kNo;
  }
  const Dim difference = a - b;
  if (NeverNegative(difference)) return Proof::kYes;
  return NeverNegative(-difference - 1) ? Proof::kNo : Proof::kUnknown;
}

}  // namespace weebill::graph
