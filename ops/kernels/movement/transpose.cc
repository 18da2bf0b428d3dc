#include "ops/kernels/movement/transpose.h"

namespace weebill::ops {

namespace portable {
void TransposeMatrix(const TransposeArgs& args);
}
namespace neon {
void TransposeMatrix(const TransposeArgs& args);
}
namespace avx2 {
void TransposeMatrix(const TransposeArgs& args);
}

std::span<const TransposeMicrokernel> TransposeMicrokernels() {
  // Vectors are 128 bits wide, so AVX-512 has nothing to add.
  static constexpr TransposeMicrokernel kTable[] = {
#if defined(__x86_64__)
      {"copy avx2", Isa::kAvx2, avx2::TransposeMatrix},
#elif defined(__aarch64__)
      {"copy neon", Isa::kNeon, neon::TransposeMatrix},
#endif
#ifndef WEEBILL_NEON_ONLY
      {"copy portable", Isa::kPortable, portable::TransposeMatrix},
#endif
  };
  return kTable;
}

}  // namespace weebill::ops
