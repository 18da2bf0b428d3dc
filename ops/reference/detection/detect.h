#ifndef WEEBILL_OPS_REFERENCE_DETECTION_DETECT_H_
#define WEEBILL_OPS_REFERENCE_DETECTION_DETECT_H_

#include <cstddef>
#include <span>

#include "ops/reference/watch.h"
#include "ops/tensor.h"
#include "schema/ops/detection_generated.h"

namespace weebill::ops::reference {

size_t DetectScratchBytes(const schema::DetectT& attrs, int64_t anchors);

// The tensors are those of the operator.
void Detect(const schema::DetectT& attrs, std::span<const Tensor* const> inputs,
            std::span<const Tensor* const> outputs, void* scratch,
            Watch watch = {});

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_DETECTION_DETECT_H_
