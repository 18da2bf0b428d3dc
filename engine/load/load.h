#ifndef WEEBILL_ENGINE_LOAD_LOAD_H_
#define WEEBILL_ENGINE_LOAD_LOAD_H_

#include "engine/load/source.h"

namespace weebill::engine {

// From the cache, if the options name one; else from the source itself.
absl::StatusOr<Model> LoadSource(const Source& source,
                                 const LoadOptions& options);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_LOAD_LOAD_H_
