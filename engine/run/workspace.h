#ifndef WEEBILL_ENGINE_RUN_WORKSPACE_H_
#define WEEBILL_ENGINE_RUN_WORKSPACE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/run/interrupt.h"
#include "engine/run/variable_store.h"
#include "memory/buffer.h"
#include "scheduler/scheduler.h"
#include "weebill/executor.h"

namespace weebill::engine {

class Profiler;

// What all of an executor's threads share.
struct SharedState {
  SharedState(size_t variable_count, std::chrono::nanoseconds timeout)
      : variables(variable_count, buffers), interrupt(turns, timeout) {}

  TurnKeeper turns;
  memory::BufferGroup buffers;
  VariableStore variables;
  Interrupt interrupt;
};

// What frames need to run one at a time. No value stays in the arena from one
// segment to the next, so all their segments and subgraphs share it.
struct Workspace {
  Workspace(SharedState& shared_state, size_t symbol_count, int threads)
      : shared(shared_state),
        scheduler(threads),
        arena(shared_state.buffers),
        symbols(symbol_count) {}

  SharedState& shared;
  scheduler::Scheduler scheduler;
  memory::Buffer arena;
  std::vector<int64_t> symbols;
  TensorObserver observer;
  Profiler* profiler = nullptr;  // Set only during a run that is profiled.
  int64_t unclocked_cost = 0;    // For `Interrupt::Check`.
  // The cost of the steps so far in this run that threads could share.
  int64_t shareable_cost = 0;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_WORKSPACE_H_
