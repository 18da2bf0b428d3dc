#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_BINARY_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_BINARY_H_

#include <cstdint>
#include <optional>

#include "ops/tensor.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops::reference {

// What a binary function means. A form is null where it has no meaning.
struct BinaryRule {
  enum class Kind {
    kArithmetic,
    kDivision,    // An integer divisor must not be zero.
    kComparison,  // The result is bool.
    kBitwise,     // For bool too.
  };

  schema::BinaryFunction function;
  Kind kind;
  double (*on_real)(double a, double b);
  // For plain integers; the result wraps.
  int64_t (*on_integer)(int64_t a, int64_t b);
};

// Null for a number that names no function.
const BinaryRule* FindRule(schema::BinaryFunction function);

// With these in place of its operands' scales, a function gives its result in
// steps of the output's scale.
struct FoldedScales {
  float a;
  float b;
};

// Nothing unless all three are int8, the function allows it, and the scales are
// moderate enough for float arithmetic.
std::optional<FoldedScales> FoldScales(schema::BinaryFunction function,
                                       const Encoding& a, const Encoding& b,
                                       const Encoding& result);

// The operands broadcast to the output, which may be the memory of one that has
// its shape. Only plain integers can fail.
absl::Status Binary(schema::BinaryFunction function, const Tensor& a,
                    const Tensor& b, const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_BINARY_H_
