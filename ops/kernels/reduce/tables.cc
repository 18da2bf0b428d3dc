#include "ops/kernels/reduce/arg_extreme.h"
#include "ops/kernels/reduce/fold.h"
#include "ops/kernels/reduce/softmax.h"
#include "ops/kernels/simd_table.h"

namespace weebill::ops {

WEEBILL_DEFINE_SIMD_TABLE(ArgExtremeKernels, ArgExtremeKernelTable,
                          kArgExtremeKernels)
WEEBILL_DEFINE_SIMD_TABLE(FoldKernels, FoldKernelTable, kFoldKernels)
WEEBILL_DEFINE_SIMD_TABLE(SoftmaxKernels, SoftmaxKernelTable, kSoftmaxKernels)

}  // namespace weebill::ops
