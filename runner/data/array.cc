#include "runner/data/array.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "runner/error.h"
#include "runner/text.h"
#include "weebill/model.h"

namespace weebill::runner {
namespace {

constexpr int kHalfMantissaBits = 10;
constexpr int kHalfLowestExponent = -14;
constexpr uint16_t kHalfSign = 0x8000;
constexpr uint16_t kHalfInfinity = 0x7c00;

double FromHalf(uint16_t bits) {
  const int unsigned_bits = bits & ~kHalfSign;
  const int steps = std::max((unsigned_bits >> kHalfMantissaBits) - 1, 0);
  double magnitude =
      std::ldexp(unsigned_bits - (steps << kHalfMantissaBits),
                 steps + kHalfLowestExponent - kHalfMantissaBits);
  if (unsigned_bits == kHalfInfinity) magnitude = INFINITY;
  if (unsigned_bits > kHalfInfinity) magnitude = NAN;
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

uint16_t ToHalf(double value) {
  constexpr double kLargestHalf = 65504;
  const double magnitude = std::min(std::abs(value), kLargestHalf);
  const int exponent = std::max(std::ilogb(magnitude), kHalfLowestExponent);
  const int mantissa =
      std::lrint(std::ldexp(magnitude, kHalfMantissaBits - exponent));
  return (value < 0 ? kHalfSign : 0) + mantissa +
         ((exponent - kHalfLowestExponent) << kHalfMantissaBits);
}

// Calls `visit` with a zero of the C++ type that stores the type's numbers.
template <typename Visitor>
auto WithStorage(ElementType type, Visitor visit) {
  using enum ElementType;
  if (type == kFloat32 || type == kComplex64) return visit(float{});
  if (type == kFloat64) return visit(double{});
  if (type == kInt8) return visit(int8_t{});
  if (type == kInt16) return visit(int16_t{});
  if (type == kUint16 || type == kFloat16) return visit(uint16_t{});
  if (type == kInt32) return visit(int32_t{});
  if (type == kUint32) return visit(uint32_t{});
  if (type == kInt64) return visit(int64_t{});
  if (type == kUint64) return visit(uint64_t{});
  return visit(uint8_t{});
}

template <typename T>
T Nearest(double value) {
  using Limits = std::numeric_limits<T>;
  if (std::is_integral_v<T>) value = std::nearbyint(value);
  if (value <= static_cast<double>(Limits::lowest())) return Limits::lowest();
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<T>(value);
}

// Unlike `Array::Set`, it keeps infinities and NaN, and refuses what is too
// large.
template <typename Wide, typename Narrow>
Array Convert(const Array& wide, const std::string& path) {
  using Limits = std::numeric_limits<Narrow>;
  Array narrow(ElementTypeOf<Narrow>(), wide.extents());
  for (size_t i = 0; i < wide.size(); ++i) {
    Wide value;
    std::memcpy(&value, &wide.bytes()[i * sizeof(Wide)], sizeof(Wide));
    if (std::isfinite(value) &&
        (value < Limits::lowest() || value > Limits::max())) {
      throw Failure(Cat(path, " holds ", value, ", which does not fit the ",
                        ElementTypeName(narrow.type()), " input"));
    }
    const auto converted = static_cast<Narrow>(value);
    std::memcpy(&narrow.bytes()[i * sizeof(Narrow)], &converted,
                sizeof(Narrow));
  }
  return narrow;
}

}  // namespace

bool IsFloat(ElementType type) {
  using enum ElementType;
  return type == kFloat32 || type == kFloat16 || type == kFloat64 ||
         type == kComplex64;
}

ValueRange RangeOf(ElementType type) {
  if (type == ElementType::kBool) return {0, 1};
  return WithStorage(type, []<typename T>(T) {
    return ValueRange{static_cast<double>(std::numeric_limits<T>::lowest()),
                      static_cast<double>(std::numeric_limits<T>::max())};
  });
}

size_t ArrayBytes(ElementType type, std::span<const int64_t> extents) {
  if (std::ranges::count(extents, 0) > 0) return 0;
  const size_t limit = Limits().max_memory_bytes;
  size_t bytes = ElementSize(type);
  for (const int64_t extent : extents) {
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > limit) {
      throw Failure(Cat("an array of ", ElementTypeName(type), " ",
                        ShapeText(extents), " is past the limit of ",
                        BytesText(limit)));
    }
  }
  return bytes;
}

Array::Array(ElementType type, std::span<const int64_t> extents)
    : type_(type),
      extents_(extents.begin(), extents.end()),
      bytes_(ArrayBytes(type, extents)) {}

Array::Array(const TensorView& view)
    : Array(view.type(), view.shape().extents()) {
  std::copy_n(static_cast<const char*>(view.data()), bytes_.size(),
              bytes_.data());
}

TensorView Array::View() const {
  return {type_, extents_, bytes_.data(), bytes_.size()};
}

TensorView Array::Row(int64_t row) const {
  const size_t row_bytes = bytes_.size() / extents_[0];
  return {type_, std::span(extents_).subspan(1),
          bytes_.data() + row * row_bytes, row_bytes};
}

void Array::SetRow(int64_t row, const TensorView& view) {
  const size_t row_bytes = bytes_.size() / extents_[0];
  std::copy_n(static_cast<const char*>(view.data()), row_bytes,
              bytes_.data() + row * row_bytes);
}

size_t Array::size() const {
  return WithStorage(type_,
                     [&](auto zero) { return bytes_.size() / sizeof(zero); });
}

double Array::Get(size_t index) const {
  const double stored = WithStorage(type_, [&](auto value) {
    std::memcpy(&value, &bytes_[index * sizeof(value)], sizeof(value));
    return static_cast<double>(value);
  });
  return type_ == ElementType::kFloat16 ? FromHalf(stored) : stored;
}

void Array::Set(size_t index, double value) {
  if (type_ == ElementType::kFloat16) value = ToHalf(value);
  if (type_ == ElementType::kBool) value = std::min(value, 1.0);
  WithStorage(type_, [&]<typename T>(T) {
    const T stored = Nearest<T>(value);
    std::memcpy(&bytes_[index * sizeof(T)], &stored, sizeof(T));
  });
}

Array Narrowed(Array array, ElementType wanted, const std::string& path) {
  using enum ElementType;
  if (array.type() == kFloat64 && wanted == kFloat32) {
    return Convert<double, float>(array, path);
  }
  if (array.type() == kInt64 && wanted == kInt32) {
    return Convert<int64_t, int32_t>(array, path);
  }
  return array;
}

double Dequantized(const Array& array, size_t index, const TensorInfo& info) {
  const auto& [scales, zero_points, axis, block_size] = info.quantization;
  if (scales.empty()) return array.Get(index);
  // Axes count from the end, since a stream adds one in front.
  size_t channel = index / std::max(block_size, 1);
  if (scales.size() > 1 && block_size == 0) {
    const size_t later_axes = info.shape.size() - 1 - axis;
    for (const int64_t extent : std::span(array.extents()).last(later_axes)) {
      channel /= extent;
    }
  }
  const int32_t zero_point =
      zero_points.empty() ? 0 : zero_points[channel % zero_points.size()];
  return scales[channel % scales.size()] * (array.Get(index) - zero_point);
}

Array RealValues(const Array& array, const TensorInfo& info) {
  if (array.type() == ElementType::kComplex64) return array;
  Array real(ElementType::kFloat64, array.extents());
  for (size_t i = 0, count = real.size(); i < count; ++i) {
    const double value = Dequantized(array, i, info);
    std::memcpy(&real.bytes()[i * sizeof(value)], &value, sizeof(value));
  }
  return real;
}

Array StoredValues(const Array& real, const TensorInfo& info) {
  const Quantization& quantization = info.quantization;
  const double scale = quantization.scales.empty() ? 1 : quantization.scales[0];
  const double zero_point =
      quantization.zero_points.empty() ? 0 : quantization.zero_points[0];
  Array stored(info.type, real.extents());
  for (size_t i = 0, count = std::min(real.size(), stored.size()); i < count;
       ++i) {
    const double value = real.Get(i) / scale + zero_point;
    stored.Set(i, std::isnan(value) ? zero_point : value);
  }
  return stored;
}

std::vector<int64_t> SizesOf(const TensorInfo& info) {
  std::vector<int64_t> sizes;
  sizes.reserve(info.shape.size());
  for (const Dimension& dimension : info.shape) sizes.push_back(dimension.size);
  return sizes;
}

TensorInfo WithSizes(TensorInfo info, std::span<const int64_t> extents) {
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    info.shape[axis].size = extents[axis];
  }
  return info;
}

}  // namespace weebill::runner
