#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_AVERAGE_POOL_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_AVERAGE_POOL_H_

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

// By the node's attributes, on floats with the shape of its first input.
Term AddAveragePool(LowerContext& op, ValueId input, bool has_ceil_mode);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_AVERAGE_POOL_H_
