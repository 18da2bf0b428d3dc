#include "runner/timing/series.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <thread>
#include <utility>

#include "runner/error.h"

namespace weebill::runner {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kProgressInterval{250};
constexpr char kWipeLine[] = "\r\x1b[K";

// 1 or more when the series is over.
double ShareDone(const Schedule& schedule, int64_t runs, double seconds) {
  const auto share = [](double done, double wanted) {
    return done >= wanted ? 1 : done / wanted;
  };
  const double of_least = std::min(share(runs, schedule.runs),
                                   share(seconds, schedule.min_seconds));
  if (schedule.max_seconds == 0 || runs == 0) return of_least;
  return std::max(of_least, seconds / schedule.max_seconds);
}

}  // namespace

double TimeRun(Executor& executor) {
  const Clock::time_point start = Clock::now();
  const Status status = executor.Run();
  const double milliseconds = MillisecondsSince(start);
  Check(status);
  return milliseconds;
}

Progress::Progress(std::string label)
    : label_(std::move(label)), next_(Clock::now() + kProgressInterval) {
  if (isatty(STDERR_FILENO) == 0) label_.clear();
}

Progress::~Progress() {
  if (is_shown_) std::cerr << kWipeLine;
}

void Progress::Show(double share_done) {
  if (label_.empty() || Clock::now() < next_) return;
  next_ = Clock::now() + kProgressInterval;
  is_shown_ = true;
  std::cerr << kWipeLine << label_ << ' ' << static_cast<int>(100 * share_done)
            << '%';
}

Series RunSeries(const Schedule& schedule, const std::string& label,
                 const std::function<double(int64_t)>& run) {
  Series series;
  Progress progress(label);
  const Clock::time_point start = Clock::now();
  const auto seconds = [&] { return Seconds(Clock::now() - start).count(); };
  for (int64_t runs = 0;; ++runs) {
    const double done = ShareDone(schedule, runs, seconds());
    if (done >= 1) return series;
    progress.Show(done);
    if (schedule.rate_hz > 0 && runs > 0) {
      // A late run takes the newest frame, and those before it are lost.
      const auto newest = static_cast<int64_t>(seconds() * schedule.rate_hz);
      series.skipped_ticks = std::max(series.skipped_ticks, newest - runs);
      const double due = (runs + series.skipped_ticks) / schedule.rate_hz;
      std::this_thread::sleep_for(Seconds(due - seconds()));
    } else if (runs > 0) {
      std::this_thread::sleep_for(Seconds(schedule.delay_seconds));
    }
    series.samples_ms.push_back(run(runs));
  }
}

}  // namespace weebill::runner
