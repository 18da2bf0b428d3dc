#ifndef WEEBILL_GRAPH_POLYNOMIAL_H_
#define WEEBILL_GRAPH_POLYNOMIAL_H_

// What a dynamic `Dim` is made of. Only the files that implement it need this.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "graph/dim.h"

namespace weebill::graph {

// No symbol that stands for an extent is larger, which lets proofs drop bounds
// such as "up to INT_MAX".
inline constexpr int64_t kMaxSymbolicExtent = INT32_MAX;

// Limits on a value. Doubles do not overflow, and they are exact where proofs
// look, near zero.
struct Bounds {
  double min;
  double max;
};

// A factor: a symbol, or a function that polynomials cannot express.
struct Atom {
  enum class Kind { kSymbol, kFloorDiv, kMin, kMax, kBroadcast };

  Kind kind;
  Bounds bounds;
  std::vector<Dim> arguments;  // Sorted, except for a division.
  SymbolId symbol = 0;
  std::string name;
};

struct Term {
  int64_t coefficient;
  std::vector<std::shared_ptr<const Atom>> factors;  // Sorted.
};

using Terms = std::vector<Term>;

struct Polynomial {
  Terms terms;  // Highest degree first. Empty for a `Dim` that is not valid.
  Bounds bounds;
  int size;  // Of the expression as a tree, which bounds all recursion.
};

class DimAlgebra {
 public:
  // Sorts and merges the terms.
  static Dim FromTerms(Terms terms);
  static Dim FromAtom(Atom atom);
  static Dim Invalid();

  static Terms TermsOf(const Dim& dim);
  static Bounds BoundsOf(const Dim& dim);
  static const Polynomial* PolynomialOf(const Dim& dim) {
    return dim.polynomial_.get();
  }

  // The atom, if the term is a multiple of a single one of this kind.
  static const Atom* LoneAtom(const Term& term, Atom::Kind kind);

  static int Compare(const Dim& a, const Dim& b);
  static int Compare(const Atom& a, const Atom& b);
};

// Rounds towards minus infinity. The divisor is not zero, and the quotient
// fits.
inline int64_t FloorQuotient(int64_t a, int64_t divisor) {
  const int64_t quotient = a / divisor;
  return a % divisor != 0 && (a < 0) != (divisor < 0) ? quotient - 1 : quotient;
}

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_POLYNOMIAL_H_
