#ifndef WEEBILL_OPS_ELEMENTWISE_MAPS_MAP_KERNEL_H_
#define WEEBILL_OPS_ELEMENTWISE_MAPS_MAP_KERNEL_H_

#include <memory>

#include "ops/elementwise/maps/unary_map.h"
#include "ops/epilogue.h"
#include "ops/kernel.h"
#include "ops/prepare_context.h"

namespace weebill::ops {

// A kernel that runs `map`, and then the epilogue, on each element of `input`.
std::unique_ptr<Kernel> MakeMapKernel(UnaryMap map, int input,
                                      const Epilogue& epilogue,
                                      const PrepareContext& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_MAPS_MAP_KERNEL_H_
