#ifndef WEEBILL_ENGINE_COMPILE_SEGMENTS_H_
#define WEEBILL_ENGINE_COMPILE_SEGMENTS_H_

#include <cstdint>
#include <span>

#include "engine/compile/program.h"

namespace weebill::engine {

// Completes a program whose nodes are prepared: cuts it into segments, assigns
// storage, and plans each segment's arena for these values of the symbols.
void LayOut(Program& program, std::span<const int64_t> typical_symbols);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_SEGMENTS_H_
