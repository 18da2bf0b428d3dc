#ifndef WEEBILL_OPS_REFERENCE_IMAGE_POOL_H_
#define WEEBILL_OPS_REFERENCE_IMAGE_POOL_H_

#include <algorithm>
#include <cstdint>

#include "ops/reference/watch.h"
#include "ops/tensor.h"
#include "schema/ops/image_generated.h"

namespace weebill::ops::reference {

// The taps of one window that are inside the image, along one axis.
struct InsideTaps {
  int64_t first;  // Its place in the image, or 0 if there is none.
  int64_t count;
};

// How windows slide along one axis of an image of known size.
struct PoolAxis {
  InsideTaps Inside(int64_t window) const {
    const int64_t start = window * stride - pad_before;
    const auto taps_before = [&](int64_t place) {
      const int64_t reach = dilation == 1
                                ? place - start
                                : (place - start + dilation - 1) / dilation;
      return std::clamp<int64_t>(reach, 0, taps);
    };
    const int64_t skipped = taps_before(0);
    const int64_t count = taps_before(size) - skipped;
    return {count == 0 ? 0 : start + skipped * dilation, count};
  }

  int64_t size;
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t pad_before;
};

// What a window's sum is divided by. An empty window's average is zero.
inline int64_t PoolDivisor(schema::PoolFunction function, int64_t taps) {
  return function == schema::PoolFunction::kAverage ? std::max<int64_t>(taps, 1)
                                                    : 1;
}

// The maximum passes over NaN.
void Pool(schema::PoolFunction function, const PoolAxis& height,
          const PoolAxis& width, const Tensor& input, const Tensor& output,
          Watch watch = {});

// See `schema::Pool::fixed_point`. Sums wrap around at 32 bits.
void FixedPointAverage(const PoolAxis& height, const PoolAxis& width,
                       const Tensor& input, const Tensor& output, Watch watch);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_IMAGE_POOL_H_
