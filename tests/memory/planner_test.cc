#include "memory/planner.h"

#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "memory/block.h"

namespace weebill::memory {
namespace {

// Places the blocks with their present sizes, and returns the arena's.
size_t PlaceAndCheck(const ArenaPlan& plan,
                     const std::vector<Lifetime>& blocks) {
  std::vector<size_t> bytes(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) bytes[i] = blocks[i].bytes;
  std::vector<size_t> offsets(blocks.size());
  const size_t arena = plan.Place(bytes, offsets);
  for (size_t i = 0; i < blocks.size(); ++i) {
    EXPECT_EQ(offsets[i] % Block::kAlignment, 0);
    EXPECT_LE(offsets[i] + bytes[i], arena);
    for (size_t k = 0; k < i; ++k) {
      const bool together = blocks[i].first <= blocks[k].last &&
                            blocks[k].first <= blocks[i].last;
      const bool apart = offsets[i] + bytes[i] <= offsets[k] ||
                         offsets[k] + bytes[k] <= offsets[i];
      if (together && !apart)
        ADD_FAILURE() << "blocks " << k << " and " << i << " overlap";
    }
  }
  return arena;
}

TEST(PlannerTest, LiveBlocksNeverOverlapAtAnySizes) {
  std::mt19937 random(2);
  for (int round = 0; round < 100; ++round) {
    std::vector<Lifetime> blocks(random() % 60);
    for (Lifetime& block : blocks) {
      const auto first = static_cast<int>(random() % 40);
      block = {random() % 5 * (random() % 5000), first,
               first + static_cast<int>(random() % 8)};
    }
    const ArenaPlan plan(blocks);
    for (int sizes = 0; sizes < 4; ++sizes) {
      EXPECT_GE(PlaceAndCheck(plan, blocks), PeakLiveBytes(blocks));
      for (Lifetime& block : blocks)
        block.bytes = random() % 3 * (random() % 9000);
    }
  }
}

TEST(PlannerTest, ChainsWithSkipsComeWithinFivePercentOfTheBound) {
  std::mt19937 random(3);
  for (int round = 0; round < 50; ++round) {
    std::vector<Lifetime> blocks(60);
    for (int i = 0; i < blocks.size(); ++i) {
      blocks[i] = {(random() % 100 + 1) * 1024, i,
                   i + (random() % 4 == 0 ? 3 : 1)};
    }
    EXPECT_LE(PlaceAndCheck(ArenaPlan(blocks), blocks),
              PeakLiveBytes(blocks) * 105 / 100);
  }
}

TEST(PlannerTest, StacksBlocksThatAreAllAlive) {
  std::vector<Lifetime> blocks(2000);
  for (int i = 0; i < blocks.size(); ++i) blocks[i] = {64, i, 2000};
  EXPECT_EQ(PlaceAndCheck(ArenaPlan(blocks), blocks), 64 * 2000);
}

TEST(PlannerTest, HugeSizesDoNotWrapAround) {
  const std::vector<Lifetime> blocks(40, {1, 0, 0});
  const std::vector<size_t> bytes(40, size_t{1} << 59);
  std::vector<size_t> offsets(40);
  EXPECT_GE(ArenaPlan(blocks).Place(bytes, offsets), size_t{1} << 60);
}

}  // namespace
}  // namespace weebill::memory
