#include "formats/tflite/lowerings/arithmetic.h"

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"

namespace weebill::formats::tflite {

Term Arithmetic::Scalar(float value) const {
  return builder_.AddConstant({ElementType::kFloat32, {}},
                              graph::Constant::From(std::vector{value}));
}

Term Arithmetic::Apply(const schema::UnaryT& attrs, const Term& x,
                       std::optional<Encoding> result) const {
  if (!x.ok()) return x;
  return builder_.Add(ops::Unary{attrs}, {*x}, {.result = std::move(result)});
}

Term Arithmetic::Apply(schema::BinaryFunction function, const Term& a,
                       const Term& b, std::optional<Encoding> result) const {
  if (!a.ok()) return a;
  if (!b.ok()) return b;
  return builder_.Add(ops::Binary{{.function = function}}, {*a, *b},
                      {.result = std::move(result)});
}

Term Arithmetic::Clamp(const Term& x, float low, float high,
                       std::optional<Encoding> result) const {
  return Apply(
      {.function = schema::UnaryFunction::kClamp, .alpha = low, .beta = high},
      x, std::move(result));
}

Term Arithmetic::Convert(const Term& x, const Encoding& encoding) const {
  if (!x.ok() || SameEncoding(builder_.type(*x), encoding)) return x;
  return Apply(schema::UnaryFunction::kConvert, x, encoding);
}

}  // namespace weebill::formats::tflite
