#ifndef WEEBILL_FORMATS_TOSA_READ_TOSA_H_
#define WEEBILL_FORMATS_TOSA_READ_TOSA_H_

#include "absl/status/statusor.h"
#include "formats/read_options.h"
#include "graph/constant.h"
#include "graph/module.h"

namespace weebill::formats::tosa {

// Reads a TOSA 1.0 flatbuffer. Its constants point into `bytes`.
absl::StatusOr<graph::Module> ReadTosa(const graph::Constant& bytes,
                                       const ReadOptions& options);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_READ_TOSA_H_
