#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_VECTOR_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_VECTOR_H_

// The float microkernels are written once, over a struct `V` that each
// instruction set's file defines in its anonymous namespace:
//
//   using Vec = ...;
//   static constexpr int kLanes = ...;
//   Vec Load(const float*);          void Store(Vec, float*);
//   Vec Splat(float);                Vec MulAdd(Vec a, Vec b, Vec sum);
//   Vec AtLeast(Vec, Vec bound);     Vec AtMost(Vec, Vec bound);  // Keep NaN.
//
// `MulAdd` is one instruction of inline assembly, which keeps each sum in its
// register and the code in the order written. With the intrinsic, GCC 12 moves
// things about until the sums spill, and on NEON copies each lane first.
//
// Matrix products also need `+` and `-` on vectors, and these:
//
//   // For the first 1 to `kLanes - 1` lanes. The others load as zero.
//   Vec LoadFirst(const float*, int);   void StoreFirst(Vec, float*, int);
//   float SumLanes(Vec);
//
// Every function in the shared bodies is a template over `V`, so that no file
// shares code with one that is compiled for another instruction set.

#include <cstdint>

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define WEEBILL_UNROLL _Pragma("GCC unroll 32")

namespace weebill::ops {

// An index or a pointer that the optimiser cannot see through. It would
// otherwise work out offsets for every row or column before the loop, and keep
// most of them on the stack.
template <typename V, typename T>
[[gnu::always_inline]] inline T Hide(T value) {
  asm("" : "+r"(value));
  return value;
}

template <typename V, typename T>
[[gnu::always_inline]] inline T* Step(T* pointer, int64_t step) {
  return Hide<V>(pointer + step);
}

// Applies only the bounds that are finite. They take the same execution units
// as multiplications, so a short sum would feel the others.
template <typename V>
class Clamp {
 public:
  // The bounds stay in memory, since the sums need every register.
  Clamp(const float& min, const float& max)
      : min_(min == -__builtin_inff() ? nullptr : &min),
        max_(max == __builtin_inff() ? nullptr : &max) {}

  template <int kCount>
  [[gnu::always_inline]] void Apply(typename V::Vec (&values)[kCount]) const {
    if (min_ != nullptr) {
      const auto bound = V::Splat(*min_);
      WEEBILL_UNROLL
      for (int i = 0; i < kCount; ++i) values[i] = V::AtLeast(values[i], bound);
    }
    if (max_ != nullptr) {
      const auto bound = V::Splat(*max_);
      WEEBILL_UNROLL
      for (int i = 0; i < kCount; ++i) values[i] = V::AtMost(values[i], bound);
    }
  }

 private:
  const float* min_;
  const float* max_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_VECTOR_H_
