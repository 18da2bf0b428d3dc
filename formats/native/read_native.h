#ifndef WEEBILL_FORMATS_NATIVE_READ_NATIVE_H_
#define WEEBILL_FORMATS_NATIVE_READ_NATIVE_H_

#include "absl/status/statusor.h"
#include "formats/read_options.h"
#include "graph/constant.h"
#include "graph/module.h"

namespace weebill::formats::native {

bool IsNative(const graph::Constant& bytes);

// Reads a .wbm file. Its graphs are normalized already, so the options can pin
// a dynamic dimension, but cannot change a static one.
absl::StatusOr<graph::Module> ReadNative(const graph::Constant& bytes,
                                         const ReadOptions& options);

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_READ_NATIVE_H_
