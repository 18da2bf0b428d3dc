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

Term Arithmetic::Select(const Term& condition, const Term& if_true,
                        const Term& if_false) const {
  if (!condition.ok()) return condition;
  if (!if_true.ok()) return if_true;
  if (!if_false.ok()) return if_false;
  return builder_.Add(ops::Select{}, {*condition, *if_true, *if_false});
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

Term Arithmetic::Cast(const Term& x, ElementType element) const {
  const Encoding plain = {element};
  if (!x.ok() || SameEncoding(builder_.type(*x), plain)) return x;
  return builder_.Add(ops::Cast{}, {*x}, {.result = plain});
}

}  // namespace weebill::formats
