#include "memory/buffer.h"

#include <cmath>

#include "gtest/gtest.h"

namespace weebill::memory {
namespace {

class BufferTest : public testing::Test {
 protected:
  // One run that needs `bytes`. Returns the capacity after it.
  size_t RunWith(size_t bytes) {
    EXPECT_TRUE(buffer.Ensure(bytes).ok());
    EXPECT_GE(buffer.capacity(), bytes);
    buffer.Settle();
    return buffer.capacity();
  }

  BufferGroup group;
  Buffer buffer{group};
};

TEST(BufferPolicyTest, RefusesValuesOutOfRange) {
  BufferPolicy policy;
  for (const double factor : {0.99, 4.01, std::nan("")}) {
    EXPECT_FALSE(policy.set_growth_factor(factor).ok());
  }
  for (const double threshold : {-0.01, 1.01, std::nan("")}) {
    EXPECT_FALSE(policy.set_shrink_threshold(threshold).ok());
  }
  EXPECT_FALSE(policy.set_shrink_after(0).ok());
  EXPECT_EQ(policy.growth_factor(), 1.25);
  EXPECT_EQ(policy.shrink_threshold(), 0.25);
  EXPECT_EQ(policy.shrink_after(), 64);
}

TEST_F(BufferTest, StartsExactAndGrowsByTheFactor) {
  EXPECT_EQ(RunWith(1000), 1000);
  EXPECT_EQ(RunWith(1001), 1250);
  EXPECT_EQ(RunWith(1250), 1250);
  EXPECT_EQ(RunWith(5000), 5000);
  EXPECT_EQ(buffer.growths(), 3);
}

TEST_F(BufferTest, ShrinksToTheLargestOfAnUnbrokenStreak) {
  ASSERT_TRUE(group.policy.set_shrink_after(3).ok());
  RunWith(1000);
  for (const size_t bytes : {10, 20, 250, 30, 200})
    EXPECT_EQ(RunWith(bytes), 1000);
  EXPECT_EQ(RunWith(40), 200);
  EXPECT_EQ(buffer.shrinks(), 1);
}

TEST_F(BufferTest, ThresholdZeroNeverShrinks) {
  ASSERT_TRUE(group.policy.set_shrink_threshold(0).ok());
  RunWith(1000);
  for (int i = 0; i < 200; ++i) EXPECT_EQ(RunWith(0), 1000);
}

TEST_F(BufferTest, ReserveIsAFloorThatOutlivesFree) {
  ASSERT_TRUE(group.policy.set_shrink_after(1).ok());
  ASSERT_TRUE(buffer.Reserve(500).ok());
  RunWith(10'000);
  EXPECT_EQ(RunWith(1), 500);
  buffer.Free();
  EXPECT_EQ(group.bytes, 0);
  EXPECT_EQ(RunWith(1), 500);
}

TEST_F(BufferTest, TheCapCoversTheGroupAndARefusalLosesNothing) {
  group.max_bytes = 1000;
  Buffer other(group);
  ASSERT_TRUE(other.Ensure(400).ok());
  RunWith(500);
  EXPECT_EQ(RunWith(501), 600);
  EXPECT_EQ(buffer.Ensure(601).code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(buffer.capacity(), 600);
}

}  // namespace
}  // namespace weebill::memory
