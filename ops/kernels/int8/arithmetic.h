#ifndef WEEBILL_OPS_KERNELS_INT8_ARITHMETIC_H_
#define WEEBILL_OPS_KERNELS_INT8_ARITHMETIC_H_

// Small functions that each file compiles for its own instruction set.

#include <cstdint>
#include <cstring>

#include "ops/kernels/inner_loop.h"

// Keeps the arrays that a short loop walks in registers.
#define WEEBILL_INT8_UNROLL _Pragma("GCC unroll 32")

// For a function that holds an inner loop. On Arm, GCC's scheduling would cost
// it registers, by moving all the loads to the top.
#if defined(__clang__) || defined(__x86_64__)
#define WEEBILL_INT8_INNER_LOOP \
  [[gnu::noinline, gnu::flatten]] WEEBILL_KEEP_SUMS_IN_PLACE
#else
#define WEEBILL_INT8_INNER_LOOP \
  [[gnu::noinline, gnu::flatten, gnu::optimize("no-schedule-insns")]]
#endif

namespace weebill::ops {
namespace {

constexpr int64_t RoundUpTo(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

constexpr int64_t Smaller(int64_t a, int64_t b) { return a < b ? a : b; }

template <typename T>
[[gnu::always_inline]] inline T LoadAs(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
[[gnu::always_inline]] inline void StoreAs(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// Hides where a vector came from, at no cost. The compiler then neither moves
// work across this point, nor keeps copies of the vector in other types.
template <typename Vector>
[[gnu::always_inline]] inline void Pin([[maybe_unused]] Vector& vector) {
#if defined(__x86_64__) || defined(__aarch64__)
  Vector value = vector;
#if defined(__x86_64__)
  asm volatile("" : "+v"(value));
#else
  asm volatile("" : "+w"(value));
#endif
  vector = value;
#endif
}

// Cheaper than a call to memcpy for a few bytes.
inline void CopyFew(const int8_t* from, int64_t count, int8_t* to) {
  for (; count >= 16; count -= 16, from += 16, to += 16) {
    std::memcpy(to, from, 16);
  }
  WEEBILL_INT8_UNROLL
  for (int shift = 3; shift >= 0; --shift) {
    const int piece = 1 << shift;
    if ((count & piece) == 0) continue;
    std::memcpy(to, from, piece);
    from += piece;
    to += piece;
  }
}

inline int64_t SumBytes(const int8_t* bytes, int64_t count) {
  int64_t sum = 0;
  int64_t i = 0;
  // Pieces of a fixed length, which compilers turn into vector code.
  for (; i + 16 <= count; i += 16) {
    int16_t piece = 0;
    for (int j = 0; j < 16; ++j) piece += bytes[i + j];
    sum += piece;
  }
  for (; i < count; ++i) sum += bytes[i];
  return sum;
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_ARITHMETIC_H_
