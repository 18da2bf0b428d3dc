#ifndef WEEBILL_EXECUTOR_H_
#define WEEBILL_EXECUTOR_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weebill/buffer_policy.h"
#include "weebill/info.h"
#include "weebill/key.h"
#include "weebill/picture.h"
#include "weebill/profile.h"
#include "weebill/status.h"
#include "weebill/tensor.h"
#include "weebill/tensor_list.h"

namespace weebill {

// Shapes by input name. Inputs with no dynamic dimension may be left out.
using InputShapes = std::map<std::string, Shape>;

// After each run, the output becomes the input, without a copy. The input
// starts from what `SetInput` gave it, or from zeros if its shape is static.
struct Carry {
  std::string output;
  std::string input;
};

struct ExecutorOptions {
  // Counts the caller. From 1 to 256. Results do not depend on it.
  int threads = 1;
  // By name. If empty, the first. The options below speak of its tensors.
  std::string entry_point;
  // If not set, `BufferPolicy::Default()`.
  std::optional<BufferPolicy> buffer_policy;
  std::vector<Carry> carry;
  // If not zero, a run that takes longer ends with `kTimedOut`.
  std::chrono::nanoseconds timeout{0};
  // If not empty, `Reserve` is called with these.
  InputShapes largest_shapes;
  // Promises that no successful run takes a lock, allocates or makes a system
  // call, the first included. It needs one thread, no timeout, `largest_shapes`
  // for dynamic inputs, and no shape that comes from data. Buffers never
  // shrink, and a run that needs more than was reserved fails.
  bool realtime = false;
};

// Sees a tensor just after it is computed. The view lasts for the call.
using TensorObserver =
    std::function<void(const TensorInfo& info, const TensorView& tensor)>;

namespace engine {
class Session;
}

// Runs a model, and owns the memory and state for it. It keeps its model alive.
// One thread uses it at a time, and a second gets `kBusy`; only `Cancel` and
// `Trim` may be called alongside. A call that fails leaves it usable, with the
// state that it had.
class Executor {
 public:
  Executor(Executor&&) noexcept;
  Executor& operator=(Executor&&) noexcept;
  ~Executor();

  // The calls below then speak of this entry point. Each keeps its own inputs
  // and outputs, and all share the variables.
  Status SelectEntryPoint(Key entry_point);
  const EntryPoint& entry_point() const;

  // Binds the caller's memory, in any shape that the model admits, until it is
  // replaced. Each run reads it anew, and none writes to it. It may be an
  // output of this executor.
  Status SetInput(Key input, const TensorView& tensor);
  // Converts a picture as `FillPicture` does, into memory that the executor
  // keeps, and binds that. The picture is not needed afterwards.
  Result<PictureTransform> SetPicture(Key input, const Picture& picture,
                                      const PictureOptions& options = {});
  // Has runs write an output to the caller's memory, which must be aligned to
  // the element and overlap no input. Null goes back to the executor's own.
  Status SetOutput(Key output, void* data, size_t bytes);

  Status Run();

  // The result of the last run, if it succeeded. The view is valid until the
  // next run ends.
  Result<TensorView> Output(Key output) const;

  // Runs each sample as it is, without padding, and spreads them over the
  // threads. `inputs` has a list for each input, in model order, and a sample
  // is a whole input, batch axis included. `outputs` gets a list for each
  // output. With variables, samples run in order. It cannot be used with
  // `carry`.
  Status Run(const std::vector<const TensorList*>& inputs,
             std::vector<TensorList>& outputs);

  // Ends the run in progress, if any, with `kCancelled`. From any thread.
  void Cancel();

  // Zeroes the variables, reruns the model's initialisers, and returns carried
  // inputs to their start.
  Status ResetState();
  // The variables and carried inputs, for `LoadState` on an executor of the
  // same model and options.
  Result<std::vector<std::byte>> SaveState() const;
  Status LoadState(std::span<const std::byte> state);

  // Checks the bound inputs' shapes and sizes the buffers for them, as far as
  // that needs no data. `Run` does so by itself when a shape has changed.
  Status BindShapes();
  // Allocates for these shapes now, and keeps the policy from shrinking below.
  Status Reserve(const InputShapes& largest);
  // Frees all but state and the last outputs: now, or when the call in progress
  // ends. From any thread. It does nothing to a realtime executor.
  void Trim();
  Status SetBufferPolicy(const BufferPolicy& policy);
  Result<weebill::MemoryUsage> MemoryUsage() const;
  // The arena's layout for the shapes last bound or reserved.
  Result<weebill::MemoryPlan> MemoryPlan() const;

  // Shows each tensor of later runs to `observer`. Null stops that.
  Status SetObserver(TensorObserver observer);

  // Times each node in later runs of this entry point, from nothing. The first
  // `max_events` calls are also kept one by one, for a trace. Lists cannot be
  // run meanwhile.
  Status StartProfiling(size_t max_events = 0);
  Result<Profile> StopProfiling();

 private:
  friend class Model;
  explicit Executor(std::unique_ptr<engine::Session> session);

  std::unique_ptr<engine::Session> session_;
};

}  // namespace weebill

#endif  // WEEBILL_EXECUTOR_H_
