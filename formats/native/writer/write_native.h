#ifndef WEEBILL_FORMATS_NATIVE_WRITER_WRITE_NATIVE_H_
#define WEEBILL_FORMATS_NATIVE_WRITER_WRITE_NATIVE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/constant.h"
#include "graph/module.h"

namespace weebill::formats::native {

struct WriteOptions {
  bool float16_weights = false;
  size_t max_packed_bytes = SIZE_MAX;
  // Constants that overlap in their source are each written whole.
  size_t max_constant_bytes = SIZE_MAX;
};

struct WrittenFile {
  // The file's bytes, piece after piece. Constants are shared, and not copied.
  std::vector<graph::Constant> pieces;
  size_t bytes = 0;
  // How many numbers became float16, and the largest change to one.
  int64_t narrowed_count = 0;
  double largest_error = 0;
};

// Makes a .wbm file of a module that is normalized but not fused. The same
// module gives the same bytes, on any machine.
absl::StatusOr<WrittenFile> WriteNative(graph::Module module,
                                        const WriteOptions& options = {});

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_WRITER_WRITE_NATIVE_H_
