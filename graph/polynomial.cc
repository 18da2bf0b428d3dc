#include "graph/polynomial.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace weebill::graph {
namespace {

constexpr int kMaxExpressionSize = 1000;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename T>
int Order(T a, T b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

// By degree and then by factors, which multiplication preserves: long division
// relies on that.
int CompareFactors(const Term& a, const Term& b) {
  if (a.factors.size() != b.factors.size()) {
    return Order(b.factors.size(), a.factors.size());
  }
  for (size_t i = 0; i < a.factors.size(); ++i) {
    const int order = DimAlgebra::Compare(*a.factors[i], *b.factors[i]);
    if (order != 0) return order;
  }
  return 0;
}

// Past 2^53 a double may have been rounded the wrong way, so it only says which
// side of that the value is on.
Bounds Widen(Bounds bounds) {
  constexpr double kExact = 0x1p52;
  return {bounds.min < -kExact ? -kInfinity : std::min(bounds.min, kExact),
          bounds.max > kExact ? kInfinity : std::max(bounds.max, -kExact)};
}

Bounds Exactly(int64_t value) {
  return Widen({static_cast<double>(value), static_cast<double>(value)});
}

Bounds Multiply(Bounds a, Bounds b) {
  const auto times = [](double x, double y) {
    return x == 0 || y == 0 ? 0 : x * y;
  };
  const auto [min, max] =
      std::minmax({times(a.min, b.min), times(a.min, b.max),
                   times(a.max, b.min), times(a.max, b.max)});
  return Widen({min, max});
}

int SizeOf(const Atom& atom) {
  int size = 1;
  for (const Dim& argument : atom.arguments) {
    const Polynomial* polynomial = DimAlgebra::PolynomialOf(argument);
    size += polynomial ? polynomial->size : 1;
  }
  return size;
}

// Adds up terms with the same factors. False on overflow.
bool MergeTerms(Terms& terms) {
  std::sort(terms.begin(), terms.end(), [](const Term& a, const Term& b) {
    return CompareFactors(a, b) < 0;
  });
  Terms merged;
  for (Term& term : terms) {
    if (merged.empty() || CompareFactors(merged.back(), term) != 0) {
      merged.push_back(std::move(term));
    } else if (int64_t& sum = merged.back().coefficient;
               __builtin_add_overflow(sum, term.coefficient, &sum)) {
      return false;
    }
  }
  std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
  terms = std::move(merged);
  return true;
}

}  // namespace

Dim DimAlgebra::FromTerms(Terms terms) {
  if (!MergeTerms(terms)) return Invalid();
  if (terms.empty()) return 0;
  if (terms[0].factors.empty()) return terms[0].coefficient;

  Bounds sum = {0, 0};
  int64_t size = 0;
  for (const Term& term : terms) {
    Bounds product = Exactly(term.coefficient);
    ++size;
    for (const auto& factor : term.factors) {
      product = Multiply(product, factor->bounds);
      size += SizeOf(*factor);
    }
    sum = Widen({sum.min + product.min, sum.max + product.max});
  }
  if (size > kMaxExpressionSize) return Invalid();
  Dim dim;
  dim.polynomial_ = std::make_shared<Polynomial>(
      Polynomial{std::move(terms), sum, static_cast<int>(size)});
  return dim;
}

Dim DimAlgebra::FromAtom(Atom atom) {
  atom.bounds = Widen(atom.bounds);
  return FromTerms({{1, {std::make_shared<Atom>(std::move(atom))}}});
}

Dim DimAlgebra::Invalid() {
  Dim dim;
  dim.polynomial_ =
      std::make_shared<Polynomial>(Polynomial{{}, {-kInfinity, kInfinity}, 1});
  return dim;
}

Terms DimAlgebra::TermsOf(const Dim& dim) {
  if (!dim.is_static()) return dim.polynomial_->terms;
  return dim.value() == 0 ? Terms() : Terms{{dim.value(), {}}};
}

Bounds DimAlgebra::BoundsOf(const Dim& dim) {
  return dim.is_static() ? Exactly(dim.value()) : dim.polynomial_->bounds;
}

const Atom* DimAlgebra::LoneAtom(const Term& term, Atom::Kind kind) {
  const bool lone = term.factors.size() == 1 && term.factors[0]->kind == kind;
  return lone ? term.factors[0].get() : nullptr;
}

int DimAlgebra::Compare(const Dim& a, const Dim& b) {
  if (a.polynomial_ == b.polynomial_) return Order(a.value(), b.value());
  if (a.is_static() || b.is_static()) return a.is_static() ? 1 : -1;
  const Terms& x = a.polynomial_->terms;
  const Terms& y = b.polynomial_->terms;
  if (x.size() != y.size()) return Order(x.size(), y.size());
  for (size_t i = 0; i < x.size(); ++i) {
    if (x[i].coefficient != y[i].coefficient) {
      return Order(x[i].coefficient, y[i].coefficient);
    }
    if (const int order = CompareFactors(x[i], y[i]); order != 0) return order;
  }
  return 0;
}

int DimAlgebra::Compare(const Atom& a, const Atom& b) {
  if (&a == &b) return 0;
  if (a.kind != b.kind) return Order(a.kind, b.kind);
  if (a.symbol != b.symbol) return Order(a.symbol, b.symbol);
  if (a.arguments.size() != b.arguments.size()) {
    return Order(a.arguments.size(), b.arguments.size());
  }
  for (size_t i = 0; i < a.arguments.size(); ++i) {
    const int order = Compare(a.arguments[i], b.arguments[i]);
    if (order != 0) return order;
  }
  return 0;
}

}  // namespace weebill::graph
