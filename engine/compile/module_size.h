#ifndef WEEBILL_ENGINE_COMPILE_MODULE_SIZE_H_
#define WEEBILL_ENGINE_COMPILE_MODULE_SIZE_H_

#include <cstddef>

#include "graph/module.h"
#include "ops/graph_builder.h"
#include "weebill/model.h"

namespace weebill::engine {

// For reading or rewriting a model of this size.
ops::BuildLimits BuildLimitsOf(const Limits& limits, size_t model_bytes);

// The bytes of its constants, each counted once however many tensors share it,
// and some for each node.
size_t ModuleBytes(const graph::Module& module);

// The most that its weights may take once they are packed.
size_t MaxWeightBytes(const Limits& limits, size_t module_bytes);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_MODULE_SIZE_H_
