#include "ops/indexing/ranking.h"

#include <limits>

#include "gmock/gmock.h"
#include "tests/support/graph_test.h"

namespace weebill::ops {
namespace {

using enum ElementType;
using test::Array;
using testing::ElementsAre;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <typename T>
std::vector<Array> RunOn(const std::vector<float>& values, T op, Dims dims) {
  const auto outputs = test::RunReference(
      [&](GraphBuilder& b) {
        return b.AddMany(op, {test::AddInput(b, {kFloat32}, {-1})},
                         {dims, Encoding{kInt32}});
      },
      {Array::Of(kFloat32, {std::ssize(values)}, values)});
  return *outputs;
}

TEST(RankingTest, NanRanksLastAndZerosTie) {
  const auto top =
      RunOn({kNan, -0.0f, -kInfinity, 0, -kNan, kInfinity, -1}, TopK{}, {7});
  EXPECT_THAT(top[1].values(), ElementsAre(5, 1, 3, 6, 2, 0, 4));
}

TEST(RankingTest, TopKSurvivesManyNansAndRisingValues) {
  std::vector<float> values(1000, kNan);
  EXPECT_THAT(RunOn(values, TopK{}, {2})[1].values(), ElementsAre(0, 1));
  for (int i = 0; i < 1000; i += 3) values[i] = i;
  EXPECT_THAT(RunOn(values, TopK{}, {2})[1].values(), ElementsAre(999, 996));
}

TEST(RankingTest, UniqueCountsNanOnce) {
  const auto found = RunOn({2, kNan, 2, 0, kNan, -0.0f}, Unique{}, {});
  EXPECT_THAT(found[1].values(), ElementsAre(0, 1, 0, 2, 1, 2));
  EXPECT_THAT(found[2].values(), ElementsAre(3));
}

TEST(RankingTest, NonZeroRefusesAWrongCount) {
  const auto outputs = test::RunReference(
      [](GraphBuilder& b) {
        return b.AddMany(NonZero{}, {test::AddInput(b, {kInt8}, {3})}, {{2}});
      },
      {Array::Of<int8_t>(kInt8, {3}, {1, 1, 1})});
  ASSERT_FALSE(outputs.ok());
  EXPECT_THAT(outputs.status().message(), testing::HasSubstr("expects 2"));
}

}  // namespace
}  // namespace weebill::ops
