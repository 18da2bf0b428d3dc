#include "engine/run/list_runner.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/api/boundary.h"
#include "engine/compile/describe.h"
#include "engine/run/inputs.h"

namespace weebill::engine {
namespace {

// Returns the number of samples.
absl::StatusOr<size_t> CheckLists(
    const EntryPoint& entry, const std::vector<const TensorList*>& inputs) {
  if (inputs.size() != entry.inputs.size() || inputs.empty()) {
    return graph::Invalid("there are ", inputs.size(),
                          " lists, but the model has ", entry.inputs.size(),
                          " inputs");
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) return graph::Invalid("list ", i, " is null");
    if (inputs[i]->size() != inputs[0]->size()) {
      return graph::Invalid("list ", i, " has ", inputs[i]->size(),
                            " samples, but list 0 has ", inputs[0]->size());
    }
  }
  return inputs[0]->size();
}

}  // namespace

struct ListRunner::Lane {
  Lane(const CompiledModel& model, SharedState& shared)
      : workspace(shared, model.symbol_count, 1),
        frames(model.programs.size()),
        results(shared.buffers) {}

  absl::Status Keep(const ops::Tensor& result) {
    const size_t needed = result_bytes + result.bytes();
    if (needed > results.capacity()) {
      // A buffer that grows loses its contents, so they move to a new one.
      memory::Buffer larger(workspace.shared.buffers);
      WEEBILL_RETURN_IF_ERROR(
          larger.Ensure(std::max(needed, 2 * result_bytes)));
      std::memcpy(larger.data(), results.data(), result_bytes);
      results = std::move(larger);
    }
    std::memcpy(results.data() + result_bytes, result.data, result.bytes());
    result_bytes = needed;
    return absl::OkStatus();
  }

  Workspace workspace;
  std::vector<std::unique_ptr<Frame>> frames;  // By entry point.
  std::vector<TensorView> inputs;
  // Results wait here, since a list is sized only when all shapes are known.
  memory::Buffer results;
  size_t result_bytes = 0;
};

struct ListRunner::Batch {
  struct Place {
    int thread;
    size_t offset;
  };

  int entry_point;
  const std::vector<const TensorList*>& inputs;
  std::vector<std::vector<Shape>> shapes;  // By output, then by sample.
  std::vector<Place> places;  // By sample. Its outputs lie end to end.
};

ListRunner::ListRunner(const CompiledModel& model, SharedState& shared,
                       scheduler::Scheduler& scheduler)
    : model_(model),
      shared_(shared),
      scheduler_(scheduler),
      lanes_(scheduler.threads()) {}

ListRunner::~ListRunner() = default;

absl::Status ListRunner::Run(int entry_point,
                             const std::vector<const TensorList*>& inputs,
                             std::vector<TensorList>& outputs) {
  const EntryPoint& entry = model_.entry_points[entry_point];
  WEEBILL_ASSIGN_OR_RETURN(const size_t samples, CheckLists(entry, inputs));
  Batch batch = {entry_point,
                 inputs,
                 {entry.outputs.size(), std::vector<Shape>(samples)},
                 std::vector<Batch::Place>(samples)};
  const absl::Cleanup settle = [this] {
    for (const auto& lane : lanes_) {
      if (!lane) continue;
      // They fit already, so this only tells the policy.
      lane->results.Ensure(std::exchange(lane->result_bytes, 0)).IgnoreError();
      lane->results.Settle();
    }
  };
  const auto run_samples = [&](int thread, int64_t begin, int64_t end) {
    for (int64_t sample = begin; sample < end; ++sample) {
      if (absl::Status status = RunSample(thread, batch, sample);
          !status.ok()) {
        return graph::WithContext(status, absl::StrCat("sample ", sample));
      }
    }
    return absl::OkStatus();
  };
  // Variables pass from each sample to the next, so those run in order.
  const bool spread = samples > 1 && model_.variables.empty();
  WEEBILL_RETURN_IF_ERROR(scheduler_.Run(spread, [&] {
    return scheduler_.RunStep(static_cast<int64_t>(samples), INT32_MAX,
                              run_samples);
  }));

  while (outputs.size() < entry.outputs.size()) {
    outputs.emplace_back(ToPublic(shared_.buffers.policy));
  }
  outputs.resize(entry.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(
        FromPublic(outputs[i].Resize(entry.outputs[i].type, batch.shapes[i])));
    for (size_t sample = 0; sample < samples; ++sample) {
      Batch::Place& place = batch.places[sample];
      const size_t bytes = outputs[i][sample].bytes();
      if (bytes == 0) continue;
      std::memcpy(outputs[i].mutable_data(sample),
                  lanes_[place.thread]->results.data() + place.offset, bytes);
      place.offset += bytes;
    }
  }
  return absl::OkStatus();
}

absl::Status ListRunner::RunSample(int thread, Batch& batch, size_t sample) {
  if (!lanes_[thread]) lanes_[thread] = std::make_unique<Lane>(model_, shared_);
  Lane& lane = *lanes_[thread];
  std::unique_ptr<Frame>& frame = lane.frames[batch.entry_point];
  if (!frame) {
    frame = std::make_unique<Frame>(model_.programs[batch.entry_point],
                                    lane.workspace);
  }
  const EntryPoint& entry = model_.entry_points[batch.entry_point];
  lane.inputs.clear();
  for (size_t i = 0; i < batch.inputs.size(); ++i) {
    lane.inputs.push_back((*batch.inputs[i])[sample]);
    WEEBILL_RETURN_IF_ERROR(CheckInput(entry.inputs[i], lane.inputs[i]));
  }
  WEEBILL_RETURN_IF_ERROR(BindInputs(*frame, entry, lane.inputs));
  lane.workspace.shareable_cost = 0;
  const absl::Status status = frame->Run();
  frame->Settle();
  WEEBILL_RETURN_IF_ERROR(status);

  batch.places[sample] = {thread, lane.result_bytes};
  for (int i = 0; i < entry.outputs.size(); ++i) {
    const ops::Tensor& output = frame->output(i);
    batch.shapes[i][sample] = output.shape;
    WEEBILL_RETURN_IF_ERROR(lane.Keep(output));
  }
  return absl::OkStatus();
}

void ListRunner::Trim() {
  for (auto& lane : lanes_) lane.reset();
}

void ListRunner::AddUsage(MemoryUsage& usage) const {
  for (const auto& lane : lanes_) {
    if (!lane) continue;
    usage.arena_bytes += lane->workspace.arena.capacity();
    usage.growths += lane->workspace.arena.growths();
    usage.shrinks += lane->workspace.arena.shrinks();
    usage.output_bytes += lane->results.capacity();
    for (const auto& frame : lane->frames) {
      if (frame) frame->AddUsage(usage);
    }
  }
}

}  // namespace weebill::engine
