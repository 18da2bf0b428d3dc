#ifndef WEEBILL_RUNNER_DATA_PICTURE_H_
#define WEEBILL_RUNNER_DATA_PICTURE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weebill::runner {

struct Picture {
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;
  // In 0..255, by row, column and channel.
  std::vector<float> values;
};

// Decodes to grey (1 channel), RGB (3) or RGBA (4), and turns the picture
// upright by its EXIF tag. With 0 channels it is grey or RGB, as the file is.
Picture DecodePicture(std::string_view bytes, int channels,
                      const std::string& path);

// Bilinear, and averaging when it shrinks, so that fine detail does not alias.
Picture Resized(const Picture& picture, int64_t height, int64_t width);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_PICTURE_H_
