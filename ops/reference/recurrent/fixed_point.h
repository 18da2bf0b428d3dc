#ifndef WEEBILL_OPS_REFERENCE_RECURRENT_FIXED_POINT_H_
#define WEEBILL_OPS_REFERENCE_RECURRENT_FIXED_POINT_H_

// The integer arithmetic of recurrent operators. One step of difference would
// feed back and grow, so it rounds exactly as LiteRT does, and not in float as
// other operators do.

#include <algorithm>
#include <cstdint>
#include <limits>

namespace weebill::ops::reference {

template <typename T>
T Saturate(int64_t value) {
  return static_cast<T>(std::clamp<int64_t>(
      value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// value / 2^bits, with ties away from zero.
inline int64_t RoundedShift(int64_t value, int bits) {
  if (bits == 0) return value;
  return (value + (int64_t{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits;
}

// Multiplies by a real factor, held as 31 bits and a shift.
class Rescaler {
 public:
  Rescaler() = default;
  // `factor` is finite and not negative.
  explicit Rescaler(double factor);

  int64_t operator()(int32_t value) const {
    const int64_t widened = Saturate<int32_t>(int64_t{value} << left_shift_);
    return RoundedShift((widened * multiplier_ + (1 << 30)) >> 31,
                        right_shift_);
  }

 private:
  int64_t multiplier_ = 0;
  int left_shift_ = 0;
  int right_shift_ = 0;
};

// Gates go into their activations with this many bits before the point.
inline constexpr int kGateIntegerBits = 3;
// Activations give numbers in -1..1, with this many bits after the point.
inline constexpr int kFractionBits = 15;
inline constexpr int16_t kAlmostOne = std::numeric_limits<int16_t>::max();

// `input` has `integer_bits` before the point, at most 6, and may be `output`.
void FixedSigmoid(const int16_t* input, int integer_bits, int64_t count,
                  int16_t* output);
void FixedTanh(const int16_t* input, int integer_bits, int64_t count,
               int16_t* output);

// A layer norm, in place. One step of `weights` is `weight_scale`, and one of
// `bias` is 1024 times less. The result has `kGateIntegerBits`.
void FixedNormalize(const int16_t* weights, const int32_t* bias,
                    float weight_scale, int64_t count, int16_t* values);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_RECURRENT_FIXED_POINT_H_
