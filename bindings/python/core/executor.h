#ifndef WEEBILL_BINDINGS_PYTHON_CORE_EXECUTOR_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_EXECUTOR_H_

#include <nanobind/nanobind.h>

#include <atomic>
#include <map>
#include <utility>
#include <vector>

#include "weebill/executor.h"

namespace weebill::python {

// An executor, and the arrays that are bound to it. One call from Python is
// several to the engine, so this keeps other threads out for the whole of it.
// The GIL guards the members. `weebill.Executor` documents the methods.
class HeldExecutor {
 public:
  explicit HeldExecutor(Executor executor) : executor_(std::move(executor)) {}

  void SelectEntryPoint(nanobind::handle key);
  nanobind::object GetEntryPoint() const;

  void SetInput(nanobind::handle key, nanobind::handle value);
  nanobind::object SetPicture(nanobind::handle key, nanobind::handle picture,
                              const nanobind::kwargs& arguments);
  nanobind::dict Run(nanobind::handle inputs);
  nanobind::dict RunLists(nanobind::handle inputs);
  nanobind::object Output(nanobind::handle key);
  void Cancel();

  void ResetState();
  nanobind::bytes SaveState();
  void LoadState(const nanobind::bytes& state);

  void BindShapes();
  void Reserve(nanobind::handle largest);
  void Trim() { executor_.Trim(); }
  void SetBufferPolicy(nanobind::handle policy);
  nanobind::object GetMemoryUsage();
  nanobind::object GetMemoryPlan();

  void StartProfiling(nanobind::handle max_events);
  nanobind::object StopProfiling();

 private:
  class Turn;

  // What is kept for each entry point.
  struct Entry {
    std::vector<nanobind::object> bound_arrays;
    std::vector<nanobind::object> output_keys;
  };

  Entry& SelectedEntry();
  int FindInput(nanobind::handle key);
  // Pairs each value of a mapping, a list or a tuple with its input's index.
  std::vector<std::pair<int, nanobind::object>> MatchInputs(
      nanobind::handle inputs);
  void Bind(int input, nanobind::handle value);
  // Calls `run` without the GIL, and so that Ctrl-C can stop it.
  template <typename Work>
  void RunInterruptibly(const Work& run);

  std::map<const EntryPoint*, Entry> entries_;
  Executor executor_;
  bool busy_ = false;
  std::atomic<bool> cancelled_ = false;  // Also read without the GIL.
};

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_EXECUTOR_H_
