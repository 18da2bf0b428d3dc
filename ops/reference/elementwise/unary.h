#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_UNARY_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_UNARY_H_

#include <cstdint>

#include "ops/tensor.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops::reference {

struct UnaryArguments {
  double x;
  double alpha;
  double beta;
};

// What a unary function means. A form is null where it has no meaning.
struct UnaryRule {
  schema::UnaryFunction function;
  double (*on_real)(const UnaryArguments& in);
  // For plain integers; the result wraps. Those of a clamp or a conversion go
  // by way of real numbers, where they change at all.
  int64_t (*on_integer)(int64_t x, bool is_unsigned);
};

// Null for a number that names no function.
const UnaryRule* FindRule(schema::UnaryFunction function);

// The output may be the input's memory.
void Unary(const schema::UnaryT& attrs, const Tensor& input,
           const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_UNARY_H_
