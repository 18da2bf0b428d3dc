#ifndef WEEBILL_TENSOR_H_
#define WEEBILL_TENSOR_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace weebill {

enum class ElementType {
  kFloat32,
  kFloat16,
  kFloat64,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kBool,
  kComplex64,
  kInt4,  // Weights only.
};

// NumPy's name, such as "float32".
const char* ElementTypeName(ElementType type);
size_t ElementSize(ElementType type);

template <typename T>
constexpr ElementType ElementTypeOf() {
  using enum ElementType;
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  constexpr bool kSigned = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>) return kBool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? kFloat32 : kFloat64;
  if (sizeof(T) == 1) return kSigned ? kInt8 : kUint8;
  if (sizeof(T) == 2) return kSigned ? kInt16 : kUint16;
  if (sizeof(T) == 4) return kSigned ? kInt32 : kUint32;
  return kSigned ? kInt64 : kUint64;
}

// The extents of a tensor. It never allocates.
class Shape {
 public:
  static constexpr int kMaxRank = 8;

  Shape() = default;  // A scalar's.
  // More than `kMaxRank` extents make a shape that is not `valid()`.
  Shape(std::span<const int64_t> extents)
      : rank_(static_cast<int>(std::min<size_t>(extents.size(), kMaxRank))),
        too_long_(extents.size() > kMaxRank) {
    std::copy_n(extents.begin(), rank_, extents_.begin());
  }
  Shape(std::initializer_list<int64_t> extents)
      : Shape(std::span(extents.begin(), extents.size())) {}
  Shape(const std::vector<int64_t>& extents) : Shape(std::span(extents)) {}

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return extents_[axis]; }
  const int64_t* begin() const { return extents_.data(); }
  const int64_t* end() const { return extents_.data() + rank_; }
  std::span<const int64_t> extents() const { return {begin(), end()}; }

  // At most `kMaxRank` extents, none negative, and at most 2^40 elements.
  bool valid() const;
  // 0 unless `valid()`.
  int64_t element_count() const;
  // Such as "[1, 224, 224, 3]".
  std::string ToString() const;

  bool operator==(const Shape&) const = default;

 private:
  std::array<int64_t, kMaxRank> extents_ = {};
  int rank_ = 0;
  bool too_long_ = false;
};

// A row-major tensor in memory that someone else owns. The memory must be
// aligned to the element, and may be longer than the shape needs.
class TensorView {
 public:
  TensorView() = default;
  TensorView(ElementType type, const Shape& shape, const void* data,
             size_t bytes)
      : type_(type), shape_(shape), data_(data), bytes_(bytes) {}
  // From a vector, array or span: `TensorView(pixels, {1, 224, 224, 3})`.
  template <std::ranges::contiguous_range Range>
    requires std::ranges::borrowed_range<Range>
  TensorView(Range&& elements, const Shape& shape)
      : TensorView(ElementTypeOf<std::ranges::range_value_t<Range>>(), shape,
                   std::ranges::data(elements),
                   std::span(elements).size_bytes()) {}

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  const void* data() const { return data_; }
  size_t bytes() const { return bytes_; }

  // The elements. Empty unless they are of type `T`.
  template <typename T>
  std::span<const T> elements() const {
    if (type_ != ElementTypeOf<T>()) return {};
    return {static_cast<const T*>(data_),
            std::min<size_t>(shape_.element_count(), bytes_ / sizeof(T))};
  }

 private:
  ElementType type_ = ElementType::kFloat32;
  Shape shape_;
  const void* data_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace weebill

#endif  // WEEBILL_TENSOR_H_
