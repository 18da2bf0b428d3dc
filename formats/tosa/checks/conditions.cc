#include "formats/tosa/checks/conditions.h"

#include <algorithm>

namespace weebill::formats::tosa {

absl::Status ExpectShape(const Tensor& tensor, std::string_view what,
                         Extents expected) {
  if (std::ranges::equal(tensor.shape, expected)) return absl::OkStatus();
  return Invalid("its ", what, " has the shape ", graph::ToString(tensor.shape),
                 ", but must have ", graph::ToString(expected));
}

absl::Status ExpectLength(std::string_view what, int64_t length,
                          int64_t expected) {
  if (length == expected) return absl::OkStatus();
  return Invalid("its ", what, " has ", length, " elements, but must have ",
                 expected);
}

absl::Status ExpectRange(std::string_view what, int64_t value, int64_t least,
                         int64_t most) {
  if (value >= least && value <= most) return absl::OkStatus();
  if (most == INT64_MAX) {
    return Invalid(what, " is ", value, ", but must be at least ", least);
  }
  return Invalid(what, " is ", value, ", but must be from ", least, " to ",
                 most);
}

absl::Status ExpectZeroPoint(const Tensor& zero_point, std::string_view what) {
  const double value = NumberAt(zero_point.data.data.get(), zero_point.type);
  if (zero_point.type == DType::INT8 || value == 0) return absl::OkStatus();
  return Invalid("its ", what, " is ", value, ", but must be 0 for ",
                 TypeName(zero_point.type));
}

absl::Status ExpectNanMode(const Operator& op, fb::NanMode mode) {
  if (!IsFloat(op.input(0).type) || mode == fb::NanMode::PROPAGATE ||
      mode == fb::NanMode::IGNORE) {
    return absl::OkStatus();
  }
  return Invalid("its nan_mode is ", static_cast<uint32_t>(mode),
                 ", but must be PROPAGATE or IGNORE");
}

absl::Status ExpectAxis(const Operator& op) {
  return ExpectRange("the axis", op.attribute<fb::AlongAxis>().axis(), 0,
                     op.input(0).rank() - 1);
}

}  // namespace weebill::formats::tosa
