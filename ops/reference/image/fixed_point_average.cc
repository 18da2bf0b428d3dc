#include <algorithm>
#include <bit>
#include <limits>

#include "ops/reference/image/pool.h"
#include "ops/reference/quantized/rescale.h"

namespace weebill::ops::reference {
namespace {

constexpr int64_t kAveragedChannels = 256;

template <typename T>
void AddPixel(const void* image, int64_t first, int64_t channels,
              uint32_t* __restrict sums) {
  const T* __restrict values = static_cast<const T*>(image) + first;
  int64_t c = 0;
  // Pieces of a fixed length, which compilers turn into vector code.
  for (; c + 16 <= channels; c += 16) {
    for (int i = 0; i < 16; ++i) sums[c + i] += values[c + i];
  }
  for (; c < channels; ++c) sums[c] += values[c];
}

template <typename T>
void StoreAverages(const uint32_t* sums, int64_t channels, int64_t taps,
                   const Tensor& output, int64_t first) {
  // The reciprocal is a little too large, so that ties go away from zero.
  const auto divisor =
      static_cast<uint32_t>(std::clamp<int64_t>(taps, 1, INT32_MAX));
  const int bits = std::bit_width(divisor - 1);
  const auto multiplier = static_cast<int32_t>(std::min<int64_t>(
      (((int64_t{1} << 30) + 1) << bits) / divisor, INT32_MAX));
  const int64_t zero_point = output.encoding->zero_point();
  T* averages = output.as<T>() + first;
  for (int64_t c = 0; c < channels; ++c) {
    averages[c] = static_cast<T>(std::clamp<int64_t>(
        zero_point + ApplyScale(static_cast<int32_t>(sums[c]), multiplier,
                                30 + bits, /*double_round=*/false),
        std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
}

}  // namespace

void FixedPointAverage(const PoolAxis& height, const PoolAxis& width,
                       const Tensor& input, const Tensor& output, Watch watch) {
  const bool bytes = input.element() == ElementType::kInt8;
  const auto add = bytes ? AddPixel<int8_t> : AddPixel<int16_t>;
  const auto store = bytes ? StoreAverages<int8_t> : StoreAverages<int16_t>;
  const int64_t channels = input.shape[3];
  const int64_t size = output.size();
  for (int64_t i = 0; i < size;) {
    const int64_t pixel = i / channels;
    const int64_t row = pixel / output.shape[2];
    const InsideTaps ys = height.Inside(row % output.shape[1]);
    const InsideTaps xs = width.Inside(pixel % output.shape[2]);
    const int64_t first_row = row / output.shape[1] * height.size + ys.first;
    const int64_t first = i % channels;
    const int64_t count = std::min(channels - first, kAveragedChannels);
    uint32_t sums[kAveragedChannels];
    std::fill_n(sums, count,
                static_cast<uint32_t>(ys.count * xs.count) *
                    static_cast<uint32_t>(-input.encoding->zero_point()));
    for (int64_t y = 0; y < ys.count; ++y) {
      if (watch.MustStop(xs.count * count)) return;
      const int64_t tap =
          (first_row + y * height.dilation) * width.size + xs.first;
      for (int64_t x = 0; x < xs.count; ++x) {
        add(input.data, (tap + x * width.dilation) * channels + first, count,
            sums);
      }
    }
    store(sums, count, ys.count * xs.count, output, i);
    i += count;
  }
}

}  // namespace weebill::ops::reference
