#ifndef WEEBILL_BINDINGS_PYTHON_CORE_THREADS_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_THREADS_H_

// What a long call owes to the interpreter: the GIL, and an answer to Ctrl-C.

#include <nanobind/nanobind.h>

#include "weebill/executor.h"

namespace weebill::python {

// Python 3.13 and older end a daemon thread that asks for the GIL while they
// exit, by unwinding it, and C++ frames then abort the process. Here the thread
// sleeps instead, as it does in later releases.
void RetakeGil(PyThreadState* state);

// `work` must not throw, and the engine's calls do not.
template <typename Work>
auto WithoutGil(const Work& work) {
  PyThreadState* state = PyEval_SaveThread();
  auto result = work();
  RetakeGil(state);
  return result;
}

// While it lives, SIGINT cancels the executor's run, and then goes on to
// Python's own handler. It does so only on the thread that Python interrupts,
// and only if the signal has a handler.
class CancelOnSigint {
 public:
  static void SetMainThread(unsigned long identity);

  explicit CancelOnSigint(Executor& executor);
  CancelOnSigint(const CancelOnSigint&) = delete;
  CancelOnSigint& operator=(const CancelOnSigint&) = delete;
  ~CancelOnSigint();

  bool signalled() const;

 private:
  bool active_ = false;
};

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_THREADS_H_
