#include "runner/data/picture.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

#include <algorithm>
#include <memory>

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

Turn ExifTurn(std::string_view bytes) {
  // For the orientations 1 to 8.
  constexpr Turn kTurns[] = {
      {0, false}, {0, true},   {180, false}, {180, true},
      {90, true}, {90, false}, {270, true},  {270, false},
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

}  // namespace

DecodedPicture DecodePicture(std::string_view bytes, int channels,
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
  header = {bytes};
  const bool is_deep =
      stbi_is_16_bit_from_callbacks(&kSourceCallbacks, &header) != 0;

  Source source = {bytes};
  const auto load = [&](auto loader) {
    return reinterpret_cast<uint8_t*>(loader(&kSourceCallbacks, &source, &width,
                                             &height, &stored_channels,
                                             channels));
  };
  const std::shared_ptr<uint8_t> pixels(is_deep
                                            ? load(stbi_load_16_from_callbacks)
                                            : load(stbi_load_from_callbacks),
                                        stbi_image_free);
  if (source.ran_out) throw Failure(Cat(path, ": the picture is truncated"));
  if (!pixels || width <= 0 || height <= 0) {
    throw Failure(Cat(path, ": cannot decode the picture: ",
                      pixels ? "it is empty" : stbi_failure_reason()));
  }
  return {width, height, channels, is_deep ? 2 : 1, pixels, ExifTurn(bytes)};
}

}  // namespace weebill::runner
