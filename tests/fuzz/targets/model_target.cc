#include <optional>
#include <span>
#include <vector>

#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/targets.h"

namespace weebill::fuzz {
namespace {

struct Trial {
  int64_t dynamic_extent;
  bool tame;
};
constexpr Trial kTrials[] = {{6, true}, {1, false}, {0, true}};

void RunEntryPoint(const Model& model, const EntryPoint& entry) {
  Result<Executor> executor =
      model.NewExecutor({.entry_point = entry.name, .timeout = kRunTimeout});
  if (!Succeeded(executor.status())) return;
  Dice dice(1);
  for (const Trial& trial : kTrials) {
    std::vector<MadeUpTensor> inputs;
    bool bound = true;
    for (const TensorInfo& info : executor->entry_point().inputs) {
      inputs.emplace_back(info.type, ShapeOf(info, trial.dynamic_extent),
                          trial.tame, dice);
      bound &= Succeeded(
          executor->SetInput(inputs.size() - 1, inputs.back().view()));
    }
    if (!bound) continue;
    const Status status = executor->Run();
    if (Succeeded(status)) CheckOutputs(*executor);
    if (status.code() == StatusCode::kTimedOut) return;
  }
}

bool LoadAndRun(std::string_view file, std::optional<Isa> isa) {
  const Result<Model> model = Model::Load(std::as_bytes(std::span(file)),
                                          {.isa = isa, .limits = kTightLimits});
  if (!Succeeded(model.status())) return false;
  constexpr size_t kMostEntryPoints = 3;
  const std::vector<EntryPoint>& entries = model->entry_points();
  for (size_t i = 0; i < entries.size() && i < kMostEntryPoints; ++i) {
    RunEntryPoint(*model, entries[i]);
  }
  return true;
}

}  // namespace

void FuzzModel(std::string_view file) {
  if (LoadAndRun(file, Isa::kReference)) LoadAndRun(file, std::nullopt);
}

}  // namespace weebill::fuzz
