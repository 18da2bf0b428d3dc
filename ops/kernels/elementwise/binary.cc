#include "ops/kernels/elementwise/binary.h"

#include "ops/kernels/simd_table.h"

namespace weebill::ops {

WEEBILL_DEFINE_SIMD_TABLE(BinaryKernels, BinaryKernelTable, kBinaryKernels)

}  // namespace weebill::ops
