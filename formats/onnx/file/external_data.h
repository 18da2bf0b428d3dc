#ifndef WEEBILL_FORMATS_ONNX_FILE_EXTERNAL_DATA_H_
#define WEEBILL_FORMATS_ONNX_FILE_EXTERNAL_DATA_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "graph/constant.h"

namespace weebill::formats::onnx {

// A tensor's "location", "offset" and "length".
using ExternalKeys = std::map<std::string_view, std::string_view>;

// Maps a tensor of `bytes` that is kept beside the model.
//
// With its links followed, the file must lie in or below the model's folder. If
// the model is itself a link, as in Hugging Face's cache, the folder of its
// target counts too.
absl::StatusOr<graph::Constant> MapExternalData(const std::string& model_path,
                                                const ExternalKeys& keys,
                                                size_t bytes);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_FILE_EXTERNAL_DATA_H_
