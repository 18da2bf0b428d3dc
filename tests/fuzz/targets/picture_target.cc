#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/made_up_picture.h"
#include "tests/fuzz/targets/targets.h"

namespace weebill::fuzz {
namespace {

int Mostly(int usual, Dice& dice) {
  return dice.OneIn(60) ? static_cast<int>(dice.ExtremeInteger(4)) : usual;
}

float Around(int range, Dice& dice) {
  if (dice.OneIn(12)) return dice.ExtremeFloat();
  return static_cast<float>(dice.Below(4 * range)) / 4;
}

template <typename Enum>
Enum UpTo(Enum last, Dice& dice) {
  return static_cast<Enum>(
      Mostly(dice.Below(static_cast<int>(last) + 1), dice));
}

int Side(Dice& dice) { return 1 + dice.Below(dice.Of({3, 20, 70})); }

// Its memory ends with its last pixel, so that a read beyond that is seen.
Plane MakePlane(int width, int height, int pixel_bytes,
                std::vector<char>& memory, Dice& dice) {
  const int step = pixel_bytes + (dice.OneIn(6) ? 1 : 0);
  const int row = width * step + dice.Of({0, 0, 1, 13});
  memory.resize(row * (height - 1) + step * (width - 1) + pixel_bytes -
                (dice.OneIn(40) ? 1 : 0));
  return {memory.data(), memory.size(), Mostly(row, dice), Mostly(step, dice)};
}

PictureOptions MakeOptions(Dice& dice) {
  PictureOptions options = {
      .rotation = Mostly(90 * dice.Of({0, 0, 1, 2, 3, -1}), dice),
      .mirror = dice.OneIn(2),
      .width = dice.OneIn(4) ? Mostly(Side(dice), dice) : 0,
      .height = dice.OneIn(4) ? Mostly(Side(dice), dice) : 0,
      .fit = UpTo(Fit::kCrop, dice),
      .antialias = dice.OneIn(3),
      .repeat_edges = dice.OneIn(2),
      .channel_order = UpTo(ChannelOrder::kBgr, dice)};
  if (dice.OneIn(2)) {
    options.region = {Around(80, dice) - 20, Around(80, dice) - 20,
                      Around(90, dice), Around(90, dice),
                      dice.OneIn(2) ? 0 : Around(360, dice)};
  }
  if (dice.OneIn(3)) {
    options.normalization = {{Around(255, dice), 0, Around(255, dice)},
                             {Around(255, dice), Around(2, dice), 1}};
  }
  return options;
}

TensorInfo MakeImageInfo(Dice& dice) {
  using enum ElementType;
  TensorInfo info = {.type = dice.Of({kFloat32, kInt8, kUint8}),
                     .shape = {{Side(dice)}, {Side(dice)}},
                     .layout = UpTo(ImageLayout::kNchw, dice)};
  const bool channels_first = info.layout == ImageLayout::kNchw;
  info.shape.insert(channels_first ? info.shape.begin() : info.shape.end(),
                    {Mostly(dice.Of({1, 3, 3}), dice)});
  if (!dice.OneIn(4)) info.shape.insert(info.shape.begin(), {1});
  if (dice.OneIn(4)) dice.Among(info.shape).size = kDynamic;
  if (info.type != kFloat32 && dice.OneIn(2)) {
    info.quantization = {{Around(2, dice)}, {Mostly(dice.Below(128), dice)}};
  }
  if (dice.OneIn(4)) {
    info.mean.assign(dice.Below(5), Around(255, dice));
    info.deviation.assign(dice.Of({info.mean.size(), size_t{1}}),
                          Around(255, dice));
  }
  return info;
}

}  // namespace

MadeUpPicture::MadeUpPicture(Dice& dice) : options(MakeOptions(dice)) {
  using enum PixelFormat;
  const int width = Side(dice);
  const int height = Side(dice);
  const PixelFormat format = UpTo(kYuv420, dice);
  picture = {.format = format,
             .width = Mostly(width, dice),
             .height = Mostly(height, dice),
             .encoding = UpTo(YuvEncoding::kBt709Video, dice)};
  const int pixel_bytes = format <= kBgr ? 3 : format <= kBgra ? 4 : 1;
  picture.planes[0] = MakePlane(width, height, pixel_bytes, planes[0], dice);
  if (format <= kGrey) return;
  const int half_width = (width + 1) / 2;
  const int half_height = (height + 1) / 2;
  if (dice.OneIn(4)) {
    planes[0] =
        std::vector<char>(width * height + 2 * half_width * half_height);
    picture.planes[0] = {planes[0].data(), planes[0].size()};
    return;
  }
  for (int i = 1; i < (format == kYuv420 ? 3 : 2); ++i) {
    picture.planes[i] = MakePlane(half_width, half_height,
                                  format == kYuv420 ? 1 : 2, planes[i], dice);
  }
}

bool FuzzPicture(std::string_view input) {
  Dice dice(std::hash<std::string_view>()(input));
  const MadeUpPicture frame(dice);
  const TensorInfo info = MakeImageInfo(dice);
  MadeUpTensor tensor(info.type, ShapeOf(info, Side(dice)), true, dice);
  const Result<PictureTransform> transform =
      FillPicture(info, frame.picture, frame.options, tensor.bytes().data(),
                  tensor.bytes().size());
  if (Succeeded(transform.status())) transform->ToFrame(Box{0, 0, 1, 1});
  return true;
}

}  // namespace weebill::fuzz
