#ifndef WEEBILL_OPS_ELEMENTWISE_PLAIN_KERNEL_H_
#define WEEBILL_OPS_ELEMENTWISE_PLAIN_KERNEL_H_

#include <memory>

#include "ops/elementwise/plain/loops.h"
#include "ops/kernel.h"
#include "ops/prepare_context.h"

namespace weebill::ops {

// Runs `loop` on all of the node's inputs, which broadcast. Null if there is no
// loop, or the reference is wanted.
std::unique_ptr<Kernel> MakePlainKernel(PlainLoop loop,
                                        const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_PLAIN_KERNEL_H_
