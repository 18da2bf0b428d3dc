#ifndef WEEBILL_PICTURE_H_
#define WEEBILL_PICTURE_H_

// From a camera frame or a photo to a model's input, in one call:
// `Executor::SetPicture`, or `FillPicture` for the caller's own memory.
//
// Coordinates are in pixels, with x to the right and y down. The first pixel
// covers (0, 0) to (1, 1). Those of a frame are as it is stored, before any
// rotation. Angles are in degrees, clockwise.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "weebill/info.h"
#include "weebill/status.h"

namespace weebill {

// Each sample is a byte, and names give their order in memory. Alpha is not
// read. Chroma has half the width and height, rounded up.
enum class PixelFormat {
  kRgb,
  kBgr,
  kRgba,
  kBgra,
  kGrey,
  kNv12,    // Two planes: Y, and pairs of U and V. Apple's bi-planar formats.
  kNv21,    // Two planes: Y, and pairs of V and U.
  kYuv420,  // Three planes: Y, U and V. I420, and Android's YUV_420_888.
};

// How Y, U and V make a colour. In full range Y runs from 0 to 255, and in
// video range from 16 to 235.
enum class YuvEncoding {
  kBt601Full,  // JPEG, and Android's cameras.
  kBt601Video,
  kBt709Full,
  kBt709Video,
};

struct Plane {
  const void* data = nullptr;
  // Nothing beyond these is read. The last row may end with its last pixel.
  size_t bytes = 0;
  // In bytes, from one row or pixel to the next. 0 means that there is no gap.
  int row_stride = 0;
  int pixel_stride = 0;
};

// A frame in memory that someone else owns. It is read only during the call.
struct Picture {
  static constexpr int kMaxSize = 32768;

  PixelFormat format = PixelFormat::kRgb;
  // From 1 to `kMaxSize`.
  int width = 0;
  int height = 0;
  // A YUV frame that is one block may give the first plane alone. Its chroma
  // then follows the last row of Y, with the same row stride for NV12 and NV21
  // (rounded up to even), and half of it (rounded up) for three planes.
  std::array<Plane, 3> planes = {};
  YuvEncoding encoding = YuvEncoding::kBt601Full;
};

// A rectangle in a frame, turned about its centre. It may reach outside.
struct Region {
  float center_x = 0;
  float center_y = 0;
  float width = 0;
  float height = 0;
  // The input's rows run in this direction. For a face, that is from the eye
  // on the left to the eye on the right: atan2(dy, dx), in degrees.
  float angle = 0;
};

// What to do when the region's proportions are not the input's.
enum class Fit {
  kStretch,
  kLetterbox,  // All of it, centred between bars of `padding`.
  kCrop,       // As much of its middle as fills the input.
};

enum class ChannelOrder { kRgb, kBgr };

// value = (pixel - mean) / deviation, for pixels in 0..255, in the input's
// order of channels. A grey input uses the first of each.
struct Normalization {
  std::array<float, 3> mean = {0, 0, 0};
  std::array<float, 3> deviation = {1, 1, 1};

  // Takes 0 to `black` and 255 to `white`.
  static constexpr Normalization ToRange(float black, float white) {
    const float step = 255 / (white - black);
    const float zero = -black * step;
    return {{zero, zero, zero}, {step, step, step}};
  }
};

// The steps happen in the order of these fields.
struct PictureOptions {
  // If not set, the whole frame.
  std::optional<Region> region;
  // Turns it upright, by a multiple of 90: CameraX's `rotationDegrees`.
  int rotation = 0;
  // Exchanges left and right.
  bool mirror = false;
  // For an input whose size is dynamic. If both are 0 it takes the region's
  // size, and if one is, the region's proportions.
  int width = 0;
  int height = 0;
  Fit fit = Fit::kStretch;
  // Sampling is bilinear. This makes it average all the pixels that it shrinks,
  // so that fine detail does not alias. It is slower, and is meant for photos.
  bool antialias = false;
  // Red, green and blue of the bars, and of all that lies outside the frame.
  std::array<uint8_t, 3> padding = {0, 0, 0};
  // Repeats the frame's edge outside it, in place of `padding`.
  bool repeat_edges = false;
  ChannelOrder channel_order = ChannelOrder::kRgb;
  // The result is then quantized by the input's scale and zero point. If not
  // set, it comes from the model's metadata. With none there, pixels become
  // -1..1 in float32, 0..255 in uint8 and -128..127 in int8.
  std::optional<Normalization> normalization;
};

struct Point {
  float x = 0;
  float y = 0;
};

struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

// Takes coordinates in the input back to the frame.
struct PictureTransform {
  // frame x = m[0] * x + m[1] * y + m[2], and
  // frame y = m[3] * x + m[4] * y + m[5].
  std::array<float, 6> matrix = {1, 0, 0, 0, 1, 0};
  // The input's size. Multiply by it first, if a model gives fractions.
  int width = 0;
  int height = 0;

  Point ToFrame(Point point) const;
  // The smallest upright box that holds the four corners.
  Box ToFrame(const Box& box) const;
};

// Writes one image for `input` to `data`, which must be aligned to the element
// and overlap no plane. The input is float32, int8 or uint8, in NHWC or NCHW,
// with 1 or 3 channels, and has a batch of one or no batch axis. It allocates
// nothing, and may be called from any thread.
Result<PictureTransform> FillPicture(const TensorInfo& input,
                                     const Picture& picture,
                                     const PictureOptions& options, void* data,
                                     size_t bytes);

}  // namespace weebill

#endif  // WEEBILL_PICTURE_H_
