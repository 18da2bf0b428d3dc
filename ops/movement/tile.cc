#include "ops/movement/tile.h"

#include <algorithm>
#include <span>

#include "ops/movement/broadcast.h"
#include "ops/movement/reshape.h"

namespace weebill::ops {
namespace {

// Repeats the axes from `first` on: each gets a new axis before it, which is
// broadcast and then merged with it.
absl::StatusOr<ValueId> AddRepeats(GraphBuilder& builder, ValueId value,
                                   size_t first,
                                   std::span<const Dim> multiples) {
  if (std::ranges::count(multiples, 1) == multiples.size()) return value;
  Shape result = builder.shape(value);
  const std::span<const Dim> extents = result;
  Shape narrow = {graph::ElementCount(extents.first(first))};
  Shape wide = narrow;
  for (size_t i = 0; i < multiples.size(); ++i) {
    narrow.insert(narrow.end(), {1, extents[first + i]});
    wide.insert(wide.end(), {multiples[i], extents[first + i]});
    result[first + i] *= multiples[i];
  }
  narrow.push_back(
      graph::ElementCount(extents.subspan(first + multiples.size())));
  wide.push_back(narrow.back());
  WEEBILL_ASSIGN_OR_RETURN(value, AddReshape(builder, value, narrow));
  WEEBILL_ASSIGN_OR_RETURN(value, AddBroadcast(builder, value, wide));
  return AddReshape(builder, value, result);
}

}  // namespace

absl::StatusOr<ValueId> AddTile(GraphBuilder& builder, ValueId value,
                                const Dims& multiples) {
  // As many as fit the highest rank, once they are doubled.
  constexpr size_t kAxesAtOnce = (graph::kMaxRank - 2) / 2;
  for (size_t end = multiples.size(); end > 0;) {
    const size_t count = std::min(end, kAxesAtOnce);
    end -= count;
    WEEBILL_ASSIGN_OR_RETURN(
        value, AddRepeats(builder, value, end,
                          std::span(multiples).subspan(end, count)));
  }
  return value;
}

}  // namespace weebill::ops
