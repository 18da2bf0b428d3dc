#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_RESAMPLE_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_RESAMPLE_H_

// Every form of Resize, one axis at a time, as a Gather and a weighted sum. The
// places and the weights fold to constants where the sizes are static.

#include "formats/onnx/lowering.h"
#include "schema/ops/image_generated.h"

namespace weebill::formats::onnx {

struct ResampleOptions {
  enum class Filter { kNearest, kLinear, kCubic };
  enum class Coordinates {
    kHalfPixel,
    kHalfPixelSymmetric,
    kPytorchHalfPixel,
    kAlignCorners,
    kAsymmetric,
    kTfHalfPixel,
    kCrop,
  };

  Filter filter = Filter::kNearest;
  Coordinates coordinates = Coordinates::kAsymmetric;
  // `kByCorners` stands for opset 10's rule: down, but up where an axis
  // shrinks.
  schema::ResizeRounding rounding = schema::ResizeRounding::kByCorners;
  float cubic_slope = 0;
  float outside_value = 0;  // For what a crop takes from beyond the input.
  bool exclude_outside = false;
  bool antialias = false;
};

struct ResampledAxis {
  int axis;
  Dim size;
  // Float scalars. The last two are for a crop, as shares of the input.
  ValueId scale;
  ValueId crop_start = kNoValue;
  ValueId crop_end = kNoValue;
};

// A filter other than the nearest needs a float input.
Term AddResample(LowerContext& op, ValueId input,
                 const ResampleOptions& options, const ResampledAxis& axis);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_RESAMPLE_H_
