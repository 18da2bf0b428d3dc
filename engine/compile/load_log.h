#ifndef WEEBILL_ENGINE_COMPILE_LOAD_LOG_H_
#define WEEBILL_ENGINE_COMPILE_LOAD_LOG_H_

#include "engine/compile/compiled_model.h"

namespace weebill::engine {

// Logs what was chosen for a model, and whatever will make it slow.
void LogLoaded(const CompiledModel& model, const LoadOptions& options);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_LOAD_LOG_H_
