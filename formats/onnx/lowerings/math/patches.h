#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_PATCHES_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_PATCHES_H_

// Operators on sliding blocks that have no kernel of their own.

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

absl::Status LowerCol2Im(LowerContext& op);
absl::Status LowerDeformConv(LowerContext& op);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_MATH_PATCHES_H_
