#include "runner/timing/statistics.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numeric>

namespace weebill::runner {
namespace {

// The largest k for which fewer than k heads in n tosses has at most this
// chance.
size_t RankWithin(size_t n, double chance) {
  // In logarithms, since the first terms underflow for a large n.
  double log_term = -static_cast<double>(n) * std::log(2.0);
  double sum = std::exp(log_term);
  size_t k = 0;
  while (sum <= chance) {
    ++k;
    log_term += std::log(static_cast<double>(n - k + 1) / k);
    sum += std::exp(log_term);
  }
  return k;
}

}  // namespace

Distribution DistributionOf(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto percentile = [&](size_t percent) {
    return samples[(samples.size() * percent + 99) / 100 - 1];
  };
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / samples.size();
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - mean) * (sample - mean);
  }
  return {.min = samples.front(),
          .mean = std::clamp(mean, samples.front(), samples.back()),
          .p50 = percentile(50),
          .p90 = percentile(90),
          .p99 = percentile(99),
          .max = samples.back(),
          .deviation = std::sqrt(squares / samples.size())};
}

RatioEstimate EstimateRatio(std::vector<double> ratios) {
  std::ranges::sort(ratios);
  const size_t n = ratios.size();
  const double median = (ratios[(n - 1) / 2] + ratios[n / 2]) / 2;
  // The risk is shared between the looks, and the two ends of each.
  const size_t rank = RankWithin(n, (1 - kConfidence) / std::size(kLooks) / 2);
  if (rank == 0) return {median, 0, INFINITY};
  return {median, ratios[rank - 1], ratios[n - rank]};
}

Verdict VerdictOn(const RatioEstimate& ratio, double max_regression) {
  if (ratio.low > 1 + max_regression) return Verdict::kRegression;
  if (ratio.high > 1 + max_regression) return Verdict::kInconclusive;
  return ratio.high < 1 ? Verdict::kFaster : Verdict::kWithinLimit;
}

bool IsSettled(const std::vector<double>& ratios, double max_regression) {
  const int* look = std::ranges::find(kLooks, ratios.size());
  if (look == std::end(kLooks)) return false;
  return look + 1 == std::end(kLooks) ||
         VerdictOn(EstimateRatio(ratios), max_regression) !=
             Verdict::kInconclusive;
}

}  // namespace weebill::runner
