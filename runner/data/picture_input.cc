#include "runner/data/picture_input.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "runner/error.h"
#include "runner/text.h"
#include "weebill/picture.h"

namespace weebill::runner {
namespace {

constexpr double kWhite = 255;

// Where a picture's axes lie in an input. Any before them are a batch.
struct Axes {
  int height = 0;
  int width = 0;
  int channels = -1;  // A grey picture needs none.
};

bool IsChannelCount(int64_t size) {
  return size == 1 || size == 3 || size == 4;
}

// TFLite files do not record a layout, so the sizes decide where they can.
Axes FindAxes(const TensorInfo& input, const std::string& path) {
  const int rank = input.shape.size();
  const auto size = [&](int axis) { return input.shape[axis].size; };
  const bool holds_pixels = input.type != ElementType::kComplex64;
  if (holds_pixels && rank == 2 && size(0) > 1 && size(1) > 1) return {0, 1};
  if (holds_pixels && (rank == 3 || rank == 4)) {
    Axes preferred = {rank - 3, rank - 2, rank - 1};
    Axes other = {rank - 2, rank - 1, rank - 3};
    if (input.layout == ImageLayout::kNchw) std::swap(preferred, other);
    if (IsChannelCount(size(preferred.channels))) return preferred;
    if (IsChannelCount(size(other.channels))) return other;
    if (size(preferred.channels) == kDynamic) return preferred;
    if (rank == 3 && size(0) == kDynamic) return {1, 2};
  }
  throw Failure(Cat(path, " is not a .npy file, and input ", Quoted(input.name),
                    " ", TypeText(input), " cannot take a picture, which needs",
                    " a height, a width, and 1, 3 or 4 channels"));
}

// stored = pixel * gain + offset, for each channel.
struct Scaling {
  std::vector<double> gains;
  std::vector<double> offsets;
  std::string description;
};

// Wider integers without scales are for pixels as they are.
Scaling DefaultScaling(ElementType type, int channels) {
  ValueRange range = {0, kWhite};
  if (IsFloat(type)) {
    range = {-1, 1};
  } else if (ElementSize(type) <= 2) {
    range = RangeOf(type);
  }
  return {std::vector(channels, range.width() / kWhite),
          std::vector(channels, range.lowest),
          Cat("scaled to ", range.lowest, "..", range.highest,
              ", the default for ", ElementTypeName(type))};
}

std::string Describe(const MeanAndStd& normalization) {
  return Cat("mean ", Join(normalization.mean, std::identity(), ","),
             " and deviation ",
             Join(normalization.deviation, std::identity(), ","));
}

bool IsUsable(const MeanAndStd& normalization, int channels) {
  const auto fits = [&](const std::vector<float>& values) {
    return (values.size() == 1 || values.size() == channels) &&
           std::ranges::all_of(values,
                               [](float x) { return std::isfinite(x); });
  };
  return fits(normalization.mean) && fits(normalization.deviation) &&
         std::ranges::count(normalization.deviation, 0.0f) == 0;
}

// The element of a list that has one for each channel, or one for all.
template <typename T>
double OfChannel(const std::vector<T>& values, int channel, double if_empty) {
  return values.empty() ? if_empty : values[channel % values.size()];
}

Scaling ChooseScaling(const TensorInfo& input, int channels,
                      const MeanAndStd& requested) {
  const bool by_flags = !requested.mean.empty() || !requested.deviation.empty();
  if (!by_flags && input.mean.empty()) {
    return DefaultScaling(input.type, channels);
  }
  MeanAndStd normalization =
      by_flags ? requested : MeanAndStd{input.mean, input.deviation};
  if (normalization.mean.empty()) normalization.mean = {0};
  if (normalization.deviation.empty()) normalization.deviation = {1};
  Scaling scaling = {
      .description = Cat("scaled by ", Describe(normalization), " from the ",
                         by_flags ? "command line" : "model's metadata")};
  if (!IsUsable(normalization, channels)) {
    const std::string message = Cat(
        "a picture cannot be ", scaling.description,
        "; give --mean and --deviation one finite number, or one for each of ",
        channels, " channels, and no deviation of 0");
    if (by_flags) throw UsageError(message);
    throw Failure(message);
  }
  const Quantization& quantization = input.quantization;
  for (int c = 0; c < channels; ++c) {
    const double gain = 1 / (OfChannel(normalization.deviation, c, 1) *
                             OfChannel(quantization.scales, c, 1));
    scaling.gains.push_back(gain);
    scaling.offsets.push_back(OfChannel(quantization.zero_points, c, 0) -
                              OfChannel(normalization.mean, c, 0) * gain);
  }
  if (!quantization.scales.empty()) scaling.description += ", then quantized";
  return scaling;
}

// A dynamic size takes the picture's own, and a dynamic batch is 1.
std::vector<int64_t> ExtentsFor(const DecodedPicture& picture,
                                const TensorInfo& input, const Axes& axes) {
  std::vector<int64_t> extents;
  for (const Dimension& dimension : input.shape) {
    const int axis = extents.size();
    int64_t own = 1;
    if (axis == axes.height) own = picture.height();
    if (axis == axes.width) own = picture.width();
    if (axis == axes.channels) own = picture.channels;
    extents.push_back(dimension.is_dynamic() ? own : dimension.size);
  }
  return extents;
}

// One item of an input's batch.
struct Item {
  int64_t height = 0;
  int64_t width = 0;
  bool is_planar = false;
};

// Has the library turn, resize and scale 1 or 3 channels, from the byte at
// `first_byte` of each pixel.
void Resample(const DecodedPicture& picture, int first_byte, int channels,
              const Item& item, const Normalization& normalization,
              TensorInfo input, Array& array) {
  const int stride = picture.channels * picture.sample_bytes;
  const size_t bytes =
      size_t{1} * stride * picture.stored_width * picture.stored_height;
  const Picture frame = {
      channels == 1 ? PixelFormat::kGrey : PixelFormat::kRgb,
      picture.stored_width,
      picture.stored_height,
      {{{picture.samples.get() + first_byte, bytes - first_byte, 0, stride}}}};
  input.type = array.type();
  input.layout = item.is_planar ? ImageLayout::kNchw : ImageLayout::kNhwc;
  input.shape = {{item.height}, {item.width}};
  input.shape.insert(input.shape.begin() + (item.is_planar ? 0 : 2),
                     {channels});
  input.quantization = {};  // It is part of the runner's scaling.
  ValueOf(FillPicture(input, frame,
                      {.rotation = picture.turn.rotation,
                       .mirror = picture.turn.mirror,
                       .antialias = true,
                       .normalization = normalization},
                      array.bytes().data(), array.bytes().size()));
}

bool LibraryFills(const DecodedPicture& picture, ElementType type) {
  using enum ElementType;
  return picture.sample_bytes == 1 && picture.channels <= 3 &&
         (type == kFloat32 || type == kInt8 || type == kUint8);
}

Normalization AsNormalization(const Scaling& scaling) {
  Normalization normalization;
  for (size_t c = 0; c < scaling.gains.size(); ++c) {
    normalization.mean[c] = -scaling.offsets[c] / scaling.gains[c];
    normalization.deviation[c] = 1 / scaling.gains[c];
  }
  return normalization;
}

// For alpha, 16-bit samples and the rarer types. Resizing is linear, so each
// byte of a pixel can go through it as a grey picture of its own.
void FillByBytes(const DecodedPicture& picture, const Item& item,
                 const Scaling& scaling, const TensorInfo& input,
                 Array& array) {
  const size_t pixels = item.height * item.width;
  Array high(ElementType::kFloat32, std::array{item.height, item.width});
  Array low = high;
  for (int c = 0; c < picture.channels; ++c) {
    const int first = c * picture.sample_bytes;
    Resample(picture, first, 1, item, {}, input, low);
    Resample(picture, first + picture.sample_bytes - 1, 1, item, {}, input,
             high);
    for (size_t i = 0; i < pixels; ++i) {
      const double pixel = (high.Get(i) * 256 + low.Get(i)) / 257;
      array.Set(item.is_planar ? c * pixels + i : i * picture.channels + c,
                pixel * scaling.gains[c] + scaling.offsets[c]);
    }
  }
}

// Fills each item of the batch.
void Fill(const DecodedPicture& picture, const Item& item,
          const Scaling& scaling, const TensorInfo& input, Array& array) {
  if (LibraryFills(picture, array.type())) {
    Resample(picture, 0, picture.channels, item, AsNormalization(scaling),
             input, array);
  } else {
    FillByBytes(picture, item, scaling, input, array);
  }
  const std::span<char> bytes = array.bytes();
  const size_t item_bytes =
      item.height * item.width * picture.channels * ElementSize(array.type());
  for (size_t at = item_bytes; at < bytes.size(); at += item_bytes) {
    std::copy_n(bytes.data(), item_bytes, &bytes[at]);
  }
}

}  // namespace

DecodedPicture DecodeForInput(std::string_view bytes, const std::string& path,
                              const TensorInfo& input) {
  const Axes axes = FindAxes(input, path);
  const int64_t channels =
      axes.channels < 0 ? 1 : input.shape[axes.channels].size;
  return DecodePicture(bytes, channels == kDynamic ? 0 : channels, path);
}

Preprocessed Preprocess(const DecodedPicture& picture, const std::string& path,
                        const TensorInfo& input, const MeanAndStd& requested) {
  const Axes axes = FindAxes(input, path);
  const Scaling scaling = ChooseScaling(input, picture.channels, requested);
  Array array(input.type, ExtentsFor(picture, input, axes));
  const int64_t height = array.extents()[axes.height];
  const int64_t width = array.extents()[axes.width];
  if (array.size() > 0) {
    Fill(picture, {height, width, axes.channels < axes.height}, scaling, input,
         array);
  }
  const bool is_resized =
      height != picture.height() || width != picture.width();
  return {std::move(array),
          Cat("picture of ", picture.width(), "x", picture.height(),
              is_resized ? Cat(" resized to ", width, "x", height) : "",
              ", pixels ", scaling.description)};
}

}  // namespace weebill::runner
