#ifndef WEEBILL_RUNNER_DATA_ARRAY_H_
#define WEEBILL_RUNNER_DATA_ARRAY_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "weebill/info.h"
#include "weebill/tensor.h"

namespace weebill::runner {

struct ValueRange {
  double lowest = 0;
  double highest = 0;

  double width() const { return highest - lowest; }
};

// Complex numbers count too.
bool IsFloat(ElementType type);
// What an integer type or bool can hold.
ValueRange RangeOf(ElementType type);
// The bytes of such an array. Fails if that is past the library's limit.
size_t ArrayBytes(ElementType type, std::span<const int64_t> extents);

// A row-major tensor that owns its memory. Unlike a `Shape`, it may have one
// axis more than the library allows, for a stream of runs.
class Array {
 public:
  // Zeros.
  Array(ElementType type, std::span<const int64_t> extents);
  // A copy.
  explicit Array(const TensorView& view);

  ElementType type() const { return type_; }
  const std::vector<int64_t>& extents() const { return extents_; }
  std::span<char> bytes() { return bytes_; }
  std::span<const char> bytes() const { return bytes_; }

  TensorView View() const;
  // What lies at one index of the leading axis.
  TensorView Row(int64_t row) const;
  void SetRow(int64_t row, const TensorView& view);

  // The array as a list of numbers, two for each complex element.
  size_t size() const;
  double Get(size_t index) const;
  // Rounds to the nearest value that the type holds. `value` is not NaN.
  void Set(size_t index, double value);

 private:
  ElementType type_;
  std::vector<int64_t> extents_;
  std::vector<char> bytes_;
};

// Converts NumPy's default types, float64 and int64, to the float32 or int32
// that is wanted. Any other array comes back as it is.
Array Narrowed(Array array, ElementType wanted, const std::string& path);

// The real number that an element of a tensor stands for.
double Dequantized(const Array& array, size_t index, const TensorInfo& info);

// All of those, as float64. Complex numbers stay as they are.
Array RealValues(const Array& array, const TensorInfo& info);
// The other way, for a tensor with at most one scale.
Array StoredValues(const Array& real, const TensorInfo& info);

// With `kDynamic` for a dynamic dimension.
std::vector<int64_t> SizesOf(const TensorInfo& info);
TensorInfo WithSizes(TensorInfo info, std::span<const int64_t> extents);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_ARRAY_H_
