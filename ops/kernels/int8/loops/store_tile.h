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
//
// It may also name two scalers as in `rescale.h`, for shifts above 31. Tiles
// then apply fixed-point scales in registers, which spares a second pass over
// the sums but takes some 20 KB of code. x86 does so, and Arm, where size
// counts more, does not.
//
//   TileScaler             takes all of those
//   QuickScaler            rounds negative values as positive ones, and its
//                          `Set` returns false for scales that it cannot apply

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

template <typename Simd>
concept HasTileScaler = requires { typename Simd::TileScaler; };

// Whether a `StripWriter` can finish the sums. If not, they need a second pass.
template <typename Simd>
bool FinishesInTiles(const Int8Output& output) {
  const FixedPointScales& scales = output.fixed_point;
  return scales.kernel == nullptr ||
         (HasTileScaler<Simd> && scales.shifts_above_31);
}

// The fixed-point scales of a strip of channels, where tiles apply them.
template <typename Simd, int kVectors>
struct StripScalers {
  StripScalers(const Int8Output& /*output*/, int64_t /*channel*/) {}
};

template <HasTileScaler Simd, int kVectors>
struct StripScalers<Simd, kVectors> {
  [[gnu::always_inline]] StripScalers(const Int8Output& output,
                                      int64_t channel) {
    if (output.fixed_point.kernel != nullptr) Set(output, channel);
  }
  // Out of line, so that they wait in memory and leave the sums the registers.
  [[gnu::noinline, gnu::flatten]] void Set(const Int8Output& output,
                                           int64_t channel) {
    const FixedPointScales& scales = output.fixed_point;
    // After a ReLU, how negative values round makes no difference.
    is_quick = !scales.double_round || output.min >= output.zero_point;
    const auto set = [&](auto& scaler, int v) {
      const int64_t first = channel + v * Simd::kLanes;
      return scaler.Set(scales.multipliers + first, scales.shifts + first,
                        scales.double_round);
    };
    for (int v = 0; is_quick && v < kVectors; ++v) is_quick = set(quick[v], v);
    for (int v = 0; !is_quick && v < kVectors; ++v) set(general[v], v);
  }

  typename Simd::QuickScaler quick[kVectors];
  typename Simd::TileScaler general[kVectors];
  bool is_quick;
};

// `scale(sums, v)` takes a vector from column `v` of the tile.
template <typename Simd, int kRows, int kVectors, typename Scale>
[[gnu::always_inline]] inline void StoreRequantized(
    typename Simd::Sums (&sums)[kRows][kVectors], Scale scale,
    const typename Simd::Limits& limits, int8_t* to, int64_t stride) {
  constexpr int kWidth = kVectors * Simd::kLanes;
  constexpr int kRowsAtOnce = 4 / kVectors;
  WEEBILL_INT8_UNROLL
  for (int first = 0; first < kRows; first += kRowsAtOnce) {
    typename Simd::Sums scaled[4];
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < 4; ++i) {
      scaled[i] =
          scale(sums[Smaller(first + i / kVectors, kRows - 1)][i % kVectors],
                i % kVectors);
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
// output. That passes `FinishesInTiles`, and needs `scalers` for `fixed_point`.
template <typename Simd, int kVectors>
class StripWriter {
 public:
  [[gnu::always_inline]] StripWriter(
      const Int8Output& output, int64_t channel, int64_t channels,
      const StripScalers<Simd, kVectors>* scalers = nullptr)
      : limits_(output),
        scalers_(HasTileScaler<Simd> && output.fixed_point.kernel != nullptr
                     ? scalers
                     : nullptr),
        scales_(output.scales != nullptr ? output.scales + channel : nullptr),
        element_size_(scales_ != nullptr || scalers_ != nullptr ? 1 : 4),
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
      StoreScaled(sums, to, stride);
    } else if (scalers_ != nullptr) {
      if constexpr (HasTileScaler<Simd>) StoreRescaled(sums, to, stride);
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
  using Sums = typename Simd::Sums;
  static constexpr int kWidth = kVectors * Simd::kLanes;

  template <int kRows>
  [[gnu::always_inline]] void StoreScaled(Sums (&sums)[kRows][kVectors],
                                          int8_t* to, int64_t stride) const {
    typename Simd::Floats factors[kVectors];
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      factors[v] = LoadAs<typename Simd::Floats>(scales_ + v * Simd::kLanes);
    }
    StoreRequantized<Simd>(
        sums, [&](Sums x, int v) { return Simd::Scale(x, factors[v]); },
        limits_, to, stride);
  }

  template <int kRows>
  [[gnu::always_inline]] void StoreRescaled(Sums (&sums)[kRows][kVectors],
                                            int8_t* to, int64_t stride) const {
    const auto& scalers = *scalers_;
    if (scalers.is_quick) {
      StoreRequantized<Simd>(
          sums, [&](Sums x, int v) { return scalers.quick[v](x); }, limits_, to,
          stride);
    } else {
      StoreRequantized<Simd>(
          sums, [&](Sums x, int v) { return scalers.general[v](x); }, limits_,
          to, stride);
    }
  }

  typename Simd::Limits limits_;
  const StripScalers<Simd, kVectors>* scalers_;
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
