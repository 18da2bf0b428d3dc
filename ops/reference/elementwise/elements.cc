#include "ops/reference/elementwise/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace weebill::ops::reference {
namespace {

using enum ElementType;

template <typename T>
T At(const void* data, int64_t index) {
  return static_cast<const T*>(data)[index];
}

template <typename T>
void Put(void* data, int64_t index, T value) {
  static_cast<T*>(data)[index] = value;
}

int64_t Saturate(double value, ElementType element) {
  if (std::isnan(value)) return 0;
  if (element == kUint64) {
    if (value >= 0x1p64) return -1;
    return static_cast<int64_t>(static_cast<uint64_t>(std::max(value, 0.0)));
  }
  const graph::IntegerRange range = graph::RangeOf(element);
  if (value <= static_cast<double>(range.min)) return range.min;
  if (value >= static_cast<double>(range.max)) return range.max;
  return static_cast<int64_t>(value);
}

}  // namespace

float HalfToFloat(uint16_t half) {
  const uint32_t magnitude = half & 0x7FFFU;
  const uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  const uint32_t bits =
      magnitude < 0x400
          ? std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F)
          : (magnitude << 13) + (rebias << 23);
  return std::bit_cast<float>(bits | (half & 0x8000U) << 16);
}

uint16_t DoubleToHalf(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return sign | 0x7E00;
  if (magnitude >= 65520) return sign | 0x7C00;
  // The mantissa's leading one, and any carry, add to the exponent's field.
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  const auto mantissa =
      static_cast<int>(std::lrint(std::ldexp(magnitude, 10 - exponent)));
  return sign | (((exponent + 14) << 10) + mantissa);
}

int64_t LoadInteger(const void* data, ElementType element, int64_t index) {
  switch (element) {
    case kBool:
      return At<uint8_t>(data, index) != 0 ? 1 : 0;
    case kInt4: {
      const int nibble = At<uint8_t>(data, index / 2) >> (index % 2 * 4) & 15;
      return (nibble ^ 8) - 8;
    }
    case kInt8:
      return At<int8_t>(data, index);
    case kUint8:
      return At<uint8_t>(data, index);
    case kInt16:
      return At<int16_t>(data, index);
    case kUint16:
      return At<uint16_t>(data, index);
    case kInt32:
      return At<int32_t>(data, index);
    case kUint32:
      return At<uint32_t>(data, index);
    default:
      return At<int64_t>(data, index);
  }
}

void StoreInteger(int64_t value, void* data, ElementType element,
                  int64_t index) {
  switch (element) {
    case kBool:
      return Put<uint8_t>(data, index, value != 0 ? 1 : 0);
    case kInt8:
    case kUint8:
      return Put(data, index, static_cast<uint8_t>(value));
    case kInt16:
    case kUint16:
      return Put(data, index, static_cast<uint16_t>(value));
    case kInt32:
    case kUint32:
      return Put(data, index, static_cast<uint32_t>(value));
    default:
      return Put(data, index, value);
  }
}

double LoadNumber(const void* data, ElementType element, int64_t index) {
  switch (element) {
    case kFloat16:
      return HalfToFloat(At<uint16_t>(data, index));
    case kFloat32:
      return At<float>(data, index);
    case kFloat64:
      return At<double>(data, index);
    case kComplex64:
      return At<float>(data, 2 * index);
    case kUint64:
      return static_cast<double>(At<uint64_t>(data, index));
    default:
      return static_cast<double>(LoadInteger(data, element, index));
  }
}

void StoreNumber(double value, void* data, ElementType element, int64_t index) {
  switch (element) {
    case kFloat16:
      return Put(data, index, DoubleToHalf(value));
    case kFloat32:
      return Put(data, index, static_cast<float>(value));
    case kFloat64:
      return Put(data, index, value);
    case kComplex64:
      Put(data, 2 * index, static_cast<float>(value));
      return Put(data, 2 * index + 1, 0.0F);
    case kBool:
      return StoreInteger(value != 0 ? 1 : 0, data, element, index);
    default:
      return StoreInteger(Saturate(value, element), data, element, index);
  }
}

bool IsPlainInteger(const Encoding& encoding) {
  return !encoding.quantized() &&
         (graph::IsInteger(encoding.element) || encoding.element == kBool);
}

bool IsReal(const Encoding& encoding) {
  return encoding.quantized() ? encoding.quantization->per_tensor()
                              : graph::IsFloat(encoding.element);
}

bool IsPerTensorInt8(const Encoding& encoding) {
  return encoding.element == kInt8 && IsReal(encoding);
}

double InverseScale(float scale) {
  const float inverse = 1 / scale;
  return std::isnormal(inverse) ? inverse : 1.0 / scale;
}

Reals::Reals(void* data, const Encoding& encoding, int64_t pair)
    : data_(data),
      element_(encoding.element),
      rounds_(graph::IsInteger(element_)) {
  if (!encoding.quantized()) return;
  const float scale = encoding.quantization->scales[pair];
  scale_ = scale;
  inverse_scale_ =
      ElementSize(element_) <= 2 ? InverseScale(scale) : 1 / scale_;
  zero_point_ = encoding.quantization->zero_points[pair];
}

void Reals::SetSteps(int64_t index, double steps) const {
  if (rounds_) {
    if (std::isnan(steps)) steps = -std::numeric_limits<double>::infinity();
    // Narrow types pass through float, as they do in the tuned kernels.
    if (ElementSize(element_) <= 2) steps = static_cast<float>(steps);
    steps = std::rint(steps) + zero_point_;
  }
  StoreNumber(steps, data_, element_, index);
}

double StoredValue(double real, const Encoding& encoding) {
  alignas(double) std::byte stored[sizeof(double)];
  Reals(stored, encoding).Set(0, real);
  return LoadNumber(stored, encoding.element, 0);
}

}  // namespace weebill::ops::reference
