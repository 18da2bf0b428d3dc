// Making a session, binding its tensors, and running it.

#include "engine/run/session.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/api/boundary.h"
#include "engine/compile/describe.h"
#include "engine/run/inputs.h"

namespace weebill::engine {

Session::Session(std::shared_ptr<const CompiledModel> model,
                 const ExecutorOptions& options)
    : model_(std::move(model)),
      realtime_(options.realtime),
      shared_(model_->variables.size(), options.timeout),
      workspace_(shared_, model_->symbol_count, options.threads),
      entries_(model_->programs.size()),
      lists_(*model_, shared_, workspace_.scheduler) {
  shared_.buffers.max_bytes = model_->limits.max_memory_bytes;
  for (const Program& program : model_->initializers) {
    initializers_.push_back(std::make_unique<Frame>(program, workspace_));
  }
}

absl::StatusOr<std::unique_ptr<Session>> Session::Make(
    std::shared_ptr<const CompiledModel> model,
    const ExecutorOptions& options) {
  WEEBILL_RETURN_IF_ERROR(CheckThreadCount(options.threads));
  if (options.timeout.count() < 0) {
    return graph::Invalid("the timeout must not be negative");
  }
  const Result<BufferPolicy> policy =
      options.buffer_policy ? *options.buffer_policy : BufferPolicy::Default();
  WEEBILL_RETURN_IF_ERROR(FromPublic(policy.status()));

  auto session = std::make_unique<Session>(std::move(model), options);
  session->SetBufferPolicy(FromPublic(*policy));
  WEEBILL_RETURN_IF_ERROR(session->SelectEntryPoint(
      options.entry_point.empty() ? Key(0) : Key(options.entry_point)));
  session->carrying_entry_ = session->selected_;
  for (const Carry& carry : options.carry) {
    WEEBILL_RETURN_IF_ERROR(session->AddCarry(carry));
  }
  if (options.realtime) {
    WEEBILL_RETURN_IF_ERROR(session->MakeRealtime(options));
    return session;
  }
  if (!options.largest_shapes.empty()) {
    WEEBILL_RETURN_IF_ERROR(session->Reserve(options.largest_shapes));
  }
  WEEBILL_RETURN_IF_ERROR(session->ResetState());
  return session;
}

absl::Status Session::SelectEntryPoint(Key key) {
  WEEBILL_ASSIGN_OR_RETURN(const int index, model_->entry_directory.Find(key));
  Entry& chosen = entries_[index];
  if (!chosen.frame) {
    if (shared_.buffers.frozen) {
      return graph::Invalid(
          "a realtime executor runs only the entry point that it was made for");
    }
    const EntryPoint& info = model_->entry_points[index];
    chosen.inputs.resize(info.inputs.size());
    chosen.has_input.resize(info.inputs.size());
    chosen.outputs.resize(info.outputs.size());
    chosen.frame = std::make_unique<Frame>(model_->programs[index], workspace_);
  }
  selected_ = index;
  return absl::OkStatus();
}

absl::Status Session::SetInput(Key key, const TensorView& tensor) {
  const std::vector<TensorInfo>& inputs = entry_point().inputs;
  WEEBILL_ASSIGN_OR_RETURN(const int index, FindInput(key));
  WEEBILL_RETURN_IF_ERROR(CheckInput(inputs[index], tensor));
  entry().inputs[index] = tensor;
  entry().has_input[index] = true;
  for (CarriedInput& carried : carried_) {
    if (selected_ != carrying_entry_ || carried.input != index) continue;
    carried.start = tensor;
    carried.start_is_borrowed = true;
  }
  return absl::OkStatus();
}

absl::Status Session::SetOutput(Key key, void* data, size_t bytes) {
  const std::vector<TensorInfo>& outputs = entry_point().outputs;
  WEEBILL_ASSIGN_OR_RETURN(const int index, FindOutput(key));
  const TensorInfo& output = outputs[index];
  const size_t alignment = AlignmentOf(output.type);
  if (reinterpret_cast<uintptr_t>(data) % alignment != 0) {
    return graph::Invalid("the memory for output '", output.name,
                          "' is not aligned to ", alignment, " bytes");
  }
  for (const CarriedInput& carried : carried_) {
    if (data != nullptr && selected_ == carrying_entry_ &&
        carried.output == index) {
      return graph::Invalid(
          "output '", output.name,
          "' is carried, so the executor must own its memory");
    }
  }
  entry().frame->SetOutput(index,
                           {static_cast<std::byte*>(data), data ? bytes : 0});
  return absl::OkStatus();
}

absl::StatusOr<TensorView> Session::Output(Key key) const {
  WEEBILL_ASSIGN_OR_RETURN(const int index, FindOutput(key));
  if (!entry().has_outputs) {
    return graph::Invalid("there are no outputs until a run has succeeded");
  }
  return entry().outputs[index];
}

absl::Status Session::SetObserver(TensorObserver observer) {
  if (realtime_ && observer) {
    return graph::Invalid("a realtime executor cannot be observed");
  }
  workspace_.observer = std::move(observer);
  return absl::OkStatus();
}

absl::Status Session::BindEntry() {
  const EntryPoint& info = entry_point();
  for (int i = 0; i < info.inputs.size(); ++i) {
    if (!entry().has_input[i] && !StartsEmpty(i)) {
      return graph::Invalid("input '", info.inputs[i].name,
                            "' has not been set");
    }
  }
  if (selected_ == carrying_entry_) StartEmptyCaches();
  // These have the shapes that the last run gave them.
  for (const CarriedInput& carried : carried_) {
    if (selected_ != carrying_entry_) break;
    WEEBILL_RETURN_IF_ERROR(CheckShape(info.inputs[carried.input],
                                       entry().inputs[carried.input].shape()));
  }
  return BindInputs(*entry().frame, info, entry().inputs);
}

absl::Status Session::CheckCallerOutputs() const {
  const EntryPoint& info = entry_point();
  for (int i = 0; i < info.outputs.size(); ++i) {
    const std::span<std::byte> given = entry().frame->caller_output(i);
    if (given.empty()) continue;
    const auto clash = [&](std::string_view kind, const TensorInfo& other) {
      return graph::Invalid("the memory for output '", info.outputs[i].name,
                            "' overlaps that of ", kind, " '", other.name, "'");
    };
    for (size_t k = 0; k < info.inputs.size(); ++k) {
      const TensorView& input = entry().inputs[k];
      if (Overlap(given.data(), given.size(), input.data(), UsedBytes(input))) {
        return clash("input", info.inputs[k]);
      }
    }
    for (int k = 0; k < i; ++k) {
      const std::span<std::byte> other = entry().frame->caller_output(k);
      if (Overlap(given.data(), given.size(), other.data(), other.size())) {
        return clash("output", info.outputs[k]);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Session::Transact(absl::FunctionRef<absl::Status()> work) {
  shared_.interrupt.StartRun();
  workspace_.shareable_cost = 0;
  // After a commit there is nothing left to roll back.
  const absl::Cleanup rollback = [this] { shared_.variables.Rollback(); };
  WEEBILL_RETURN_IF_ERROR(work());
  shared_.variables.Commit();
  return absl::OkStatus();
}

absl::Status Session::RunEntry() {
  Entry& current = entry();
  Frame& frame = *current.frame;
  current.has_outputs = false;
  WEEBILL_RETURN_IF_ERROR(BindEntry());
  WEEBILL_RETURN_IF_ERROR(CheckCallerOutputs());
  WEEBILL_RETURN_IF_ERROR(KeepStarts());
  WEEBILL_RETURN_IF_ERROR(Transact([&] {
    const absl::Cleanup settle = [&] { frame.Settle(); };
    return workspace_.scheduler.Run(frame.WorthThreads(),
                                    [&] { return frame.Run(); });
  }));
  for (int i = 0; i < current.outputs.size(); ++i) {
    current.outputs[i] = ViewOf(frame.output(i));
  }
  current.has_outputs = true;
  if (selected_ == carrying_entry_) {
    for (const CarriedInput& carried : carried_) {
      BindCarried(carried, current.outputs[carried.output]);
    }
  }
  return absl::OkStatus();
}

absl::Status Session::Run(const std::vector<const TensorList*>& inputs,
                          std::vector<TensorList>& outputs) {
  if (realtime_ || (selected_ == carrying_entry_ && !carried_.empty())) {
    return graph::Invalid(
        "an executor that is realtime, or that carries outputs, cannot run "
        "lists");
  }
  if (entry().profiler) {
    return graph::Invalid("an executor cannot run lists while it is profiling");
  }
  return Transact([&] { return lists_.Run(selected_, inputs, outputs); });
}

}  // namespace weebill::engine
