// A `Dim` as a value: its ring arithmetic, evaluation and spelling.

#include "graph/dim.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "graph/polynomial.h"

namespace weebill::graph {
namespace {

using Kind = Atom::Kind;

bool EvaluateDim(const Dim& dim, std::span<const int64_t> symbols,
                 int64_t& result);

bool EvaluateAtom(const Atom& atom, std::span<const int64_t> symbols,
                  int64_t& result) {
  if (atom.kind == Kind::kSymbol) {
    result = symbols[atom.symbol];
    return true;
  }
  if (!EvaluateDim(atom.arguments[0], symbols, result)) return false;
  for (size_t i = 1; i < atom.arguments.size(); ++i) {
    int64_t next = 0;
    if (!EvaluateDim(atom.arguments[i], symbols, next)) return false;
    if (atom.kind == Kind::kMin) {
      result = std::min(result, next);
    } else if (atom.kind == Kind::kMax) {
      result = std::max(result, next);
    } else if (atom.kind == Kind::kBroadcast) {
      if (result == 1) result = next;
    } else if (result == INT64_MIN && next == -1) {
      return false;
    } else {
      result = next == 0 ? 0 : FloorQuotient(result, next);
    }
  }
  return true;
}

bool EvaluateDim(const Dim& dim, std::span<const int64_t> symbols,
                 int64_t& result) {
  result = dim.value();
  if (dim.is_static()) return true;
  const Terms& terms = DimAlgebra::PolynomialOf(dim)->terms;
  for (const Term& term : terms) {
    int64_t product = term.coefficient;
    for (const auto& factor : term.factors) {
      int64_t value = 0;
      if (!EvaluateAtom(*factor, symbols, value) ||
          __builtin_mul_overflow(product, value, &product)) {
        return false;
      }
    }
    if (__builtin_add_overflow(result, product, &result)) return false;
  }
  return !terms.empty();
}

std::string SpellOperand(const Dim& dim) {
  const bool simple = dim.is_static() || dim.AsSymbol();
  return simple ? dim.ToString() : "(" + dim.ToString() + ")";
}

std::string Spell(const Atom& atom) {
  if (atom.kind == Kind::kSymbol) return atom.name;
  if (atom.kind == Kind::kFloorDiv) {
    return SpellOperand(atom.arguments[0]) + "/" +
           SpellOperand(atom.arguments[1]);
  }
  std::string text = atom.kind == Kind::kMin   ? "min("
                     : atom.kind == Kind::kMax ? "max("
                                               : "broadcast(";
  for (const Dim& argument : atom.arguments) text += argument.ToString() + ",";
  text.back() = ')';
  return text;
}

// With its sign, even if that is plus.
std::string Spell(const Term& term) {
  std::string number = std::to_string(term.coefficient);
  if (term.coefficient > 0) number.insert(0, "+");
  if (term.factors.empty()) return number;
  const bool unit = term.coefficient == 1 || term.coefficient == -1;
  const bool alone = term.coefficient == 1 && term.factors.size() == 1;
  std::string text = unit ? number.substr(0, 1) : number + "*";
  for (const auto& factor : term.factors) {
    const bool bracket = factor->kind == Kind::kFloorDiv && !alone;
    text += bracket ? "(" + Spell(*factor) + ")*" : Spell(*factor) + "*";
  }
  text.pop_back();
  return text;
}

}  // namespace

// Out of line, because every operator copies and destroys many of these.
Dim::Dim(const Dim& other) = default;
Dim& Dim::operator=(const Dim& other) = default;
Dim& Dim::operator=(Dim&& other) noexcept = default;
Dim::~Dim() = default;

Dim Dim::Symbol(SymbolId id, std::string name, bool may_be_negative) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Bounds bounds = may_be_negative ? Bounds{-kInfinity, kInfinity}
                                        : Bounds{0, kMaxSymbolicExtent};
  return DimAlgebra::FromAtom({Kind::kSymbol, bounds, {}, id, std::move(name)});
}

bool Dim::valid() const { return is_static() || !polynomial_->terms.empty(); }

std::optional<SymbolId> Dim::AsSymbol() const {
  if (is_static() || polynomial_->terms.size() != 1) return std::nullopt;
  const Term& term = polynomial_->terms[0];
  const Atom* atom = DimAlgebra::LoneAtom(term, Kind::kSymbol);
  if (atom == nullptr || term.coefficient != 1) return std::nullopt;
  return atom->symbol;
}

void Dim::CollectSymbols(std::vector<SymbolId>& symbols) const {
  if (is_static()) return;
  for (const Term& term : polynomial_->terms) {
    for (const auto& factor : term.factors) {
      if (factor->kind == Kind::kSymbol) symbols.push_back(factor->symbol);
      for (const Dim& dim : factor->arguments) dim.CollectSymbols(symbols);
    }
  }
}

std::optional<int64_t> Dim::Evaluate(std::span<const int64_t> symbols) const {
  int64_t result = 0;
  if (!EvaluateDim(*this, symbols, result)) return std::nullopt;
  return result;
}

std::string Dim::ToString() const {
  if (is_static()) return std::to_string(value_);
  if (!valid()) return "<too large>";
  std::string text;
  for (const Term& term : polynomial_->terms) text += Spell(term);
  return text[0] == '+' ? text.substr(1) : text;
}

Dim& Dim::operator+=(const Dim& other) { return *this = *this + other; }
Dim& Dim::operator*=(const Dim& other) { return *this = *this * other; }

bool operator==(const Dim& a, const Dim& b) {
  return DimAlgebra::Compare(a, b) == 0;
}

bool DimOrder::operator()(const Dim& a, const Dim& b) const {
  return DimAlgebra::Compare(a, b) < 0;
}

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) {
    int64_t sum = 0;
    if (__builtin_add_overflow(a.value(), b.value(), &sum)) {
      return DimAlgebra::Invalid();
    }
    return sum;
  }
  if (!a.valid() || !b.valid()) return DimAlgebra::Invalid();
  Terms terms = DimAlgebra::TermsOf(a);
  for (Term& term : DimAlgebra::TermsOf(b)) terms.push_back(std::move(term));
  return DimAlgebra::FromTerms(std::move(terms));
}

Dim operator-(const Dim& a, const Dim& b) { return a + -b; }
Dim operator-(const Dim& a) { return a * -1; }

Dim operator*(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) {
    int64_t product = 0;
    if (__builtin_mul_overflow(a.value(), b.value(), &product)) {
      return DimAlgebra::Invalid();
    }
    return product;
  }
  if (a == 1) return b;
  if (b == 1) return a;
  constexpr size_t kMaxProductTerms = 1024;
  const Terms left = DimAlgebra::TermsOf(a);
  const Terms right = DimAlgebra::TermsOf(b);
  if (!a.valid() || !b.valid() ||
      left.size() * right.size() > kMaxProductTerms) {
    return DimAlgebra::Invalid();
  }
  Terms terms;
  for (const Term& x : left) {
    for (const Term& y : right) {
      Term& term = terms.emplace_back();
      if (__builtin_mul_overflow(x.coefficient, y.coefficient,
                                 &term.coefficient)) {
        return DimAlgebra::Invalid();
      }
      std::merge(x.factors.begin(), x.factors.end(), y.factors.begin(),
                 y.factors.end(), std::back_inserter(term.factors),
                 [](const auto& p, const auto& q) {
                   return DimAlgebra::Compare(*p, *q) < 0;
                 });
    }
  }
  return DimAlgebra::FromTerms(std::move(terms));
}

}  // namespace weebill::graph
