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

// As `WarpKernels::sample` for a grid's first line, but it averages the pixels
// around each point, and takes any plane. Pixels outside the picture have no
// weight, and a point outside takes the edge.
void AveragePixels(const WarpKernels& kernels, const PixelPlane& plane,
                   const SampleGrid& line, const FilterRadius& radius,
                   TileChannel* samples, int at);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PICTURE_AVERAGE_H_
