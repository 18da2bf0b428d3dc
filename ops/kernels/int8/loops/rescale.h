#ifndef WEEBILL_OPS_KERNELS_INT8_LOOPS_RESCALE_H_
#define WEEBILL_OPS_KERNELS_INT8_LOOPS_RESCALE_H_

// A scaler holds the fixed-point scales of one vector of channels:
//
//   void Set(const int32_t* multipliers, const int32_t* shifts, double_round)
//   Sums operator()(Sums values) const
//
// Beyond what `store_tile.h` lists, the instruction set's class has
//
//   void Widen(const int8_t* sixteen, int32_t zero_point, int shift, int32_t*)

#include <cstdint>
#include <cstring>

#include "ops/kernels/int8/loops/store_tile.h"
#include "ops/kernels/int8/rescale.h"

namespace weebill::ops {
namespace {

// Scales four vectors, which are 16 channels of one or more rows.
template <typename Simd, typename Scaler, int kVectors, typename Result>
[[gnu::always_inline]] inline void RescaleQuad(
    const Scaler (&scalers)[kVectors], const typename Simd::Limits& limits,
    const int32_t* from, int64_t from_stride, Result* to, int64_t to_stride) {
  using Sums = typename Simd::Sums;
  Sums scaled[4];
  WEEBILL_INT8_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int row = i / kVectors;
    const int channel = i % kVectors * Simd::kLanes;
    scaled[i] =
        scalers[i % kVectors](LoadAs<Sums>(from + row * from_stride + channel));
    if (sizeof(Result) > 1) StoreAs(to + row * to_stride + channel, scaled[i]);
  }
  if (sizeof(Result) > 1) return;
  const auto bytes =
      Simd::Narrow(scaled[0], scaled[1], scaled[2], scaled[3], limits);
  WEEBILL_INT8_UNROLL
  for (int row = 0; row < 4 / kVectors; ++row) {
    std::memcpy(
        to + row * to_stride,
        reinterpret_cast<const int8_t*>(&bytes) + row * kInt8PanelChannels,
        kInt8PanelChannels);
  }
}

// Goes down each strip of 16 channels, whose scales stay in registers.
template <typename Simd, typename Scaler, typename Result>
[[gnu::flatten]] void RescaleStrips(const RescaleRows& rows) {
  constexpr int kVectors = kInt8PanelChannels / Simd::kLanes;
  constexpr int kRowsAtOnce = 4 / kVectors;
  const RescaleRows in = rows;  // Which no store can change.
  const typename Simd::Limits limits(in.output);
  const FixedPointScales& scales = in.output.fixed_point;
  // Too few rows are taken singly, each several times over.
  const bool few = kRowsAtOnce > 1 && in.rows < kRowsAtOnce;
  const int64_t step = few ? 1 : kRowsAtOnce;
  for (int64_t first = 0; first < in.channels; first += kInt8PanelChannels) {
    Scaler scalers[kVectors];
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const int64_t channel = first + v * Simd::kLanes;
      scalers[v].Set(scales.multipliers + channel, scales.shifts + channel,
                     scales.double_round);
    }
    int64_t from = first;
    int64_t to = first;
    for (int64_t left = in.rows;; left = step) {
      do {
        RescaleQuad<Simd>(scalers, limits, in.values + from,
                          few ? 0 : in.stride,
                          static_cast<Result*>(in.output.data) + to,
                          few ? 0 : in.output.stride);
        from += step * in.stride;
        to += step * in.output.stride;
        left -= step;
      } while (left >= step);
      if (kRowsAtOnce == 1 || left == 0) break;
      // The last step overlaps the one before.
      from -= (step - left) * in.stride;
      to -= (step - left) * in.output.stride;
    }
  }
}

template <typename Simd>
[[gnu::flatten]] void WidenBytes(const int8_t* input, int64_t count,
                                 int32_t zero_point, int shift,
                                 int32_t* output) {
  int64_t i = 0;
  for (; i + 16 <= count; i += 16) {
    Simd::Widen(input + i, zero_point, shift, output + i);
  }
  for (; i < count; ++i) output[i] = (input[i] - zero_point) << shift;
}

template <typename Simd, typename Any, typename Once = Any,
          typename Twice = Any, typename Rectified = Twice>
constexpr RescaleKernel RescaleRow(const char* name, Isa isa) {
  return {name,
          isa,
          RescaleStrips<Simd, Any, int8_t>,
          RescaleStrips<Simd, Any, int32_t>,
          RescaleStrips<Simd, Once, int8_t>,
          RescaleStrips<Simd, Twice, int8_t>,
          RescaleStrips<Simd, Twice, int32_t>,
          RescaleStrips<Simd, Rectified, int8_t>,
          WidenBytes<Simd>};
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_LOOPS_RESCALE_H_
