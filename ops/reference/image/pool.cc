#include "ops/reference/image/pool.h"

#include <limits>

#include "ops/reference/elementwise/elements.h"
#include "ops/reference/reduce/reduce.h"

namespace weebill::ops::reference {

void Pool(schema::PoolFunction function, const PoolAxis& height,
          const PoolAxis& width, const Tensor& input, const Tensor& output,
          Watch watch) {
  const bool sums = function != schema::PoolFunction::kMaximum;
  const int64_t channels = input.shape[3];
  const int64_t pixels = ElementCount(output.shape.first(3));
  const Reals to(output);
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    const int64_t row = pixel / output.shape[2];
    const InsideTaps xs = width.Inside(pixel % output.shape[2]);
    const InsideTaps ys =
        xs.count == 0 ? InsideTaps{} : height.Inside(row % output.shape[1]);
    const int64_t first_row = row / output.shape[1] * height.size + ys.first;
    const float factor = SumFactor(*input.encoding, *output.encoding,
                                   PoolDivisor(function, ys.count * xs.count));
    for (int64_t c = 0; c < channels; ++c) {
      if (watch.MustStop(4 * ys.count * xs.count)) return;
      double result = sums ? 0 : -std::numeric_limits<double>::infinity();
      for (int64_t y = 0; y < ys.count; ++y) {
        for (int64_t x = 0; x < xs.count; ++x) {
          const int64_t tap = (first_row + y * height.dilation) * width.size +
                              xs.first + x * width.dilation;
          const double steps =
              LoadNumber(input.data, input.element(), tap * channels + c) -
              input.encoding->zero_point();
          result = sums ? result + steps : std::max(result, steps);
        }
      }
      to.SetSteps(pixel * channels + c, result * factor);
    }
  }
}

}  // namespace weebill::ops::reference
