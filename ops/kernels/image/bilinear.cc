#include "ops/kernels/image/bilinear.h"

#include "ops/kernels/simd_table.h"

namespace weebill::ops {

WEEBILL_DEFINE_SIMD_TABLE(BilinearKernels, BilinearKernelTable,
                          kBilinearKernels)

}  // namespace weebill::ops
