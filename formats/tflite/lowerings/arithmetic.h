#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_ARITHMETIC_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_ARITHMETIC_H_

#include <utility>

#include "formats/tflite/lowering.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::formats::tflite {

// A value, or the first error on the way to it.
using Term = absl::StatusOr<ValueId>;

// Adds elementwise nodes. Errors pass through, so that a formula can be written
// as one expression.
class Arithmetic {
 public:
  explicit Arithmetic(const LowerContext& op) : builder_(op.builder()) {}

  Term Scalar(float value) const;
  // Without `result`, the encoding is that of the first operand.
  Term Apply(const schema::UnaryT& attrs, const Term& x,
             std::optional<Encoding> result = {}) const;
  Term Apply(schema::UnaryFunction function, const Term& x,
             std::optional<Encoding> result = {}) const {
    return Apply({.function = function}, x, std::move(result));
  }
  Term Apply(schema::BinaryFunction function, const Term& a, const Term& b,
             std::optional<Encoding> result = {}) const;
  Term Clamp(const Term& x, float low, float high,
             std::optional<Encoding> result = {}) const;
  // The same real numbers in `encoding`, with no node if they have it already.
  Term Convert(const Term& x, const Encoding& encoding) const;
  Term ToFloat(const Term& x) const {
    return Convert(x, {ElementType::kFloat32});
  }

 private:
  ops::GraphBuilder& builder_;
};

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_ARITHMETIC_H_
