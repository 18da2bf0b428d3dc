#ifndef WEEBILL_RUNNER_COMMANDS_INSPECT_H_
#define WEEBILL_RUNNER_COMMANDS_INSPECT_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runner/flags.h"
#include "weebill/executor.h"
#include "weebill/info.h"
#include "weebill/isa.h"

namespace weebill::runner {

struct EntryReport {
  EntryPoint entry;
  std::vector<NodeInfo> nodes;
  std::map<std::string, int> operator_counts;
  // The plan for these shapes, or why there is none.
  InputShapes shapes;
  std::optional<MemoryPlan> plan;
  std::string plan_error;
};

struct Inspection {
  std::string model;
  Isa isa = Isa::kPortable;
  size_t weight_bytes = 0;
  std::vector<TensorInfo> variables;
  std::vector<std::string> requirements;
  // There is at least one.
  std::vector<EntryReport> entries;
};

void Inspect(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_INSPECT_H_
