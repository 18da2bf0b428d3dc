#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_ELEMENTS_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_ELEMENTS_H_

// Elements of any type as `double` or `int64_t`, so that a plain loop is
// written once.

#include <cstdint>

#include "ops/tensor.h"

namespace weebill::ops::reference {

float HalfToFloat(uint16_t half);
// Rounds to nearest, with ties to even.
uint16_t DoubleToHalf(double value);

// For integers and bool. A uint64 keeps its bits.
int64_t LoadInteger(const void* data, ElementType element, int64_t index);
// Keeps the low bits; a bool is true unless `value` is zero.
void StoreInteger(int64_t value, void* data, ElementType element,
                  int64_t index);

// The stored value; of a complex number, the real part.
double LoadNumber(const void* data, ElementType element, int64_t index);
// Integers round towards zero and saturate, and take NaN as zero.
void StoreNumber(double value, void* data, ElementType element, int64_t index);

// Whether the stored values are the numbers meant, and are integers or bool.
bool IsPlainInteger(const Encoding& encoding);
// Whether it is float, or has one scale.
bool IsReal(const Encoding& encoding);
bool IsPerTensorInt8(const Encoding& encoding);

// What quantizing multiplies by: the float nearest to 1 / scale, if that is a
// normal one.
double InverseScale(float scale);

// The real numbers that elements with one scale and zero point stand for.
class Reals {
 public:
  // `pair` says which scale and zero point.
  Reals(void* data, const Encoding& encoding, int64_t pair = 0);
  explicit Reals(const Tensor& tensor) : Reals(tensor.data, *tensor.encoding) {}

  double operator[](int64_t index) const {
    if (element_ == ElementType::kFloat32)
      return static_cast<const float*>(data_)[index];
    return (LoadNumber(data_, element_, index) - zero_point_) * scale_;
  }
  void Set(int64_t index, double real) const {
    SetSteps(index, real * inverse_scale_);
  }
  // Takes a multiple of the scale. Integers round to nearest with ties to even,
  // and saturate; NaN becomes the lowest.
  void SetSteps(int64_t index, double steps) const;

 private:
  void* data_;
  ElementType element_;
  bool rounds_;
  double scale_ = 1;
  double inverse_scale_ = 1;
  double zero_point_ = 0;
};

// The stored value that stands for `real`, in an encoding with one scale.
double StoredValue(double real, const Encoding& encoding);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_ELEMENTS_H_
