#include "bindings/python/core/threads.h"

#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace weebill::python {
namespace {

unsigned long main_thread = 0;

// The handler may run on any thread.
std::atomic<Executor*> watched_executor = nullptr;
std::atomic<int> running_handlers = 0;
std::atomic<bool> saw_sigint = false;
struct sigaction python_action;

void OnSigint(int number, siginfo_t* info, void* context) {
  ++running_handlers;
  // First, so that Python knows of the signal by the time that the run ends.
  if (python_action.sa_flags & SA_SIGINFO) {
    python_action.sa_sigaction(number, info, context);
  } else {
    python_action.sa_handler(number);
  }
  if (Executor* executor = watched_executor) {
    saw_sigint = true;
    executor->Cancel();  // One atomic operation, so safe in a handler.
  }
  --running_handlers;
}

}  // namespace

void RetakeGil(PyThreadState* state) {
  struct SleepIfUnwinding {
    ~SleepIfUnwinding() {
      while (unwinding) pause();
    }
    bool unwinding = true;
  } guard;
  PyEval_RestoreThread(state);
  guard.unwinding = false;
}

void CancelOnSigint::SetMainThread(unsigned long identity) {
  main_thread = identity;
}

CancelOnSigint::CancelOnSigint(Executor& executor) {
  // A custom operator may run another executor. The outer one stays watched.
  if (PyThread_get_thread_ident() != main_thread || watched_executor) return;
  sigaction(SIGINT, nullptr, &python_action);
  if (python_action.sa_handler == SIG_DFL ||
      python_action.sa_handler == SIG_IGN) {
    return;
  }
  active_ = true;
  saw_sigint = false;
  watched_executor = &executor;
  struct sigaction ours = python_action;
  ours.sa_sigaction = OnSigint;
  ours.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &ours, nullptr);
}

CancelOnSigint::~CancelOnSigint() {
  if (!active_) return;
  sigaction(SIGINT, &python_action, nullptr);
  watched_executor = nullptr;
  while (running_handlers > 0) std::this_thread::yield();
}

bool CancelOnSigint::signalled() const { return active_ && saw_sigint; }

}  // namespace weebill::python
