#ifndef WEEBILL_RUNNER_LOADING_H_
#define WEEBILL_RUNNER_LOADING_H_

#include <map>
#include <string>

#include "runner/data/array.h"
#include "runner/flags.h"
#include "weebill/model.h"

namespace weebill::runner {

struct Loading {
  LoadOptions options;
  std::map<std::string, Array> constants;  // What the options' views point to.
};

Loading LoadingOf(const Flags& flags);
// Throws the right kind of error unless the model was read.
void CheckLoaded(const Status& status, const Flags& flags);

Model LoadModel(const Flags& flags);
// The same, without the notes that the first load gave.
Model ReloadModel(const Flags& flags);

// The first, if the name is empty.
const EntryPoint& FindEntryPoint(const Model& model, const std::string& name);

// All but the largest shapes, which come from the inputs.
ExecutorOptions ExecutorOptionsOf(const Flags& flags, const EntryPoint& entry);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_LOADING_H_
