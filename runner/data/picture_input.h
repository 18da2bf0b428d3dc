#ifndef WEEBILL_RUNNER_DATA_PICTURE_INPUT_H_
#define WEEBILL_RUNNER_DATA_PICTURE_INPUT_H_

#include <string>
#include <string_view>
#include <vector>

#include "runner/data/array.h"
#include "weebill/info.h"

namespace weebill::runner {

// real = (pixel - mean) / deviation. Each has one value, one for each channel,
// or none.
struct Normalization {
  std::vector<float> mean;
  std::vector<float> deviation;
};

// Decodes, resizes and scales a picture for an input, and says how. If nothing
// is `requested`, the scaling comes from the model's metadata or the type.
Array PictureInput(std::string_view bytes, const std::string& path,
                   const TensorInfo& input, const Normalization& requested);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_PICTURE_INPUT_H_
