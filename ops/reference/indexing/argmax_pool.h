#ifndef WEEBILL_OPS_REFERENCE_INDEXING_ARGMAX_POOL_H_
#define WEEBILL_OPS_REFERENCE_INDEXING_ARGMAX_POOL_H_

#include <cstdint>

#include "ops/reference/watch.h"
#include "ops/tensor.h"

namespace weebill::ops::reference {

// How windows lie along one axis of the larger image.
struct ArgMaxPoolAxis {
  int64_t taps;
  int64_t stride;
  int64_t pad_before;
};

void ArgMaxPool(const Tensor& input, ArgMaxPoolAxis rows,
                ArgMaxPoolAxis columns, const Tensor& values,
                const Tensor& taps, Watch watch = {});

absl::Status MaxUnpool(const Tensor& values, const Tensor& taps,
                       ArgMaxPoolAxis rows, ArgMaxPoolAxis columns,
                       const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_INDEXING_ARGMAX_POOL_H_
