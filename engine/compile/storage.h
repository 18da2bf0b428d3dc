#ifndef WEEBILL_ENGINE_COMPILE_STORAGE_H_
#define WEEBILL_ENGINE_COMPILE_STORAGE_H_

#include <span>
#include <vector>

#include "engine/compile/program.h"

namespace weebill::engine {

// Decides which values share bytes, by taking up the kernels' offers of views,
// in-place results and parts. Fills in `storages` and each value's `storage`,
// turns nodes with nothing left to do into views, and returns each value's byte
// offset. `segment_of` has an entry for each node, and one for the graph's end.
graph::Dims AssignStorage(Program& program, std::span<const int> segment_of);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_STORAGE_H_
