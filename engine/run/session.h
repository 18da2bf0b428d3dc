#ifndef WEEBILL_ENGINE_RUN_SESSION_H_
#define WEEBILL_ENGINE_RUN_SESSION_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/compile/compiled_model.h"
#include "engine/profile/profiler.h"
#include "engine/run/frame.h"
#include "engine/run/list_runner.h"
#include "engine/run/turn_keeper.h"
#include "weebill/executor.h"

namespace weebill::engine {

// What an `Executor` is a handle to. Its calls are documented there. The caller
// holds the turn for all but the accessors.
class Session {
 public:
  static absl::StatusOr<std::unique_ptr<Session>> Make(
      std::shared_ptr<const CompiledModel> model,
      const ExecutorOptions& options);

  Session(std::shared_ptr<const CompiledModel> model,
          const ExecutorOptions& options);

  TurnKeeper& turns() { return shared_.turns; }
  bool realtime() const { return realtime_; }
  const EntryPoint& entry_point() const {
    return model_->entry_points[selected_];
  }

  absl::Status SelectEntryPoint(Key key);
  absl::Status SetInput(Key key, const TensorView& tensor);
  absl::Status SetOutput(Key key, void* data, size_t bytes);
  absl::StatusOr<TensorView> Output(Key key) const;

  absl::Status Run() { return entry().profiler ? ProfileRun() : RunEntry(); }
  absl::Status Run(const std::vector<const TensorList*>& inputs,
                   std::vector<TensorList>& outputs);
  absl::Status SetObserver(TensorObserver observer);

  // In session_picture.cc.
  absl::StatusOr<PictureTransform> SetPicture(Key key, const Picture& picture,
                                              const PictureOptions& options);

  // In session_profile.cc.
  absl::Status StartProfiling(size_t max_events);
  absl::StatusOr<Profile> StopProfiling();

  // In session_state.cc.
  absl::Status ResetState();
  std::vector<std::byte> SaveState() const;
  absl::Status LoadState(std::span<const std::byte> state);

  // In session_memory.cc.
  absl::Status BindShapes();
  absl::Status Reserve(const InputShapes& largest);
  void Trim();
  void SetBufferPolicy(const memory::BufferPolicy& policy) {
    shared_.buffers.policy = policy;
  }
  MemoryUsage Usage() const;
  MemoryPlan Plan() const;

 private:
  // One entry point's frame and bindings.
  struct Entry {
    std::unique_ptr<Frame> frame;  // Made when it is first selected.
    std::vector<TensorView> inputs;
    std::vector<bool> has_input;
    std::vector<memory::Buffer> pictures;  // By input, as far as needed.
    std::vector<TensorView> outputs;
    bool has_outputs = false;
    size_t reserved_arena = 0;
    std::unique_ptr<Profiler> profiler;
  };

  struct CarriedInput {
    int output;
    int input;
    // What `ResetState` goes back to. After `SetInput` it is the caller's
    // memory, until the next run replaces that binding and so must copy it.
    std::optional<TensorView> start;
    bool start_is_borrowed;
    memory::Buffer own_start;
    memory::Buffer loaded;  // From `LoadState`.
    int growing_axis = -1;  // One that each run makes longer, as a cache's.
  };

  Entry& entry() { return entries_[selected_]; }
  const Entry& entry() const { return entries_[selected_]; }

  absl::StatusOr<int> FindInput(Key key) const {
    return model_->input_directories[selected_].Find(key);
  }
  absl::StatusOr<int> FindOutput(Key key) const {
    return model_->output_directories[selected_].Find(key);
  }

  absl::Status RunEntry();
  absl::Status ProfileRun();
  absl::Status BindEntry();
  absl::Status CheckCallerOutputs() const;
  // Runs `work`, and keeps its writes to variables only if it succeeds.
  absl::Status Transact(absl::FunctionRef<absl::Status()> work);

  absl::Status SizePicture(int input, size_t bytes);
  // Frees those that are no longer bound.
  void TrimPictures();

  absl::Status AddCarry(const Carry& carry);
  void BindCarried(const CarriedInput& carried,
                   const std::optional<TensorView>& tensor);
  bool StartsEmpty(int input) const;
  void StartEmptyCaches();
  absl::Status KeepStarts();
  uint64_t StateFingerprint() const;
  absl::Status ReserveFor(std::span<const TensorView> inputs,
                          size_t& arena_bytes);
  absl::Status MakeRealtime(const ExecutorOptions& options);

  std::shared_ptr<const CompiledModel> model_;
  const bool realtime_;

  SharedState shared_;
  Workspace workspace_;
  std::vector<Entry> entries_;
  std::vector<std::unique_ptr<Frame>> initializers_;
  ListRunner lists_;
  int selected_ = 0;
  int carrying_entry_ = 0;
  std::vector<CarriedInput> carried_;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_SESSION_H_
