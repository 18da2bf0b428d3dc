#ifndef WEEBILL_GRAPH_SHAPE_H_
#define WEEBILL_GRAPH_SHAPE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/dim.h"

namespace weebill::graph {

inline constexpr int kMaxRank = 8;

// No tensor has more elements, even with its zero extents counted as one, so
// that products of extents and element sizes never overflow.
inline constexpr int64_t kMaxElements = int64_t{1} << 40;

using Dims = std::vector<Dim>;
using Shape = Dims;

// A shape with its symbols bound.
using Extents = std::span<const int64_t>;

Dim ElementCount(std::span<const Dim> shape);
inline int64_t ElementCount(Extents shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

// Whether no extent is negative, and `kMaxElements` is kept.
bool WithinLimits(Extents shape);

bool IsStatic(std::span<const Dim> dims);
// The numbers, if all are static.
std::optional<std::vector<int64_t>> StaticValues(std::span<const Dim> dims);
Dims ToDims(Extents values);

// Such as "[n, 224, 224, 3]".
std::string ToString(std::span<const Dim> shape);
std::string ToString(Extents shape);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_SHAPE_H_
