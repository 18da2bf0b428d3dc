#ifndef WEEBILL_ENGINE_RUN_LIST_RUNNER_H_
#define WEEBILL_ENGINE_RUN_LIST_RUNNER_H_

#include <memory>
#include <vector>

#include "engine/compile/compiled_model.h"
#include "engine/run/frame.h"
#include "weebill/tensor_list.h"

namespace weebill::engine {

// Runs the samples of tensor lists, each whole on one thread. Every thread has
// its own frames and arena, made when it first takes a sample.
class ListRunner {
 public:
  ListRunner(const CompiledModel& model, SharedState& shared,
             scheduler::Scheduler& scheduler);
  ~ListRunner();

  // On an error `outputs` is as it was, unless memory ran out.
  absl::Status Run(int entry_point,
                   const std::vector<const TensorList*>& inputs,
                   std::vector<TensorList>& outputs);
  void Trim();
  void AddUsage(MemoryUsage& usage) const;

 private:
  struct Lane;
  struct Batch;

  absl::Status RunSample(int thread, Batch& batch, size_t sample);

  const CompiledModel& model_;
  SharedState& shared_;
  scheduler::Scheduler& scheduler_;
  std::vector<std::unique_ptr<Lane>> lanes_;  // By thread.
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_LIST_RUNNER_H_
