#ifndef WEEBILL_RUNNER_DATA_PICTURE_INPUT_H_
#define WEEBILL_RUNNER_DATA_PICTURE_INPUT_H_

#include <string>
#include <string_view>
#include <vector>

#include "runner/data/array.h"
#include "runner/data/picture.h"
#include "weebill/info.h"

namespace weebill::runner {

// real = (pixel - mean) / deviation. Each has one value, one for each channel,
// or none.
struct MeanAndStd {
  std::vector<float> mean;
  std::vector<float> deviation;
};

// Decodes a picture to the channels that an input takes.
DecodedPicture DecodeForInput(std::string_view bytes, const std::string& path,
                              const TensorInfo& input);

struct Preprocessed {
  Array array;
  std::string how;
};

// Resizes and scales such a picture. If nothing is `requested`, the scaling
// comes from the model's metadata or the type.
Preprocessed Preprocess(const DecodedPicture& picture, const std::string& path,
                        const TensorInfo& input, const MeanAndStd& requested);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_PICTURE_INPUT_H_
