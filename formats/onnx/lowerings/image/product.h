#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_PRODUCT_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_PRODUCT_H_

// ONNX's products, for float and quantized operands alike. `inputs` are in the
// order of `ops/product/operands.h`, but the first two are laid out as ONNX has
// them. Without `result`, the encoding is that of the first.

#include <optional>

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

// NumPy's rule: an operand may be a vector.
Term AddMatMul(ops::GraphBuilder& builder, ValueIds inputs,
               std::optional<Encoding> result = {});

// The attributes that `AddConv` reads, for a row.
inline constexpr std::string_view kConvAttributes =
    "auto_pad dilations group kernel_shape pads strides";

// Over one to three spatial axes, with the channels before them.
Term AddConv(LowerContext& op, ValueIds inputs,
             std::optional<Encoding> result = {});

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_PRODUCT_H_
