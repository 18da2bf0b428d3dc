#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_SOFTMAX_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_SOFTMAX_H_

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

// Hardmax or LogSoftmax for a node of that type, and else Softmax. If it
// `merges`, all axes from this one on are taken together, as before opset 13.
Term AddSoftmaxFamily(LowerContext& op, ValueId input, int axis, bool merges);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_SOFTMAX_H_
