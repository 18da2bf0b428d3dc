#include "runner/timing/statistics.h"

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace weebill::runner {
namespace {

constexpr int kTrials = 1000;

// A machine whose speed swings by 1.7 between rounds, where each load of a
// model is off by `jitter`, and one time in eight a neighbour hits one model
// alone.
class NoisyMachine {
 public:
  explicit NoisyMachine(double jitter) : jitter_(jitter) {}

  // How many of `kTrials` comparisons end so, when B has `work` times A's.
  int Count(Verdict verdict, double work, double max_regression) {
    int count = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<double> ratios;
      while (!IsSettled(ratios, max_regression)) {
        const double speed = 1 + 0.7 * Share();
        const double a = Time(speed);
        ratios.push_back(Time(speed * work) / a);
      }
      if (VerdictOn(EstimateRatio(ratios), max_regression) == verdict) ++count;
    }
    return count;
  }

 private:
  double Share() { return std::ldexp(random_(), -32); }

  double Time(double time) {
    time *= 1 + jitter_ * Share();
    return Share() < 0.125 ? time / (1 - Share()) : time;  // A heavy tail.
  }

  double jitter_;
  std::mt19937 random_{5};
};

std::vector<double> OneTo(int count) {
  std::vector<double> numbers(count);
  std::iota(numbers.rbegin(), numbers.rend(), 1);
  return numbers;
}

TEST(StatisticsTest, PercentilesAreByNearestRank) {
  const Distribution times = DistributionOf(OneTo(200));
  EXPECT_EQ(times.min, 1);
  EXPECT_EQ(times.mean, 100.5);
  EXPECT_EQ(times.p50, 100);
  EXPECT_EQ(times.p90, 180);
  EXPECT_EQ(times.p99, 198);
  EXPECT_EQ(times.max, 200);
  EXPECT_EQ(DistributionOf({1, 3}).deviation, 1);
}

TEST(StatisticsTest, TheIntervalHasTheSignTestsRanks) {
  // At most 1 head in 16 has a chance of 17/65536, and 2 of 137/65536, which is
  // over 1/600.
  const RatioEstimate sixteen = EstimateRatio(OneTo(16));
  EXPECT_EQ(sixteen.median, 8.5);
  EXPECT_EQ(sixteen.low, 2);
  EXPECT_EQ(sixteen.high, 15);
  EXPECT_EQ(EstimateRatio(OneTo(kFewestRounds)).high, kFewestRounds);
  EXPECT_EQ(EstimateRatio(OneTo(kFewestRounds - 1)).high, INFINITY);
  // 2.94 standard deviations of 50.
  EXPECT_NEAR(EstimateRatio(OneTo(10000)).low, 5000 - 147, 1);
}

TEST(StatisticsTest, AVerdictNeedsTheWholeInterval) {
  EXPECT_EQ(VerdictOn({1.10, 1.06, 1.20}, 0.05), Verdict::kRegression);
  EXPECT_EQ(VerdictOn({1.10, 1.04, 1.20}, 0.05), Verdict::kInconclusive);
  EXPECT_EQ(VerdictOn({1.03, 1.02, 1.04}, 0.05), Verdict::kWithinLimit);
  EXPECT_EQ(VerdictOn({0.90, 0.80, 0.99}, 0.05), Verdict::kFaster);
}

TEST(StatisticsTest, FalseAlarmsStayRareEvenAtTheLimit) {
  NoisyMachine machine(0.1);
  EXPECT_LE(machine.Count(Verdict::kRegression, 1, 0), kTrials / 100);
  EXPECT_LE(machine.Count(Verdict::kRegression, 1.05, 0.05), kTrials / 100);
  EXPECT_EQ(machine.Count(Verdict::kRegression, 1, 0.05), 0);
}

TEST(StatisticsTest, FifteenPercentMoreWorkIsCaught) {
  EXPECT_GE(NoisyMachine(0.1).Count(Verdict::kRegression, 1.15, 0.05),
            kTrials * 9 / 10);
}

TEST(StatisticsTest, NoiseThatHidesTheAnswerIsInconclusive) {
  EXPECT_GE(NoisyMachine(3).Count(Verdict::kInconclusive, 1.08, 0.05),
            kTrials * 9 / 10);
}

}  // namespace
}  // namespace weebill::runner
