#include "ops/elementwise/operand_types.h"

#include "ops/reference/elementwise/elements.h"

namespace weebill::ops {

std::string Describe(const Encoding& encoding) {
  const char* name = graph::ElementName(encoding.element);
  if (!encoding.quantized()) return name;
  if (!encoding.quantization->per_tensor()) {
    return absl::StrCat(name, " with ", encoding.quantization->scales.size(),
                        " scales");
  }
  return absl::StrCat(name, " with scale ", encoding.scale(),
                      " and zero point ", encoding.zero_point());
}

absl::Status ExpectStorable(const Encoding& result) {
  if (result.element != ElementType::kInt4) return absl::OkStatus();
  return Unsupported(
      "only constants may be int4; computed tensors need 8 bits or more");
}

absl::Status ExpectReal(const Encoding& encoding, std::string_view what) {
  if (reference::IsReal(encoding)) return ExpectStorable(encoding);
  return Invalid(what, " is ", Describe(encoding),
                 ", but must be float, or quantized with one scale");
}

absl::Status ExpectSameEncoding(const Encoding& input, const Encoding& result) {
  if (SameEncoding(input, result)) return ExpectStorable(result);
  return Invalid("the result is ", Describe(result), ", but must be ",
                 Describe(input), " like the input");
}

absl::Status ExpectInterpolable(const Encoding& input, const Encoding& result) {
  const auto suits = [](const Encoding& encoding) {
    return encoding.element == ElementType::kInt16 &&
           reference::IsReal(encoding);
  };
  if (suits(input) && suits(result) && result.zero_point() == 0)
    return absl::OkStatus();
  return Invalid(
      "the input is ", Describe(input), " and the result ", Describe(result),
      ", but both must be int16 with one scale, and the result's zero point 0");
}

absl::Status ExpectAxis(int axis, int rank) {
  if (axis >= 0 && axis < rank) return absl::OkStatus();
  return Invalid("the axis is ", axis, ", but must be from 0 to ", rank - 1);
}

}  // namespace weebill::ops
