#ifndef WEEBILL_OPS_ELEMENTWISE_MAPS_FLAT_RANGE_H_
#define WEEBILL_OPS_ELEMENTWISE_MAPS_FLAT_RANGE_H_

// Helpers for kernels that cut their output into ranges of elements.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ops/kernel.h"

namespace weebill::ops {

// Elements in a tile: few enough that an epilogue finds them in the first-level
// cache, and enough to pay for the calls.
inline constexpr int64_t kElementsPerTile = 2048;

inline int64_t DivideRoundingUp(int64_t count, int64_t divisor) {
  return (count + divisor - 1) / divisor;
}

inline void* ElementAt(const void* data, const Encoding& encoding,
                       int64_t index) {
  return static_cast<std::byte*>(const_cast<void*>(data)) +
         index * ElementSize(encoding.element);
}

// Part of one row, or several whole rows.
struct Block {
  int64_t first_row;
  int64_t rows;
  int64_t first_column;
  int64_t columns;
};

// The largest block that starts at element `begin` and stays before `end`.
inline Block FirstBlock(int64_t begin, int64_t end, int64_t row_length) {
  const int64_t row = begin / row_length;
  const int64_t column = begin % row_length;
  if (column != 0 || end - begin < row_length) {
    return {row, 1, column, std::min(end - begin, row_length - column)};
  }
  return {row, (end - begin) / row_length, 0, row_length};
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_MAPS_FLAT_RANGE_H_
