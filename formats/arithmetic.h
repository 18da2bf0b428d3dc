#ifndef WEEBILL_FORMATS_ARITHMETIC_H_
#define WEEBILL_FORMATS_ARITHMETIC_H_

#include <optional>
#include <utility>

#include "ops/graph_builder.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::formats {

// A value, or the first error on the way to it.
using Term = absl::StatusOr<graph::ValueId>;

// Adds elementwise nodes. Errors pass through, so that a formula can be written
// as one expression.
class Arithmetic {
 public:
  explicit Arithmetic(ops::GraphBuilder& builder) : builder_(builder) {}

  // An integer type saturates.
  Term Scalar(double value,
              graph::ElementType element = graph::ElementType::kFloat32) const;
  // Without `result`, the encoding is that of the first operand.
  Term Apply(const schema::UnaryT& attrs, const Term& x,
             std::optional<graph::Encoding> result = {}) const;
  Term Apply(schema::UnaryFunction function, const Term& x,
             std::optional<graph::Encoding> result = {}) const {
    return Apply({.function = function}, x, std::move(result));
  }
  Term Apply(schema::BinaryFunction function, const Term& a, const Term& b,
             std::optional<graph::Encoding> result = {}) const;
  Term Select(const Term& condition, const Term& if_true,
              const Term& if_false) const;
  Term Clamp(const Term& x, float low, float high,
             std::optional<graph::Encoding> result = {}) const;
  // The same real numbers in `encoding`, with no node if they have it already.
  Term Convert(const Term& x, const graph::Encoding& encoding) const;
  Term ToFloat(const Term& x) const {
    return Convert(x, {graph::ElementType::kFloat32});
  }
  // The stored values as plain `element`s, with no node if they are already.
  Term Cast(const Term& x, graph::ElementType element) const;

 private:
  ops::GraphBuilder& builder_;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_ARITHMETIC_H_
