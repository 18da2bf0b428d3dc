#ifndef WEEBILL_OPS_REDUCE_FOLD_KERNEL_H_
#define WEEBILL_OPS_REDUCE_FOLD_KERNEL_H_

#include "ops/kernels/reduce/fold.h"
#include "ops/operator.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::ops {

// Whether the tuned kernels take this function of the node's input and result.
bool CanFold(schema::ReduceFunction function, const PrepareContext& in);

// The microkernel that gives the node's result straight from its input.
FoldMicrokernel DirectFold(schema::ReduceFunction function,
                           const PrepareContext& in);

// A kernel that reduces the axes from `first_axis` to `last_axis`.
KernelOr MakeFoldKernel(schema::ReduceFunction function, int first_axis,
                        int last_axis, const Epilogue& epilogue,
                        const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REDUCE_FOLD_KERNEL_H_
