#ifndef WEEBILL_OPS_KERNELS_PICTURE_AVERAGE_H_
#define WEEBILL_OPS_KERNELS_PICTURE_AVERAGE_H_

#include "ops/kernels/picture/warp_kernels.h"

namespace weebill::ops {

// How far a triangle filter reaches along the picture's axes: at least 1, which
// is bilinear.
struct FilterRadius {
  double x = 1;
  double y = 1;
};

// Averages the pixels around each of up to `kPixelRun` points, in any plane.
// Pixels outside the picture have no weight. A point outside takes the edge.
void AveragePixels(const WarpKernels& kernels, const PixelPlane& plane,
                   const SampleLine& line, const FilterRadius& radius,
                   int count, ChannelRun* samples);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PICTURE_AVERAGE_H_
