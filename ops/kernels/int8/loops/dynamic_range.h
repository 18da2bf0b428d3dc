#ifndef WEEBILL_OPS_KERNELS_INT8_LOOPS_DYNAMIC_RANGE_H_
#define WEEBILL_OPS_KERNELS_INT8_LOOPS_DYNAMIC_RANGE_H_

#include <cstdint>
#include <cstring>

#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/dynamic_range.h"
#include "ops/kernels/int8/output.h"

namespace weebill::ops {
namespace {

// Written with the compiler's vectors. `Simd` also names `Signed`, a vector of
// int32, and its `Sums` are unsigned.
template <typename Simd>
class DynamicRangeLoops {
 public:
  static void ExtendRange(const float* values, int64_t count, float& min,
                          float& max) {
    Floats low[2] = {Floats{} + min, Floats{} + min};
    Floats high[2] = {Floats{} + max, Floats{} + max};
    int64_t i = 0;
    for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
      WEEBILL_INT8_UNROLL
      for (int v = 0; v < 2; ++v) {
        const auto x = LoadAs<Floats>(values + i + v * kLanes);
        low[v] = Min(x, low[v]);
        high[v] = Max(x, high[v]);
      }
    }
    const Floats lows = Min(low[0], low[1]);
    const Floats highs = Max(high[0], high[1]);
    float least = min;
    float most = max;
    for (int lane = 0; lane < kLanes; ++lane) {
      least = Min(lows[lane], least);
      most = Max(highs[lane], most);
    }
    for (; i < count; ++i) {
      least = Min(values[i], least);
      most = Max(values[i], most);
    }
    min = least;
    max = most;
  }

  static void Quantize(const float* values, int64_t count, float factor,
                       float zero_point, int8_t* output) {
    constexpr int kStep = 4 * kLanes;
    int64_t i = 0;
    for (; i + kStep <= count; i += kStep) {
      StoreAs(output + i, QuantizeFour(values + i, factor, zero_point));
    }
    if (i == count) return;
    float rest[kStep] = {};
    std::memcpy(rest, values + i, (count - i) * sizeof(float));
    const auto bytes = QuantizeFour(rest, factor, zero_point);
    CopyFew(reinterpret_cast<const int8_t*>(&bytes), count - i, output + i);
  }

  static void ToFloats(const SumsToFloats& arguments) {
    const SumsToFloats tile = arguments;  // A copy, which no store can change.
    for (int64_t row = 0; row < tile.rows; ++row) {
      auto* data = static_cast<float*>(tile.data) + row * tile.stride;
      const float scale = tile.scales[row * tile.row_step];
      const int32_t zero_point = tile.zero_points[row * tile.row_step];
      int64_t c = 0;
      for (; c + kLanes <= tile.channels; c += kLanes) {
        StoreAs(data + c,
                Finish(tile, LoadAs<Sums>(data + c), c, scale, zero_point));
      }
      if (c == tile.channels) continue;
      const size_t bytes = (tile.channels - c) * sizeof(float);
      Sums rest = {};
      std::memcpy(&rest, data + c, bytes);
      const Floats results = Finish(tile, rest, c, scale, zero_point);
      std::memcpy(data + c, &results, bytes);
    }
  }

 private:
  using Floats = typename Simd::Floats;
  using Signed = typename Simd::Signed;
  using Sums = typename Simd::Sums;
  static constexpr int kLanes = Simd::kLanes;

  // These give `b` if either is NaN.
  template <typename T>
  static T Min(T a, T b) {
    return a < b ? a : b;
  }
  template <typename T>
  static T Max(T a, T b) {
    return a > b ? a : b;
  }

  static auto QuantizeFour(const float* values, float factor,
                           float zero_point) {
    Sums rounded[4];
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < 4; ++v) {
      Floats x = LoadAs<Floats>(values + v * kLanes) * factor + zero_point;
      x = Min(Max(x, Floats{} - 128), Floats{} + 127);
      // With truncation, 2x - x is x rounded with ties away from zero.
      rounded[v] =
          reinterpret_cast<Sums>(__builtin_convertvector(x + x, Signed) -
                                 __builtin_convertvector(x, Signed));
    }
    return Simd::Narrow(rounded[0], rounded[1], rounded[2], rounded[3],
                        typename Simd::Limits(Int8Output{}));
  }

  [[gnu::always_inline]] static Floats Finish(const SumsToFloats& tile,
                                              Sums sums, int64_t channel,
                                              float scale, int32_t zero_point) {
    const auto weight_sums =
        LoadAs<Sums>(static_cast<const int32_t*>(tile.weight_sums) + channel);
    Floats x;
    if (tile.weight_scales != nullptr) {
      x = Simd::ToFloats(sums -
                         weight_sums * static_cast<uint32_t>(zero_point)) *
          (LoadAs<Floats>(tile.weight_scales + channel) * scale);
    } else {
      x = (reinterpret_cast<Floats>(sums) -
           reinterpret_cast<Floats>(weight_sums) *
               static_cast<float>(zero_point)) *
          scale;
    }
    x += LoadAs<Floats>(tile.bias + channel);
    return Min(Floats{} + tile.max, Max(Floats{} + tile.min, x));
  }
};

template <typename Simd>
constexpr DynamicRangeKernel DynamicRangeRow(const char* name, Isa isa) {
  using Loops = DynamicRangeLoops<Simd>;
  return {name, isa, Loops::ExtendRange, Loops::Quantize, Loops::ToFloats};
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_LOOPS_DYNAMIC_RANGE_H_
