#ifndef WEEBILL_OPS_REFERENCE_INDEXING_RANKING_H_
#define WEEBILL_OPS_REFERENCE_INDEXING_RANKING_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ops/tensor.h"

namespace weebill::ops::reference {

// An element's place in a ranking. Keys order as the elements do, whatever
// their type, so one sort serves all. NaN is below every number, and -0 equals
// 0.
struct Ranked {
  uint64_t key;
  int64_t index;

  // Whether this comes first: it is greater, or else earlier.
  bool operator<(const Ranked& other) const {
    return key != other.key ? key > other.key : index < other.index;
  }
};

uint64_t RankKey(float value);

// How many entries `SelectTop` needs room for.
int64_t SelectTopRoom(int64_t count, int64_t k);

// Leaves the greatest `k` of `count` elements, in order, at the start of
// `room`. Their indices count from `first`. `k` is in 1..count.
void SelectTop(const Tensor& input, int64_t first, int64_t count, int64_t k,
               Ranked* room);

// The rest are described with the operators of their names.

void TopK(const Tensor& input, Ranked* room, const Tensor& values,
          const Tensor& indices);

// `room` has an entry for each element. Returns the count.
int64_t Unique(const Tensor& input, Ranked* room, const Tensor& values,
               const Tensor& indices);

int64_t CountNonZero(const Tensor& input);
absl::Status NonZero(const Tensor& input, const Tensor& output);

void Bucketize(const Tensor& input, std::span<const float> boundaries,
               const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_INDEXING_RANKING_H_
