#ifndef WEEBILL_PASSES_TRANSFORMER_FORMULAS_H_
#define WEEBILL_PASSES_TRANSFORMER_FORMULAS_H_

// Reads elementwise float32 nodes as formulas, so that a pattern need not list
// every order and grouping. Each function looks at a bounded number of nodes.

#include <optional>
#include <vector>

#include "passes/rewrite.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::passes {

// The node that makes a value, if it is this function and has no epilogue.
const Node* MadeWith(const GraphView& graph, ValueId id,
                     schema::UnaryFunction function);
const Node* MadeWith(const GraphView& graph, ValueId id,
                     schema::BinaryFunction function);

// The value before any broadcasts.
ValueId BeforeBroadcast(const GraphView& graph, ValueId id);

// The bool tensor that the value is a cast of, or `kNoValue`. Broadcasts on
// either side are passed over.
ValueId UnderBoolCast(const GraphView& graph, ValueId id);

// A score this low gets a weight of exactly 0 beside those of a model that
// works.
inline constexpr double kHidingScore = -1e9;

// The number, if the value is a float32 constant of one element.
std::optional<double> FloatScalar(const GraphView& graph, ValueId id);

absl::StatusOr<ValueId> AddFloatScalar(ops::GraphBuilder& builder,
                                       double number);

// scale * value + offset.
struct Affine {
  ValueId value;
  double scale = 1;
  double offset = 0;
};
// Takes off the last node, if that is arithmetic with a scalar that keeps the
// shape.
std::optional<Affine> PeelScalar(const GraphView& graph, ValueId id);
// Takes off all such nodes.
Affine AsAffine(const GraphView& graph, ValueId id);

struct Factor {
  ValueId value;
  double power;
  bool operator==(const Factor&) const = default;
};

struct Product {
  // Removes this factor, and says whether it was there.
  bool Take(ValueId value, double power = 1);

  double coefficient = 1;
  std::vector<Factor> factors;  // Each value once.
};

// Looks through products, quotients and powers. It stops under a root, and at
// any value but `id` that has several users, which is how it finds the variable
// of a formula.
Product AsProduct(const GraphView& graph, ValueId id);

// The same through sums and differences too.
std::vector<Product> AsSum(const GraphView& graph, ValueId id);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_TRANSFORMER_FORMULAS_H_
