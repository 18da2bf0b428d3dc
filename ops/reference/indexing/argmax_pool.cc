#include "ops/reference/indexing/argmax_pool.h"

#include <algorithm>
#include <limits>

#include "ops/reference/movement/positions.h"

namespace weebill::ops::reference {
namespace {

float* Pixel(const Tensor& image, int64_t batch, int64_t y, int64_t x) {
  const Extents shape = image.shape;
  return image.as<float>() + ((batch * shape[1] + y) * shape[2] + x) * shape[3];
}

}  // namespace

void ArgMaxPool(const Tensor& input, ArgMaxPoolAxis rows,
                ArgMaxPoolAxis columns, const Tensor& values,
                const Tensor& taps, Watch watch) {
  // So that a tap survives a conversion that rounds down.
  constexpr float kTapMargin = 0.1f;
  const int64_t channels = input.shape[3];
  const int64_t count = values.size();
  std::fill_n(values.as<float>(), count, std::numeric_limits<float>::lowest());
  std::fill_n(taps.as<float>(), count, kTapMargin);
  PerAxis at = {};
  for (int64_t i = 0; i < count; i += channels) {
    float* best = values.as<float>() + i;
    float* best_tap = taps.as<float>() + i;
    const int64_t top = at[1] * rows.stride - rows.pad_before;
    const int64_t left = at[2] * columns.stride - columns.pad_before;
    const int64_t right = std::min(left + columns.taps, input.shape[2]);
    const bool has_columns = right > std::max<int64_t>(left, 0);
    const int64_t bottom =
        has_columns ? std::min(top + rows.taps, input.shape[1]) : 0;
    for (int64_t y = std::max<int64_t>(top, 0); y < bottom; ++y) {
      for (int64_t x = std::max<int64_t>(left, 0); x < right; ++x) {
        if (watch.MustStop(channels)) return;
        const float* pixel = Pixel(input, at[0], y, x);
        const float tap = (y - top) * columns.taps + (x - left) + kTapMargin;
        for (int64_t c = 0; c < channels; ++c) {
          best_tap[c] = pixel[c] > best[c] ? tap : best_tap[c];
          best[c] = std::max(best[c], pixel[c]);
        }
      }
    }
    Advance(values.shape.first(3), at);
  }
}

absl::Status MaxUnpool(const Tensor& values, const Tensor& taps,
                       ArgMaxPoolAxis rows, ArgMaxPoolAxis columns,
                       const Tensor& output) {
  std::fill_n(output.as<float>(), output.size(), 0.0f);
  const int64_t window = rows.taps * columns.taps;
  const int64_t count = values.size();
  PerAxis at = {};
  for (int64_t i = 0; i < count; ++i, Advance(values.shape, at)) {
    const float given = taps.as<float>()[i];
    if (!(given >= 0 && given < static_cast<double>(window))) {
      return Invalid("a place in the window is ", given,
                     ", but must be at least 0 and below ", window);
    }
    const auto tap = static_cast<int64_t>(given);
    const int64_t y =
        at[1] * rows.stride - rows.pad_before + tap / columns.taps;
    const int64_t x =
        at[2] * columns.stride - columns.pad_before + tap % columns.taps;
    if (y >= 0 && y < output.shape[1] && x >= 0 && x < output.shape[2]) {
      Pixel(output, at[0], y, x)[at[3]] = values.as<float>()[i];
    }
  }
  return absl::OkStatus();
}

}  // namespace weebill::ops::reference
