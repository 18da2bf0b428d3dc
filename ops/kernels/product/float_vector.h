#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_VECTOR_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_VECTOR_H_

// The float microkernels are written once, over a struct `V` that each
// instruction set's file defines in its anonymous namespace:
//
//   using Vec = ...;
//   static constexpr int kLanes = ...;   static constexpr int kRegisters = ...;
//   Vec Load(const float*);          void Store(Vec, float*);
//   Vec Splat(float);                Vec MulAdd(Vec a, Vec b, Vec sum);
//   Vec AtLeast(Vec, Vec bound);     Vec AtMost(Vec, Vec bound);  // Keep NaN.
//
// `MulAdd` is one instruction of inline assembly, which keeps each sum in its
// register and the code in the order written. With the intrinsic, GCC 12 moves
// things about until the sums spill, and on NEON copies each lane first.
//
// Matrix products also need `+`, `-` and `*` on vectors, and these:
//
//   // For the first 1 to `kLanes - 1` lanes. The others load as zero.
//   Vec LoadFirst(const float*, int);   void StoreFirst(Vec, float*, int);
//   float SumLanes(Vec);
//   Vec Leak(Vec x, Vec slope);  // x * slope where x is negative.
//
// Every function in the shared bodies is a template over `V`, so that no file
// shares code with one that is compiled for another instruction set.

#include <cstdint>
#include <type_traits>

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define WEEBILL_UNROLL _Pragma("GCC unroll 64")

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

template <typename V, typename T>
[[gnu::always_inline]] inline T* BytesOn(T* pointer, int64_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(pointer) + bytes);
}

// `sum + a * b`, in one instruction where the load can be part of it.
template <typename V>
[[gnu::always_inline]] inline typename V::Vec MulAddFrom(typename V::Vec a,
                                                         const float* b,
                                                         typename V::Vec sum) {
  if constexpr (requires { V::MulAddFrom(a, b, sum); }) {
    return V::MulAddFrom(a, b, sum);
  } else {
    return V::MulAdd(a, V::Load(b), sum);
  }
}

// Only finite bounds are applied. They take the same execution units as
// multiplications, so a short sum would feel the others.
struct Bounds {
  float min;
  float max;
  bool has_min;
  bool has_max;
};

template <typename V>
[[gnu::always_inline]] inline Bounds BoundsOf(float min, float max) {
  return {min, max, min != -__builtin_inff(), max != __builtin_inff()};
}

template <typename V, int kCount>
[[gnu::always_inline]] inline void Clamp(const Bounds& bounds,
                                         typename V::Vec (&values)[kCount]) {
  if (bounds.has_min) {
    const auto bound = V::Splat(bounds.min);
    WEEBILL_UNROLL
    for (int i = 0; i < kCount; ++i) values[i] = V::AtLeast(values[i], bound);
  }
  if (bounds.has_max) {
    const auto bound = V::Splat(bounds.max);
    WEEBILL_UNROLL
    for (int i = 0; i < kCount; ++i) values[i] = V::AtMost(values[i], bound);
  }
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_VECTOR_H_
