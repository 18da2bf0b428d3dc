#ifndef WEEBILL_FORMATS_ONNX_READ_ONNX_H_
#define WEEBILL_FORMATS_ONNX_READ_ONNX_H_

#include "absl/status/statusor.h"
#include "formats/read_options.h"
#include "graph/constant.h"
#include "graph/module.h"

namespace weebill::formats::onnx {

// The module has one entry point, "main".
absl::StatusOr<graph::Module> ReadOnnx(const graph::Constant& bytes,
                                       const ReadOptions& options);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_READ_ONNX_H_
