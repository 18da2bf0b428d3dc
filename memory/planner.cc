#include "memory/planner.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

#include "memory/block.h"

namespace weebill::memory {
namespace {

// Sums saturate here, far above any limit and far below overflow.
constexpr size_t kHuge = size_t{1} << 60;

size_t SaturatedEnd(size_t offset, size_t bytes) {
  return std::min(offset + AlignUp(std::min(bytes, kHuge)), kHuge);
}

// For each block, the others that are alive at some step with it.
using Conflicts = std::vector<std::vector<int>>;

template <typename Key>
std::vector<int> SortedBy(size_t count, const Key& key) {
  std::vector<std::pair<size_t, int>> keyed(count);
  for (int i = 0; i < count; ++i) keyed[i] = {key(i), i};
  std::sort(keyed.begin(), keyed.end());
  std::vector<int> order(count);
  for (int i = 0; i < count; ++i) order[i] = keyed[i].second;
  return order;
}

// Nothing if there are so many that the search would not be near linear. Then
// most blocks are alive together, and there is little to gain from it.
std::optional<Conflicts> FindConflicts(std::span<const Lifetime> blocks) {
  int64_t budget = 128 * static_cast<int64_t>(blocks.size()) + 100'000;
  Conflicts conflicts(blocks.size());
  std::vector<int> alive;
  for (const int next :
       SortedBy(blocks.size(), [&](int i) { return blocks[i].first; })) {
    if (blocks[next].bytes == 0) continue;
    std::erase_if(alive,
                  [&](int i) { return blocks[i].last < blocks[next].first; });
    budget -= static_cast<int64_t>(alive.size());
    if (budget < 0) return std::nullopt;
    for (const int other : alive) conflicts[other].push_back(next);
    conflicts[next] = alive;
    alive.push_back(next);
  }
  return conflicts;
}

struct Packing {
  std::vector<size_t> offsets;
  size_t bytes = 0;
  int topmost = 0;  // The block that ends at `bytes`.
};

// Puts each block in turn into the lowest gap that holds it.
Packing FirstFit(std::span<const Lifetime> blocks, const Conflicts& conflicts,
                 std::span<const int> order) {
  // Empty blocks stay unplaced, which sorts them above all others.
  constexpr size_t kUnplaced = SIZE_MAX;
  Packing packing = {std::vector<size_t>(blocks.size(), kUnplaced)};
  std::vector<std::pair<size_t, int>> taken;
  for (const int block : order) {
    if (blocks[block].bytes == 0) continue;
    taken.clear();
    for (const int other : conflicts[block]) {
      const size_t offset = packing.offsets[other];
      if (offset != kUnplaced) taken.emplace_back(offset, other);
    }
    std::sort(taken.begin(), taken.end());
    size_t offset = 0;
    for (const auto& [start, other] : taken) {
      if (SaturatedEnd(offset, blocks[block].bytes) <= start) break;
      offset = std::max(offset, SaturatedEnd(start, blocks[other].bytes));
    }
    packing.offsets[block] = offset;
    if (const size_t end = SaturatedEnd(offset, blocks[block].bytes);
        end > packing.bytes) {
      packing.bytes = end;
      packing.topmost = block;
    }
  }
  return packing;
}

// The order in which to stack the blocks, lowest first.
std::vector<int> ChooseOrder(std::span<const Lifetime> blocks) {
  std::vector<int> order =
      SortedBy(blocks.size(), [&](int i) { return ~blocks[i].bytes; });
  const std::optional<Conflicts> conflicts = FindConflicts(blocks);
  if (!conflicts) return order;

  // Largest first usually meets the bound. Where it does not, give the block
  // that sticks out an earlier turn, for a bounded amount of work.
  size_t work = blocks.size();
  for (const auto& others : *conflicts) work += others.size();
  const size_t tries = std::min<size_t>(200, 400'000 / (work + 1));
  const size_t bound = PeakLiveBytes(blocks);
  std::minstd_rand random;
  Packing best = FirstFit(blocks, *conflicts, order);
  int topmost = best.topmost;
  for (size_t i = 0; i < tries && best.bytes > bound + bound / 100; ++i) {
    const auto turn = std::find(order.begin(), order.end(), topmost);
    const auto earlier = random() % std::max<size_t>(turn - order.begin(), 1);
    std::rotate(order.begin() + static_cast<std::ptrdiff_t>(earlier), turn,
                turn + 1);
    Packing packing = FirstFit(blocks, *conflicts, order);
    topmost = packing.topmost;
    if (packing.bytes < best.bytes) best = std::move(packing);
  }
  return SortedBy(blocks.size(), [&](int i) { return best.offsets[i]; });
}

}  // namespace

size_t PeakLiveBytes(std::span<const Lifetime> blocks) {
  std::map<int, double> changes;
  for (const Lifetime& block : blocks) {
    const auto bytes = static_cast<double>(SaturatedEnd(0, block.bytes));
    changes[block.first] += bytes;
    changes[block.last + 1] -= bytes;
  }
  double live = 0;
  double peak = 0;
  for (const auto& [step, change] : changes) {
    live += change;
    peak = std::max(peak, live);
  }
  return static_cast<size_t>(std::min(peak, static_cast<double>(kHuge)));
}

ArenaPlan::ArenaPlan(std::span<const Lifetime> blocks) {
  // The topmost block from each key's step up to the next key's. A block needs
  // to know only those that it covers, which keeps the lists short.
  constexpr int kNone = -1;
  std::map<int, int> skyline = {{0, kNone}};
  const auto split = [&](int step) {
    return skyline
        .try_emplace(step, std::prev(skyline.upper_bound(step))->second)
        .first;
  };
  for (const int block : ChooseOrder(blocks)) {
    const auto end = split(blocks[block].last + 1);
    const auto begin = split(blocks[block].first);
    for (auto covered = begin; covered != end; ++covered) {
      if (covered->second != kNone) below_.push_back(covered->second);
    }
    begin->second = block;
    skyline.erase(std::next(begin), end);
    entries_.push_back({block, static_cast<int>(below_.size())});
  }
}

size_t ArenaPlan::Place(std::span<const size_t> bytes,
                        std::span<size_t> offsets) const {
  size_t arena = 0;
  int next = 0;
  for (const Entry& entry : entries_) {
    size_t offset = 0;
    for (; next < entry.below_end; ++next) {
      const int below = below_[next];
      offset = std::max(offset, SaturatedEnd(offsets[below], bytes[below]));
    }
    offsets[entry.block] = offset;
    arena = std::max(arena, SaturatedEnd(offset, bytes[entry.block]));
  }
  return arena;
}

}  // namespace weebill::memory
