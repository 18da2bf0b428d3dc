#ifndef WEEBILL_OPS_KERNELS_PICTURE_WARP_H_
#define WEEBILL_OPS_KERNELS_PICTURE_WARP_H_

#include <array>
#include <cstdint>
#include <optional>

#include "ops/kernels/picture/average.h"
#include "ops/kernels/picture/warp_kernels.h"

namespace weebill::ops {

// A picture, and how its planes' channels, in order, make those of the output.
struct WarpSource {
  std::array<PixelPlane, 3> planes = {};
  int plane_count = 1;
  std::optional<ColorMix> mix;
  bool reversed = false;  // Three channels are then stored last to first.
};

// Output pixels from `first` up to `end`, along one axis.
struct PixelSpan {
  int first = 0;
  int end = 0;
};

struct WarpGeometry {
  int width = 0;
  int height = 0;
  // Two rows of three, from the output's coordinates to the picture's. In both,
  // the first pixel's middle is (0.5, 0.5).
  std::array<double, 6> matrix = {};
  // All else is padding, and so is a pixel whose middle lies outside the
  // picture, unless the edges repeat.
  PixelSpan columns;
  PixelSpan rows;
  bool repeat_edges = false;
  std::optional<FilterRadius> average;  // In place of bilinear sampling.
};

struct WarpOutput {
  PixelElement element = PixelElement::kFloat32;
  int channels = 3;  // Or 1.
  bool planar = false;
  std::array<ChannelScale, 3> scales = {};
  std::array<float, 3> padding = {};  // Before scaling.
};

// A picture's whole way to a model's input.
struct Warp {
  WarpSource source;
  WarpGeometry geometry;
  WarpOutput output;
};

void RunWarp(const WarpKernels& kernels, const Warp& warp, void* output);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PICTURE_WARP_H_
