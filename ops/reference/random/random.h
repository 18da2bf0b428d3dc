#ifndef WEEBILL_OPS_REFERENCE_RANDOM_RANDOM_H_
#define WEEBILL_OPS_REFERENCE_RANDOM_RANDOM_H_

#include <array>
#include <cstdint>

#include "ops/tensor.h"

namespace weebill::ops::reference {

// Philox 4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1,
// 2, 3". `position` and `stream` are the low and high halves of its counter.
struct Philox {
  using Block = std::array<uint32_t, 4>;

  Block Next();

  uint64_t key;
  uint64_t stream;
  uint64_t position;
};

// These return the position at which the next draw starts.
uint64_t DrawUniform(Philox generator, const Tensor& output);
uint64_t DrawNormal(Philox generator, const Tensor& output);
// `sums` has room for one row of `logits`.
uint64_t DrawClasses(Philox generator, const Tensor& logits, double* sums,
                     const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_RANDOM_RANDOM_H_
