// A picture's planes and colours.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/picture/plan.h"
#include "graph/status.h"

namespace weebill::engine {
namespace {

struct FormatTraits {
  uint8_t planes;
  uint8_t channels;  // Of the first plane, without alpha.
  uint8_t pixel_bytes;
  bool reversed;  // Blue before red, or V before U.
};

// In the order of `PixelFormat`.
constexpr FormatTraits kFormats[] = {
    {1, 3, 3, false}, {1, 3, 3, true},  {1, 3, 4, false}, {1, 3, 4, true},
    {1, 1, 1, false}, {2, 1, 1, false}, {2, 1, 1, true},  {3, 1, 1, false},
};

// Fills in `plane`, which comes with its channels, size and shift.
absl::Status CheckPlane(int index, const Plane& given, int pixel_bytes,
                        ops::PixelPlane& plane) {
  const int64_t columns = ((plane.width - 1) >> plane.shift) + 1;
  const int64_t rows = ((plane.height - 1) >> plane.shift) + 1;
  const int pixel_stride =
      given.pixel_stride == 0 ? pixel_bytes : given.pixel_stride;
  if (pixel_stride < pixel_bytes) {
    return graph::Invalid("plane ", index, " has a pixel stride of ",
                          pixel_stride, ", but needs at least ", pixel_bytes);
  }
  const int64_t row_bytes = (columns - 1) * pixel_stride + pixel_bytes;
  const int64_t row_stride =
      given.row_stride == 0 ? columns * pixel_stride : given.row_stride;
  if (row_stride < row_bytes) {
    return graph::Invalid("plane ", index, " has a row stride of ", row_stride,
                          ", but needs at least ", row_bytes);
  }
  const int64_t needed = (rows - 1) * row_stride + row_bytes;
  if (std::max(needed, row_stride) > INT32_MAX) {
    return graph::Invalid("plane ", index, " spans ",
                          std::max(needed, row_stride),
                          " bytes, but must be under 2 GiB");
  }
  if (given.data == nullptr) return graph::Invalid("plane ", index, " is null");
  if (given.bytes < needed) {
    return graph::Invalid("plane ", index, " has ", given.bytes,
                          " bytes, but needs ", needed, " for ", rows,
                          " rows with a stride of ", row_stride);
  }
  plane.data = static_cast<const uint8_t*>(given.data);
  plane.bytes = needed;
  plane.row_stride = static_cast<int>(row_stride);
  plane.pixel_stride = pixel_stride;
  return absl::OkStatus();
}

// What is left of `block` after the rows of its checked plane.
Plane PlaneAfter(const Plane& block, const ops::PixelPlane& plane,
                 int64_t row_stride) {
  const size_t rows = ((plane.height - 1) >> plane.shift) + 1;
  const size_t used = std::min(block.bytes, rows * plane.row_stride);
  return {plane.data + used, block.bytes - used,
          static_cast<int>(std::min<int64_t>(row_stride, INT32_MAX))};
}

absl::Status CheckPlanes(const Picture& picture, const FormatTraits& format,
                         ops::WarpSource& source) {
  const bool one_block =
      picture.planes[1].data == nullptr && picture.planes[2].data == nullptr;
  const int chroma_channels = format.planes == 2 ? 2 : 1;
  Plane given = picture.planes[0];
  for (int i = 0; i < format.planes; ++i) {
    ops::PixelPlane& plane = source.planes[i];
    plane = {.channels = i == 0 ? format.channels : chroma_channels,
             .width = picture.width,
             .height = picture.height,
             .shift = i == 0 ? 0 : 1};
    if (i > 0) {
      const int64_t half = (int64_t{source.planes[0].row_stride} + 1) / 2;
      given = one_block ? PlaneAfter(given, source.planes[i - 1],
                                     half * chroma_channels)
                        : picture.planes[i];
    }
    WEEBILL_RETURN_IF_ERROR(CheckPlane(
        i, given, i == 0 ? format.pixel_bytes : chroma_channels, plane));
  }
  if (format.planes == 2 && picture.planes[2].data != nullptr) {
    return graph::Invalid("NV12 and NV21 have two planes, but three are given");
  }
  source.plane_count = format.planes;
  return absl::OkStatus();
}

// Android's U and V are usually two views of one plane of pairs, which is
// quicker to read as such. Returns whether V then comes first.
bool JoinChroma(ops::WarpSource& source) {
  ops::PixelPlane& u = source.planes[1];
  const ops::PixelPlane& v = source.planes[2];
  const bool v_first = v.data + 1 == u.data;
  if ((!v_first && u.data + 1 != v.data) || u.pixel_stride != 2 ||
      v.pixel_stride != 2 || u.row_stride != v.row_stride) {
    return false;
  }
  if (v_first) u.data = v.data;
  ++u.bytes;
  u.channels = 2;
  source.plane_count = 2;
  return v_first;
}

ops::ColorMix YuvToRgb(YuvEncoding encoding, bool v_first) {
  using enum YuvEncoding;
  const bool bt709 = encoding == kBt709Full || encoding == kBt709Video;
  const bool video = encoding == kBt601Video || encoding == kBt709Video;
  const float red = bt709 ? 0.2126F : kGreyWeights[0];
  const float blue = bt709 ? 0.0722F : kGreyWeights[2];
  const float green = 1 - red - blue;
  const float y = video ? 255.0F / 219 : 1;
  const float chroma = video ? 255.0F / 112 : 2;
  const float u = chroma * (1 - blue);
  const float v = chroma * (1 - red);
  ops::ColorMix mix = {
      {{y, 0, v}, {y, -u * blue / green, -v * red / green}, {y, u, 0}}};
  for (int c = 0; c < 3; ++c) {
    float* weights = mix.weights[c];
    mix.offsets[c] = -(video ? 16 * y : 0) - 128 * (weights[1] + weights[2]);
    if (v_first) std::swap(weights[1], weights[2]);
  }
  return mix;
}

// Y is grey already, apart from its range.
void KeepLuma(ops::WarpSource& source) {
  const float gain = source.mix->weights[0][0];
  source.plane_count = 1;
  source.mix.reset();
  if (gain != 1) source.mix = {{{gain}}, {-16 * gain}};
}

}  // namespace

absl::Status PlanSource(const Picture& picture, int channels,
                        ChannelOrder order, ops::WarpSource& source) {
  if (std::min(picture.width, picture.height) < 1 ||
      std::max(picture.width, picture.height) > Picture::kMaxSize) {
    return graph::Invalid("the picture is ", picture.width, "x", picture.height,
                          ", but each side must be from 1 to ",
                          Picture::kMaxSize);
  }
  const FormatTraits& format = kFormats[static_cast<int>(picture.format)];
  WEEBILL_RETURN_IF_ERROR(CheckPlanes(picture, format, source));

  source.reversed = order == ChannelOrder::kBgr;
  if (format.planes > 1) {
    const bool v_first =
        format.planes == 3 ? JoinChroma(source) : format.reversed;
    source.mix = YuvToRgb(picture.encoding, v_first);
    if (channels == 1) KeepLuma(source);
  } else if (format.channels > channels) {
    const int red = format.reversed ? 2 : 0;
    source.mix = ops::ColorMix{.weights = {{kGreyWeights[red], kGreyWeights[1],
                                            kGreyWeights[2 - red]}}};
  } else if (format.channels < channels) {
    source.mix = {{{1}, {1}, {1}}};
  } else if (format.reversed) {
    source.reversed = !source.reversed;
  }
  if (channels == 1) source.reversed = false;
  return absl::OkStatus();
}

}  // namespace weebill::engine
