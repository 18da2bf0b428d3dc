#ifndef WEEBILL_FORMATS_READ_MODEL_H_
#define WEEBILL_FORMATS_READ_MODEL_H_

#include "absl/status/statusor.h"
#include "formats/read_options.h"
#include "graph/constant.h"
#include "graph/module.h"

namespace weebill::formats {

// Reads a model file, whose format is told by its content. The bytes may have
// any alignment. Constants share them where they can.
absl::StatusOr<graph::Module> ReadModel(const graph::Constant& file,
                                        const ReadOptions& options);

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_READ_MODEL_H_
