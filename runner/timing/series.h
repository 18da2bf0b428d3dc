#ifndef WEEBILL_RUNNER_TIMING_SERIES_H_
#define WEEBILL_RUNNER_TIMING_SERIES_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "weebill/executor.h"

namespace weebill::runner {

using Clock = std::chrono::steady_clock;

inline double Milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}
inline double MillisecondsSince(Clock::time_point start) {
  return Milliseconds(Clock::now() - start);
}

// In milliseconds.
double TimeRun(Executor& executor);

// A line on standard error that says how far long work has come. It shows only
// on a terminal, and is wiped at the end.
class Progress {
 public:
  // An empty label shows nothing.
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Show(double share_done);

 private:
  std::string label_;
  Clock::time_point next_;
  bool is_shown_ = false;
};

// Runs go on until there are enough, and enough time has passed.
struct Schedule {
  int64_t runs = 0;
  double min_seconds = 0;
  // Each of these is unused if it is zero.
  double max_seconds = 0;
  double rate_hz = 0;
  double delay_seconds = 0;
};

struct Series {
  std::vector<double> samples_ms;
  // Ticks of the rate that got no run, as a camera drops frames.
  int64_t skipped_ticks = 0;
};

// `run` is given the number of the run, and returns its sample.
Series RunSeries(const Schedule& schedule, const std::string& label,
                 const std::function<double(int64_t)>& run);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_TIMING_SERIES_H_
