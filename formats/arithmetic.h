#ifndef WEEBILL_FORMATS_ARITHMETIC_H_
#define WEEBILL_FORMATS_ARITHMETIC_H_

#include <optional>

#include "formats/term.h"
#include "ops/graph_builder.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::formats {

// Adds elementwise nodes. Errors pass through, so that a formula can be written
// as one expression.
class Arithmetic {
 public:
  explicit Arithmetic(ops::GraphBuilder& builder) : builder_(builder) {}

  // An integer type saturates.
  Term Scalar(double value,
              graph::ElementType element = graph::ElementType::kFloat32) const;

  // These keep the encoding of the first operand.
  Term Apply(const schema::UnaryT& attrs, TermRef x) const;
  Term Apply(schema::UnaryFunction function, TermRef x) const;
  Term Apply(schema::BinaryFunction function, TermRef a, TermRef b) const;
  Term Clamp(TermRef x, float low, float high) const;
  // These give `result`, if there is one.
  Term Apply(const schema::UnaryT& attrs, TermRef x,
             const std::optional<graph::Encoding>& result) const;
  Term Apply(schema::UnaryFunction function, TermRef x,
             const std::optional<graph::Encoding>& result) const;
  Term Apply(schema::BinaryFunction function, TermRef a, TermRef b,
             const std::optional<graph::Encoding>& result) const;
  Term Clamp(TermRef x, float low, float high,
             const std::optional<graph::Encoding>& result) const;

  Term Select(TermRef condition, TermRef if_true, TermRef if_false) const;
  // The same real numbers in `encoding`, with no node if they have it already.
  Term Convert(TermRef x, const graph::Encoding& encoding) const;
  Term ToFloat(TermRef x) const;
  // The stored values as plain `element`s, with no node if they are already.
  Term Cast(TermRef x, graph::ElementType element) const;

 private:
  ops::GraphBuilder& builder_;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_ARITHMETIC_H_
