#ifndef WEEBILL_OPS_ELEMENTWISE_MAPS_BROADCAST_KERNEL_H_
#define WEEBILL_OPS_ELEMENTWISE_MAPS_BROADCAST_KERNEL_H_

#include "ops/elementwise/maps/binary_map.h"
#include "ops/operator.h"

namespace weebill::ops {

// A kernel that runs `map`, and then the epilogue, on inputs 0 and 1 as they
// broadcast.
KernelOr MakeBroadcastKernel(BinaryMap map, const Epilogue& epilogue,
                             const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_MAPS_BROADCAST_KERNEL_H_
