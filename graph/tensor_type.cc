#include "graph/tensor_type.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/status.h"

namespace weebill::graph {
namespace {

struct ElementFacts {
  const char* name;
  size_t size;
  IntegerRange range;  // 0..0 for all but integers and bool.
};

// In the order of `ElementType`.
constexpr ElementFacts kElements[] = {
    {"float32", 4, {}},
    {"float16", 2, {}},
    {"float64", 8, {}},
    {"int8", 1, {INT8_MIN, INT8_MAX}},
    {"uint8", 1, {0, UINT8_MAX}},
    {"int16", 2, {INT16_MIN, INT16_MAX}},
    {"uint16", 2, {0, UINT16_MAX}},
    {"int32", 4, {INT32_MIN, INT32_MAX}},
    {"uint32", 4, {0, UINT32_MAX}},
    {"int64", 8, {INT64_MIN, INT64_MAX}},
    {"uint64", 8, {0, INT64_MAX}},
    {"bool", 1, {0, 1}},
    {"complex64", 8, {}},
    {"int4", 1, {-8, 7}},
};
static_assert(std::size(kElements) ==
              static_cast<size_t>(ElementType::MAX) + 1);

const ElementFacts& FactsOf(ElementType element) {
  return kElements[static_cast<size_t>(element)];
}

absl::Status ValidateShape(const Shape& shape) {
  if (shape.size() > kMaxRank) {
    return Unsupported("the rank is ", shape.size(), ", but at most ", kMaxRank,
                       " is supported");
  }
  std::array<int64_t, kMaxRank> known = {};
  size_t count = 0;
  for (const Dim& dim : shape) {
    if (!dim.valid()) {
      return TooLarge("a dimension overflows, or its expression is too long");
    }
    if (!dim.is_static()) continue;
    if (dim.value() < 0) {
      return Invalid("the shape ", ToString(shape), " has a negative extent");
    }
    known[count++] = dim.value();
  }
  if (!WithinLimits({known.data(), count}) || !ElementCount(shape).valid()) {
    return TooLarge("the shape ", ToString(shape), " has more than ",
                    kMaxElements, " elements");
  }
  return absl::OkStatus();
}

// The number of scales that the shape needs, for more than one.
absl::StatusOr<Dim> ScalesNeeded(const TensorType& type) {
  const Quantization& quantization = *type.quantization;
  if (quantization.block_size == 0) {
    if (quantization.axis >= 0 && quantization.axis < type.rank()) {
      return type.shape[quantization.axis];
    }
    return Invalid("the scales run along axis ", quantization.axis,
                   ", but the rank is ", type.rank());
  }
  if (quantization.block_size < 0 || type.rank() == 0 ||
      !IsStatic(type.shape) ||
      type.shape.back().value() % quantization.block_size != 0) {
    return Invalid("blocks of ", quantization.block_size,
                   " do not divide the last axis of ", ToString(type.shape));
  }
  return FloorDiv(ElementCount(type.shape), quantization.block_size);
}

absl::Status ValidateQuantization(const TensorType& type) {
  const Quantization& quantization = *type.quantization;
  const auto count = static_cast<int64_t>(quantization.scales.size());
  if (!IsInteger(type.element)) {
    return Invalid(ElementName(type.element), " cannot be quantized");
  }
  if (count == 0 || quantization.zero_points.size() != count) {
    return Invalid("there are ", count, " scales but ",
                   quantization.zero_points.size(), " zero points");
  }
  if (!quantization.per_tensor()) {
    WEEBILL_ASSIGN_OR_RETURN(const Dim needed, ScalesNeeded(type));
    if (needed != count) {
      return Invalid("there are ", count, " scales, but the shape ",
                     ToString(type.shape), " needs 1 or ", needed.ToString());
    }
  }
  for (const float scale : quantization.scales) {
    // A block's scale may turn it over, so that its peak gets the longer side.
    if (!std::isfinite(scale) || (scale <= 0 && quantization.block_size == 0)) {
      return Invalid("a scale is ", scale, ", but must be positive and finite");
    }
  }
  const IntegerRange range = RangeOf(type.element);
  for (const int32_t zero_point : quantization.zero_points) {
    if (zero_point < range.min || zero_point > range.max) {
      return Invalid("a zero point is ", zero_point, ", but ",
                     ElementName(type.element), " holds ", range.min, " to ",
                     range.max);
    }
  }
  return absl::OkStatus();
}

}  // namespace

const char* ElementName(ElementType element) { return FactsOf(element).name; }
size_t ElementSize(ElementType element) { return FactsOf(element).size; }
IntegerRange RangeOf(ElementType element) { return FactsOf(element).range; }

size_t ByteSize(ElementType element, int64_t count) {
  const auto elements = static_cast<size_t>(count);
  return element == ElementType::kInt4 ? (elements + 1) / 2
                                       : elements * ElementSize(element);
}

bool IsFloat(ElementType element) { return element <= ElementType::kFloat64; }
bool IsInteger(ElementType element) { return RangeOf(element).max > 1; }

Encoding PerTensor(ElementType element, float scale, int32_t zero_point) {
  return {element,
          std::make_shared<Quantization>(Quantization{{scale}, {zero_point}})};
}

bool SameEncoding(const Encoding& a, const Encoding& b) {
  if (a.element != b.element || a.quantized() != b.quantized()) return false;
  if (a.quantization == b.quantization) return true;
  if (a.quantization->per_tensor() && b.quantization->per_tensor()) {
    return a.scale() == b.scale() && a.zero_point() == b.zero_point();
  }
  return *a.quantization == *b.quantization;
}

bool MayBeSame(const TensorType& a, const TensorType& b) {
  return SameEncoding(a, b) &&
         std::ranges::equal(a.shape, b.shape, [](const Dim& x, const Dim& y) {
           return ProveEqual(x, y) != Proof::kNo;
         });
}

absl::Status Validate(const TensorType& type) {
  WEEBILL_RETURN_IF_ERROR(ValidateShape(type.shape));
  return type.quantized() ? ValidateQuantization(type) : absl::OkStatus();
}

std::string ToString(const TensorType& type) {
  return ElementName(type.element) + ToString(type.shape);
}

}  // namespace weebill::graph
