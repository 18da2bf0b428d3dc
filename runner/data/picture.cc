#include "runner/data/picture.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "runner/data/array.h"
#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// stb_image reads zeros past the end of a file, so it is watched for that.
struct Source {
  std::string_view rest;
  bool ran_out = false;
};

constexpr stbi_io_callbacks kSourceCallbacks = {
    .read = [](void* user, char* data, int size) -> int {
      Source& source = *static_cast<Source*>(user);
      source.ran_out |= source.rest.empty();
      const size_t count = source.rest.copy(data, size);
      source.rest.remove_prefix(count);
      return count;
    },
    .skip =
        [](void* user, int count) {
          std::string_view& rest = static_cast<Source*>(user)->rest;
          rest.remove_prefix(std::min<size_t>(count, rest.size()));
        },
    .eof = [](void* user) -> int {
      return static_cast<Source*>(user)->rest.empty() ? 1 : 0;
    },
};

// How to read stored pixels to get an upright picture.
struct Turn {
  bool transposes = false;
  bool flips_rows = false;
  bool flips_columns = false;
};

Turn ExifTurn(std::string_view bytes) {
  // For the orientations 1 to 8.
  constexpr Turn kTurns[] = {
      {false, false, false}, {false, false, true}, {false, true, true},
      {false, true, false},  {true, false, false}, {true, true, false},
      {true, true, true},    {true, false, true},
  };
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(bytes.data()),
                              bytes.size()),
      exif_data_unref);
  if (!exif) return {};
  const ExifEntry* entry =
      exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < sizeof(ExifShort)) return {};
  const int orientation =
      exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? kTurns[orientation - 1]
                                              : Turn();
}

Picture Blank(int64_t height, int64_t width, int64_t channels) {
  const int64_t extents[] = {height, width, channels};
  const size_t bytes = ArrayBytes(ElementType::kFloat32, extents);
  return {height, width, channels, std::vector<float>(bytes / sizeof(float))};
}

Picture Upright(const uint16_t* stored, int64_t height, int64_t width,
                int channels, const Turn& turn) {
  constexpr float kStepsPerLevel = 65535.0f / 255;
  Picture picture = turn.transposes ? Blank(width, height, channels)
                                    : Blank(height, width, channels);
  float* value = picture.values.data();
  for (int64_t y = 0; y < picture.height; ++y) {
    for (int64_t x = 0; x < picture.width; ++x) {
      int64_t row = turn.transposes ? x : y;
      int64_t column = turn.transposes ? y : x;
      if (turn.flips_rows) row = height - 1 - row;
      if (turn.flips_columns) column = width - 1 - column;
      const uint16_t* pixel = stored + (row * width + column) * channels;
      for (int c = 0; c < channels; ++c) *value++ = pixel[c] / kStepsPerLevel;
    }
  }
  return picture;
}

// The weights of consecutive source pixels in one target pixel.
struct Taps {
  int64_t first = 0;
  std::vector<float> weights;
};

Taps TriangleTaps(int64_t target, int64_t source_size, int64_t target_size) {
  const double scale = static_cast<double>(source_size) / target_size;
  const double radius = std::max(scale, 1.0);
  const double centre = (target + 0.5) * scale - 0.5;
  Taps taps = {.first = std::max<int64_t>(std::ceil(centre - radius), 0)};
  double sum = 0;
  for (int64_t i = taps.first; i < source_size && i < centre + radius; ++i) {
    sum += taps.weights.emplace_back(radius - std::abs(i - centre));
  }
  for (float& weight : taps.weights) weight /= sum;
  return taps;
}

// Resizes the rows and makes them columns, so that two calls do both axes.
Picture ResizeAndTranspose(const Picture& source, int64_t width) {
  const int64_t channels = source.channels;
  Picture target = Blank(width, source.height, channels);
  float* value = target.values.data();
  for (int64_t x = 0; x < width; ++x) {
    const Taps taps = TriangleTaps(x, source.width, width);
    for (int64_t y = 0; y < source.height; ++y, value += channels) {
      const float* pixel =
          &source.values[(y * source.width + taps.first) * channels];
      for (const float weight : taps.weights) {
        for (int64_t c = 0; c < channels; ++c) value[c] += weight * *pixel++;
      }
    }
  }
  return target;
}

}  // namespace

Picture DecodePicture(std::string_view bytes, int channels,
                      const std::string& path) {
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  Source header = {bytes};
  if (stbi_info_from_callbacks(&kSourceCallbacks, &header, &width, &height,
                               &stored_channels) == 0) {
    throw Failure(
        Cat(path, " is not a .npy file, or a JPEG, PNG, BMP or GIF picture"));
  }
  if (channels == 0) channels = stored_channels < 3 ? 1 : 3;

  Source source = {bytes};
  const std::unique_ptr<uint16_t, void (*)(void*)> pixels(
      stbi_load_16_from_callbacks(&kSourceCallbacks, &source, &width, &height,
                                  &stored_channels, channels),
      stbi_image_free);
  if (source.ran_out) throw Failure(Cat(path, ": the picture is truncated"));
  if (!pixels || width <= 0 || height <= 0) {
    throw Failure(Cat(path, ": cannot decode the picture: ",
                      pixels ? "it is empty" : stbi_failure_reason()));
  }
  return Upright(pixels.get(), height, width, channels, ExifTurn(bytes));
}

Picture Resized(const Picture& picture, int64_t height, int64_t width) {
  return ResizeAndTranspose(ResizeAndTranspose(picture, width), height);
}

}  // namespace weebill::runner
