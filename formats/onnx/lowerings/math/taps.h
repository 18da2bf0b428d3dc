#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_TAPS_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_TAPS_H_

// Reads images between their pixels, by gathering and weighing.

#include "formats/onnx/lowerings/math/formula.h"

namespace weebill::formats::onnx {

// The pixels that make up each sample, along a last axis. Both have one shape.
struct Taps {
  Expr pixels;
  Expr weights;
};

enum class Interpolation { kLinear, kNearest, kCubic };
enum class Outside { kZeros, kBorder, kReflection };

// `place` is in pixels, and has a last axis of 1.
Taps TapsAround(Expr place, Interpolation interpolation);

// Brings the pixels into an axis of `extent`. With `align_corners` the mirrors
// stand on the outer pixels, and otherwise at the edges.
Taps Confined(Taps taps, const Dim& extent, Outside outside,
              bool align_corners = false);

// Each of `outer` with each of `inner`, whose axis has `extent`.
Taps Crossed(const Taps& outer, const Taps& inner, const Dim& extent);

// From [batch, channels, ...] to [batch, pixels, channels].
Expr PixelRows(Expr image);

// [batch, samples, channels], for taps of [batch, samples, count].
Expr Sampled(Expr image, const Taps& taps);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_TAPS_H_
