#include "graph/dim.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace weebill::graph {
namespace {

const Dim kH = Dim::Symbol(0, "h");
const Dim kW = Dim::Symbol(1, "w");
const Dim kSigned = Dim::Symbol(2, "s", /*may_be_negative=*/true);

TEST(DimTest, EqualExpressionsHaveOneForm) {
  EXPECT_EQ((kH + 1) * (kW - 1), kW * kH - kH + kW - 1);
  EXPECT_EQ(kH - kH, 0);
  EXPECT_EQ(FloorDiv(kH - 1, 2) + 1, CeilDiv(kH, 2));
  EXPECT_EQ(CeilDiv(CeilDiv(kH, 2), 2), CeilDiv(kH, 4));
  EXPECT_EQ(FloorDiv(6 * kH + 4, 2), 3 * kH + 2);
  EXPECT_EQ(Max(kH, Max(kW, kH)), Max(kW, kH));
  EXPECT_EQ(Broadcast(kH, Broadcast(kW, kH)), Broadcast(kW, kH));
  EXPECT_NE(kH, kW);
}

TEST(DimTest, DynamicDivisorsCancel) {
  EXPECT_EQ(FloorDiv(8 * kH * (kW - 2), kW - 2), 8 * kH);
  EXPECT_EQ(FloorDiv(8 * kH * kW, 4 * kH), 2 * kW);
}

TEST(DimTest, HundredsOfBatchesBroadcast) {
  Dim batch = 1;
  std::vector<int64_t> symbols(200, 1);
  for (int id = 0; id < symbols.size(); ++id)
    batch = Broadcast(batch, Dim::Symbol(id, "n"));
  symbols[150] = 7;
  EXPECT_EQ(batch.Evaluate(symbols), 7);
}

TEST(DimTest, Spelling) {
  EXPECT_EQ(CeilDiv(kH, 2).ToString(), "(h+1)/2");
  EXPECT_EQ((kH * kW * 3 - kW + 2).ToString(), "3*h*w-w+2");
  EXPECT_EQ((2 * FloorDiv(kH, 2)).ToString(), "2*(h/2)");
  EXPECT_EQ(Max(kH - 2, 0).ToString(), "max(h-2,0)");
}

TEST(DimTest, Proofs) {
  EXPECT_EQ(ProveAtLeast(kH, 0), Proof::kYes);
  EXPECT_EQ(ProveAtLeast(kH, 1), Proof::kUnknown);
  EXPECT_EQ(ProveAtLeast(kSigned, 0), Proof::kUnknown);
  EXPECT_EQ(ProveAtLeast(kH, Min(kH, kW)), Proof::kYes);
  EXPECT_EQ(ProveEqual(kH + 1, kH), Proof::kNo);
  EXPECT_EQ(Min(kH, INT64_MAX), kH);
}

TEST(DimTest, OverflowAndGrowthAreNotValid) {
  EXPECT_FALSE((Dim(INT64_MAX) + 1).valid());
  EXPECT_FALSE((kH * INT64_MAX * 2).valid());
  EXPECT_FALSE(Max(-Dim(INT64_MIN), 3).valid());
  Dim doubling = kH;
  for (int i = 0; i < 100; ++i)
    doubling = Max(doubling * doubling, kW) + doubling;
  EXPECT_FALSE(doubling.valid());
  const std::vector<int64_t> huge = {INT32_MAX, INT32_MAX, 0};
  EXPECT_FALSE((kH * kH * kW).Evaluate(huge).has_value());
}

// An expression, and the number that plain arithmetic gives for it.
struct Sample {
  Dim dim;
  int64_t value;
};

Sample RandomSample(std::mt19937& random, const std::vector<int64_t>& symbols,
                    int depth) {
  if (depth == 0) {
    const auto leaf = random() % 5;
    const Dim dims[] = {kH, kW, kSigned};
    const auto number = static_cast<int64_t>(random() % 13) - 4;
    return leaf < 3 ? Sample{dims[leaf], symbols[leaf]}
                    : Sample{number, number};
  }
  const Sample a = RandomSample(random, symbols, depth - 1);
  const Sample b =
      RandomSample(random, symbols, static_cast<int>(random() % depth));
  const auto floored = [&](int64_t by) {
    return static_cast<int64_t>(std::floor(static_cast<double>(a.value) / by));
  };
  const auto by =
      static_cast<int64_t>(random() % 6 + 1) * (random() % 5 == 0 ? -1 : 1);
  switch (random() % 7) {
    case 0:
      return {a.dim + b.dim, a.value + b.value};
    case 1:
      return {a.dim - b.dim, a.value - b.value};
    case 2:
      return {a.dim * b.dim, a.value * b.value};
    case 3:
      return {Min(a.dim, b.dim), std::min(a.value, b.value)};
    case 4:
      return {Max(a.dim, b.dim), std::max(a.value, b.value)};
    case 5:
      if (b.value != 0) return {FloorDiv(a.dim, b.dim), floored(b.value)};
      [[fallthrough]];
    default:
      return {FloorDiv(a.dim, by), floored(by)};
  }
}

TEST(DimTest, RandomExpressionsKeepTheirValuesAndProofsHold) {
  std::mt19937 random(1);
  int proved = 0;
  for (int i = 0; i < 10'000; ++i) {
    const std::vector<int64_t> symbols = {
        static_cast<int64_t>(random() % 12),
        static_cast<int64_t>(random() % 12),
        static_cast<int64_t>(random() % 21) - 10};
    const Sample a = RandomSample(random, symbols, 3);
    const Sample b = RandomSample(random, symbols, 2);
    ASSERT_EQ(a.dim.Evaluate(symbols), a.value) << a.dim.ToString();
    const Proof proof = ProveAtLeast(a.dim, b.dim);
    if (proof == Proof::kUnknown) continue;
    ++proved;
    ASSERT_EQ(proof == Proof::kYes, a.value >= b.value)
        << a.dim.ToString() << " against " << b.dim.ToString();
  }
  EXPECT_GT(proved, 1000);
}

}  // namespace
}  // namespace weebill::graph
