#ifndef WEEBILL_RUNNER_LOADING_H_
#define WEEBILL_RUNNER_LOADING_H_

#include <string>

#include "runner/flags.h"
#include "weebill/model.h"

namespace weebill::runner {

Model LoadModel(const Flags& flags);

// The first, if the name is empty.
const EntryPoint& FindEntryPoint(const Model& model, const std::string& name);

// All but the largest shapes, which come from the inputs.
ExecutorOptions ExecutorOptionsOf(const Flags& flags, const EntryPoint& entry);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_LOADING_H_
