#ifndef WEEBILL_RUNNER_TIMING_STATISTICS_H_
#define WEEBILL_RUNNER_TIMING_STATISTICS_H_

#include <vector>

namespace weebill::runner {

// Percentiles are by nearest rank, so that each is a time that some run took.
struct Distribution {
  double min = 0;
  double mean = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
  double deviation = 0;
};

// There must be a sample.
Distribution DistributionOf(std::vector<double> samples);

// A comparison looks at its ratios after each of these numbers of rounds, and
// stops once it can tell.
inline constexpr int kLooks[] = {16, 32, 64};
// That the intervals of all the looks hold the true median.
inline constexpr double kConfidence = 0.99;
// With fewer, no interval has that confidence.
inline constexpr int kFewestRounds = 10;

struct RatioEstimate {
  double median = 1;
  // 0 and infinity if there are too few ratios.
  double low = 0;
  double high = 0;
};

// The interval lies between two of the ratios, chosen by rank as in a sign
// test. So it needs independent ratios, but no particular distribution.
RatioEstimate EstimateRatio(std::vector<double> ratios);

enum class Verdict { kFaster, kWithinLimit, kInconclusive, kRegression };

// `max_regression` is a share, such as 0.05.
Verdict VerdictOn(const RatioEstimate& ratio, double max_regression);

// Whether a comparison that has these ratios needs no more.
bool IsSettled(const std::vector<double>& ratios, double max_regression);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_TIMING_STATISTICS_H_
