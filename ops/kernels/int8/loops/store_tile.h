#ifndef WEEBILL_OPS_KERNELS_INT8_LOOPS_STORE_TILE_H_
#define WEEBILL_OPS_KERNELS_INT8_LOOPS_STORE_TILE_H_

// The loops in this folder are written once, and take each instruction set's
// arithmetic as a class. Such a class starts from one that has:
//
//   Sums, Floats           vectors of `kLanes` 32-bit lanes
//   Limits                 an output's zero point, min and max, as vectors
//   Sums Add(a, b)         wraps around
//   Sums Splat(value)
//   Sums Scale(sums, scales)          rounds to nearest, ties to even
//   Bytes Narrow(a, b, c, d, limits)  the int8 of four vectors, in order

#include <cstdint>
#include <cstring>

#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/output.h"

namespace weebill::ops {
namespace {

[[gnu::noinline]] inline void CopyRows(const int8_t* from, int64_t from_stride,
                                       int64_t rows, int64_t bytes, int8_t* to,
                                       int64_t to_stride) {
  for (int64_t row = 0; row < rows; ++row) {
    CopyFew(from + row * from_stride, bytes, to + row * to_stride);
  }
}

// The same output, from a later channel on.
inline Int8Output OutputFrom(Int8Output output, int64_t channel) {
  int element_size = 1;
  if (output.scales != nullptr) {
    output.scales += channel;
  } else if (output.fixed_point.kernel != nullptr) {
    output.fixed_point.multipliers += channel;
    output.fixed_point.shifts += channel;
  } else {
    element_size = sizeof(int32_t);
  }
  output.data = static_cast<int8_t*>(output.data) + channel * element_size;
  return output;
}

template <typename Simd, int kRows, int kVectors>
[[gnu::always_inline]] inline void StoreRequantized(
    typename Simd::Sums (&sums)[kRows][kVectors], const float* scales,
    const typename Simd::Limits& limits, int8_t* to, int64_t stride) {
  constexpr int kWidth = kVectors * Simd::kLanes;
  constexpr int kRowsAtOnce = 4 / kVectors;
  typename Simd::Floats factors[kVectors];
  WEEBILL_INT8_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    factors[v] = LoadAs<typename Simd::Floats>(scales + v * Simd::kLanes);
  }
  WEEBILL_INT8_UNROLL
  for (int first = 0; first < kRows; first += kRowsAtOnce) {
    typename Simd::Sums scaled[4];
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < 4; ++i) {
      scaled[i] = Simd::Scale(
          sums[Smaller(first + i / kVectors, kRows - 1)][i % kVectors],
          factors[i % kVectors]);
    }
    const auto bytes =
        Simd::Narrow(scaled[0], scaled[1], scaled[2], scaled[3], limits);
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < kRowsAtOnce; ++i) {
      if (first + i >= kRows) break;
      std::memcpy(to, reinterpret_cast<const int8_t*>(&bytes) + i * kWidth,
                  kWidth);
      to += stride;
    }
  }
}

// Stores the tiles of one strip of channels, of which `channels` are inside the
// output. That has no `fixed_point`.
template <typename Simd, int kVectors>
class StripWriter {
 public:
  [[gnu::always_inline]] StripWriter(const Int8Output& output, int64_t channel,
                                     int64_t channels)
      : limits_(output),
        scales_(output.scales != nullptr ? output.scales + channel : nullptr),
        element_size_(output.scales != nullptr ? 1 : 4),
        top_(static_cast<int8_t*>(output.data) + channel * element_size_),
        stride_(output.stride * element_size_),
        channels_(Smaller(channels, kWidth)) {}

  // Only `rows` of the tile's rows are inside the output.
  template <int kRows>
  [[gnu::always_inline]] void Store(
      typename Simd::Sums (&sums)[kRows][kVectors], int64_t row,
      int64_t rows = kRows) const {
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i)
      Pin(sums[i / kVectors][i % kVectors]);
    // A tile that overhangs the output goes through a buffer.
    int8_t buffer[kRows * kWidth * 4];
    const bool whole = rows >= kRows && channels_ == kWidth;
    int8_t* to = whole ? top_ + row * stride_ : buffer;
    const int64_t stride = whole ? stride_ : kWidth * 4;
    if (scales_ != nullptr) [[likely]] {
      StoreRequantized<Simd>(sums, scales_, limits_, to, stride);
    } else {
      WEEBILL_INT8_UNROLL
      for (int r = 0; r < kRows; ++r, to += stride) {
        WEEBILL_INT8_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          StoreAs(to + v * sizeof(sums[r][v]), sums[r][v]);
        }
      }
    }
    if (!whole) [[unlikely]] {
      CopyRows(buffer, kWidth * 4, Smaller(rows, kRows),
               channels_ * element_size_, top_ + row * stride_, stride_);
    }
  }

 private:
  static constexpr int kWidth = kVectors * Simd::kLanes;

  typename Simd::Limits limits_;
  const float* scales_;
  int64_t element_size_;
  int8_t* top_;
  int64_t stride_;
  int64_t channels_;
};

// Starts every row of a tile at its channels' offsets.
template <typename Sums, int kRows, int kVectors>
[[gnu::always_inline]] inline void StartTile(const int32_t* offsets,
                                             Sums (&sums)[kRows][kVectors]) {
  WEEBILL_INT8_UNROLL
  for (int i = 0; i < kRows * kVectors; ++i) {
    sums[i / kVectors][i % kVectors] =
        LoadAs<Sums>(offsets + i % kVectors * (sizeof(Sums) / 4));
  }
}

template <typename Simd, int kVectors>
[[gnu::always_inline]] inline void AddToRow(
    int32_t value, typename Simd::Sums (&sums)[kVectors]) {
  WEEBILL_INT8_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    sums[v] = Simd::Add(sums[v], Simd::Splat(value));
  }
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_LOOPS_STORE_TILE_H_
