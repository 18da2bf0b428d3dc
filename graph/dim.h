#ifndef WEEBILL_GRAPH_DIM_H_
#define WEEBILL_GRAPH_DIM_H_

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weebill::graph {

// Indexes the model's table of symbols.
using SymbolId = int;

struct Polynomial;

// An integer that is static (a number) or dynamic (an expression over symbols
// that get their values when shapes are bound).
//
// Expressions are canonical integer polynomials, whose factors are symbols and
// the opaque terms below, so equality is structural. Arithmetic never fails:
// what overflows or grows too large is `!valid()`, as is all that is made from
// it, and a graph refuses such a dimension.
class Dim {
 public:
  Dim() = default;
  Dim(int64_t value) : value_(value) {}  // Implicit, for `height + 1`.
  Dim(const Dim& other);
  Dim(Dim&& other) noexcept = default;
  Dim& operator=(const Dim& other);
  Dim& operator=(Dim&& other) noexcept;
  ~Dim();

  // Extents are never negative. A number that is read from data may be.
  static Dim Symbol(SymbolId id, std::string name,
                    bool may_be_negative = false);

  bool is_static() const { return polynomial_ == nullptr; }
  // Meaningful only for a static dimension.
  int64_t value() const { return value_; }
  bool valid() const;

  // The symbol, if this is one and nothing more.
  std::optional<SymbolId> AsSymbol() const;
  // Appends the symbols that this depends on, perhaps more than once.
  void CollectSymbols(std::vector<SymbolId>& symbols) const;
  // The value for these values of the symbols, or nothing on overflow.
  std::optional<int64_t> Evaluate(std::span<const int64_t> symbols) const;
  std::string ToString() const;

  Dim& operator+=(const Dim& other);
  Dim& operator*=(const Dim& other);

 private:
  friend class DimAlgebra;

  int64_t value_ = 0;
  std::shared_ptr<const Polynomial> polynomial_;
};

bool operator==(const Dim& a, const Dim& b);
// An arbitrary total order, for sorted containers. It is not numeric.
struct DimOrder {
  bool operator()(const Dim& a, const Dim& b) const;
};

Dim operator+(const Dim& a, const Dim& b);
Dim operator-(const Dim& a, const Dim& b);
Dim operator-(const Dim& a);
Dim operator*(const Dim& a, const Dim& b);
// These round towards minus and plus infinity. Division by zero gives zero. A
// dynamic divisor cancels where it can, and is then taken not to be zero.
Dim FloorDiv(const Dim& a, const Dim& divisor);
Dim CeilDiv(const Dim& a, int64_t divisor);
Dim Min(const Dim& a, const Dim& b);
Dim Max(const Dim& a, const Dim& b);
// Whichever is not 1. That they are compatible is for the caller to check.
Dim Broadcast(const Dim& a, const Dim& b);

enum class Proof { kNo, kYes, kUnknown };
Proof ProveEqual(const Dim& a, const Dim& b);
Proof ProveAtLeast(const Dim& a, const Dim& b);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_DIM_H_
