#include "weebill/picture.h"

#include <algorithm>
#include <array>

#include "engine/c/arguments.h"
#include "engine/c/handles.h"

namespace weebill::engine::c {
namespace {

static_assert(WEEBILL_PIXEL_YUV420 == static_cast<int>(PixelFormat::kYuv420));
static_assert(WEEBILL_YUV_BT709_VIDEO ==
              static_cast<int>(YuvEncoding::kBt709Video));
static_assert(WEEBILL_FIT_CROP == static_cast<int>(Fit::kCrop));
static_assert(WEEBILL_CHANNELS_BGR == static_cast<int>(ChannelOrder::kBgr));
static_assert(WEEBILL_PICTURE_MAX_SIZE == Picture::kMaxSize);

Picture ReadPicture(const weebill_picture* theirs) {
  const weebill_picture& in = *Required(theirs, "picture");
  Picture out = {.format = static_cast<PixelFormat>(in.format),
                 .width = in.width,
                 .height = in.height,
                 .encoding = static_cast<YuvEncoding>(in.encoding)};
  for (size_t i = 0; i < out.planes.size(); ++i) {
    const auto& [data, bytes, row_stride, pixel_stride] = in.planes[i];
    out.planes[i] = {data, bytes, row_stride, pixel_stride};
  }
  return out;
}

PictureOptions ReadPictureOptions(const weebill_picture_options* theirs) {
  weebill_picture_options in = {};
  ReadSized(theirs, &in, sizeof in, "weebill_picture_options");
  PictureOptions out = {
      .rotation = in.rotation,
      .mirror = in.mirror,
      .width = in.width,
      .height = in.height,
      .fit = static_cast<Fit>(in.fit),
      .antialias = in.antialias,
      .padding = std::to_array(in.padding),
      .repeat_edges = in.repeat_edges,
      .channel_order = static_cast<ChannelOrder>(in.channel_order)};
  if (in.region != nullptr) {
    const auto [center_x, center_y, width, height, angle] = *in.region;
    out.region = {center_x, center_y, width, height, angle};
  }
  if (in.normalization != nullptr) {
    out.normalization = {std::to_array(in.normalization->mean),
                         std::to_array(in.normalization->deviation)};
  }
  return out;
}

PictureTransform ReadTransform(const weebill_picture_transform* theirs) {
  const weebill_picture_transform& in = *Required(theirs, "transform");
  return {std::to_array(in.matrix), in.width, in.height};
}

void WriteTransform(const Result<PictureTransform>& ours,
                    weebill_picture_transform* theirs) {
  Check(ours.status());
  if (theirs == nullptr) return;
  std::ranges::copy(ours->matrix, theirs->matrix);
  theirs->width = ours->width;
  theirs->height = ours->height;
}

}  // namespace

extern "C" {

WEEBILL_API void weebill_picture_options_init(weebill_picture_options* options,
                                              size_t struct_size) {
  ZeroSized(options, struct_size);
}

WEEBILL_API weebill_normalization weebill_normalization_to_range(float black,
                                                                 float white) {
  const Normalization ours = Normalization::ToRange(black, white);
  weebill_normalization theirs = {};
  std::ranges::copy(ours.mean, theirs.mean);
  std::ranges::copy(ours.deviation, theirs.deviation);
  return theirs;
}

WEEBILL_API weebill_point weebill_picture_transform_point_to_frame(
    const weebill_picture_transform* transform, weebill_point point) {
  Point out;
  Call(
      [&] { out = ReadTransform(transform).ToFrame(Point{point.x, point.y}); });
  return {out.x, out.y};
}

WEEBILL_API weebill_box weebill_picture_transform_box_to_frame(
    const weebill_picture_transform* transform, weebill_box box) {
  const Box in = {box.left, box.top, box.right, box.bottom};
  Box out;
  Call([&] { out = ReadTransform(transform).ToFrame(in); });
  return {out.left, out.top, out.right, out.bottom};
}

WEEBILL_API weebill_status weebill_executor_set_picture(
    weebill_executor* executor, size_t input, const weebill_picture* picture,
    const weebill_picture_options* options,
    weebill_picture_transform* transform) {
  return Call([&] {
    WriteTransform(ExecutorOf(executor).SetPicture(input, ReadPicture(picture),
                                                   ReadPictureOptions(options)),
                   transform);
  });
}

WEEBILL_API weebill_status weebill_fill_picture(
    const weebill_tensor_info* input, const weebill_picture* picture,
    const weebill_picture_options* options, void* data, size_t bytes,
    weebill_picture_transform* transform) {
  return Call([&] {
    const auto& info = *static_cast<const TensorInfo*>(
        Required(Required(input, "input")->internal, "internal"));
    WriteTransform(FillPicture(info, ReadPicture(picture),
                               ReadPictureOptions(options), data, bytes),
                   transform);
  });
}

}  // extern "C"
}  // namespace weebill::engine::c
