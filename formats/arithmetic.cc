#include "formats/arithmetic.h"

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/elementwise/unary.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats {

using graph::ElementType;
using graph::Encoding;

Term Arithmetic::Scalar(double value, ElementType element) const {
  std::vector<int64_t> bytes(1);  // Room for any element.
  ops::reference::StoreNumber(value, bytes.data(), element, 0);
  return builder_.AddConstant({element, {}},
                              graph::Constant::From(std::move(bytes)));
}

Term Arithmetic::Apply(const schema::UnaryT& attrs, TermRef x) const {
  return Apply(attrs, x, std::nullopt);
}

Term Arithmetic::Apply(schema::UnaryFunction function, TermRef x) const {
  return Apply(function, x, std::nullopt);
}

Term Arithmetic::Apply(schema::BinaryFunction function, TermRef a,
                       TermRef b) const {
  return Apply(function, a, b, std::nullopt);
}

Term Arithmetic::Clamp(TermRef x, float low, float high) const {
  return Clamp(x, low, high, std::nullopt);
}

Term Arithmetic::Apply(const schema::UnaryT& attrs, TermRef x,
                       const std::optional<Encoding>& result) const {
  if (!x.ok()) return x.term();
  return builder_.Add(ops::Unary{attrs}, {*x}, {.result = result});
}

Term Arithmetic::Apply(schema::UnaryFunction function, TermRef x,
                       const std::optional<Encoding>& result) const {
  return Apply({.function = function}, x, result);
}

Term Arithmetic::Apply(schema::BinaryFunction function, TermRef a, TermRef b,
                       const std::optional<Encoding>& result) const {
  if (!a.ok()) return a.term();
  if (!b.ok()) return b.term();
  return builder_.Add(ops::Binary{{.function = function}}, {*a, *b},
                      {.result = result});
}

Term Arithmetic::Clamp(TermRef x, float low, float high,
                       const std::optional<Encoding>& result) const {
  return Apply(
      {.function = schema::UnaryFunction::kClamp, .alpha = low, .beta = high},
      x, result);
}

Term Arithmetic::Select(TermRef condition, TermRef if_true,
                        TermRef if_false) const {
  for (const TermRef operand : {condition, if_true, if_false}) {
    if (!operand.ok()) return operand.term();
  }
  return builder_.Add(ops::Select{}, {*condition, *if_true, *if_false});
}

Term Arithmetic::Convert(TermRef x, const Encoding& encoding) const {
  if (!x.ok() || SameEncoding(builder_.type(*x), encoding)) return x.term();
  return Apply(schema::UnaryFunction::kConvert, x, encoding);
}

Term Arithmetic::ToFloat(TermRef x) const {
  return Convert(x, {ElementType::kFloat32});
}

Term Arithmetic::Cast(TermRef x, ElementType element) const {
  const Encoding plain = {element};
  if (!x.ok() || SameEncoding(builder_.type(*x), plain)) return x.term();
  return builder_.Add(ops::Cast{}, {*x}, {.result = plain});
}

}  // namespace weebill::formats
