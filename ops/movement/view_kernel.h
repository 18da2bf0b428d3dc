#ifndef WEEBILL_OPS_MOVEMENT_VIEW_KERNEL_H_
#define WEEBILL_OPS_MOVEMENT_VIEW_KERNEL_H_

#include <functional>
#include <memory>

#include "ops/kernel.h"
#include "ops/prepare_context.h"
#include "ops/reference/movement/movement.h"

namespace weebill::ops {

using reference::StridedView;
using ViewRule = std::function<StridedView(const BoundNode&)>;

// A kernel that copies a strided view of input 0 to output 0. The view is
// worked out whenever shapes are bound. `view_offset` is as in `Aliasing`.
std::unique_ptr<Kernel> MakeViewKernel(const PrepareContext& in, ViewRule rule,
                                       std::optional<graph::Dim> view_offset);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_VIEW_KERNEL_H_
