#ifndef WEEBILL_FORMATS_TFLITE_READ_TFLITE_H_
#define WEEBILL_FORMATS_TFLITE_READ_TFLITE_H_

#include "absl/status/statusor.h"
#include "formats/read_options.h"
#include "graph/constant.h"
#include "graph/module.h"

namespace weebill::formats::tflite {

// Each signature is an entry point. The main subgraph's comes first, and is
// called "main" if the file gives it no signature.
absl::StatusOr<graph::Module> ReadTflite(const graph::Constant& bytes,
                                         const ReadOptions& options);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_READ_TFLITE_H_
