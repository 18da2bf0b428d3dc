#ifndef WEEBILL_RUNNER_DATA_PICTURE_H_
#define WEEBILL_RUNNER_DATA_PICTURE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace weebill::runner {

// How stored pixels become upright: a clockwise rotation, and then a mirror.
struct Turn {
  int rotation = 0;
  bool mirror = false;
};

struct DecodedPicture {
  int stored_width = 0;
  int stored_height = 0;
  int channels = 0;
  int sample_bytes = 1;  // Or 2, with the low byte first.
  // By row, column and channel.
  std::shared_ptr<const uint8_t> samples;
  Turn turn;

  // When it is upright.
  int width() const { return is_sideways() ? stored_height : stored_width; }
  int height() const { return is_sideways() ? stored_width : stored_height; }
  bool is_sideways() const { return turn.rotation % 180 != 0; }
};

// Decodes to grey (1 channel), RGB (3) or RGBA (4), and reads the EXIF tag.
// With 0 channels it is grey or RGB, as the file is.
DecodedPicture DecodePicture(std::string_view bytes, int channels,
                             const std::string& path);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_PICTURE_H_
