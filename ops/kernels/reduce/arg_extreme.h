#ifndef WEEBILL_OPS_KERNELS_REDUCE_ARG_EXTREME_H_
#define WEEBILL_OPS_KERNELS_REDUCE_ARG_EXTREME_H_

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Finds the first extreme along the middle axis of [outer, extent, inner].
struct ArgExtremeArgs {
  const void* input;
  void* output;
  int64_t outer;
  int32_t extent;  // From 1 to `kMaxArgExtremeExtent`.
  int64_t inner;
  bool minimum;
  bool gives_int64;  // Else int32.
};

inline constexpr int32_t kMaxArgExtremeExtent = 1 << 30;

using ArgExtremeMicrokernel = void (*)(const ArgExtremeArgs& args);

struct ArgExtremeKernels {
  const char* name;
  Isa isa;
  ArgExtremeMicrokernel float32, int8;
};

std::span<const ArgExtremeKernels> ArgExtremeKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_REDUCE_ARG_EXTREME_H_
