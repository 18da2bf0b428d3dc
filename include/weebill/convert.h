#ifndef WEEBILL_CONVERT_H_
#define WEEBILL_CONVERT_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "weebill/model.h"
#include "weebill/status.h"

namespace weebill {

struct ConvertOptions {
  // What these change about the model becomes part of the file. It runs on any
  // CPU, so `isa`, `fp16_arithmetic` and `cache_dir` must be left unset.
  LoadOptions load;
  // Halves a float model's size. Its weights are then widened at load, and not
  // used where they lie.
  bool float16_weights = false;
};

struct ConvertReport {
  size_t file_bytes = 0;
  // How many weights became float16, and the largest change to one.
  int64_t float16_weights = 0;
  double largest_weight_error = 0;
};

// Writes a model of any format as a .wbm file, which loads quickest. The same
// input gives the same bytes. An earlier file at `destination` stays whole
// until the new one replaces it, and models loaded from it go on working.
Result<ConvertReport> Convert(const std::string& source,
                              const std::string& destination,
                              const ConvertOptions& options = {});

}  // namespace weebill

#endif  // WEEBILL_CONVERT_H_
