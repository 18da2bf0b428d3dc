#include "ops/kernels/product/float_kernels.h"

namespace weebill::ops {

std::span<const FloatGemmKernel> FloatGemmKernels() {
  static const FloatGemmKernel kTable[] = {
#if defined(__x86_64__)
      kFloatGemmAvx512,
      kFloatGemmAvx2,
#elif defined(__aarch64__)
      kFloatGemmNeon,
#endif
#ifndef WEEBILL_NEON_ONLY
      kFloatGemmPortable,
#endif
  };
  return kTable;
}

std::span<const FloatDepthwiseKernel> FloatDepthwiseKernels() {
  static const FloatDepthwiseKernel kTable[] = {
#if defined(__x86_64__)
      kFloatDepthwiseAvx512,
      kFloatDepthwiseAvx2,
#elif defined(__aarch64__)
      kFloatDepthwiseNeon,
#endif
#ifndef WEEBILL_NEON_ONLY
      kFloatDepthwisePortable,
#endif
      kFloatDepthwiseScalar,
  };
  return kTable;
}

const FloatDepthwiseKernel& ChooseFloatDepthwise(Isa isa, int64_t channels) {
  std::span<const FloatDepthwiseKernel> rows = FloatDepthwiseKernels();
  while (rows.size() > 1 && rows.front().channels > channels) {
    rows = rows.subspan(1);
  }
  return ChooseRow(rows, isa);
}

}  // namespace weebill::ops
