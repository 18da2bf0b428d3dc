#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_QUANTIZED_GRIDS_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_QUANTIZED_GRIDS_H_

// Quantized operators take a scale and then a zero point for each tensor.

#include "formats/onnx/quantized/linear.h"

namespace weebill::formats::onnx {

inline Grid GridAt(const LowerContext& op, int scale, int64_t axis = 1) {
  return {op.input(scale), op.input(scale + 1), axis};
}

// The real numbers of input `i`, whose grid follows it.
inline Term DequantizedInput(const LowerContext& op, int i, int64_t axis = 1) {
  if (!op.has_input(i) || !op.has_input(i + 1)) {
    return Invalid("input ", i, " and its scale must both be there");
  }
  return AddDequantize(op.builder(), op.input(i), GridAt(op, i + 1, axis));
}

// Rounds to the grid at input `scale`. Without a zero point, the result has the
// first input's type.
inline absl::Status SetQuantizedOutput(LowerContext& op, const Term& reals,
                                       int scale) {
  if (!op.has_input(scale)) return Invalid("the output's scale is left out");
  return op.SetOutput(
      AddQuantize(op.builder(), reals, GridAt(op, scale),
                  op.element(op.has_input(scale + 1) ? scale + 1 : 0)));
}

// The outputs of a DynamicQuantizeLinear: uint8, its scale and its zero point.
absl::StatusOr<ValueIds> AddDynamicQuantize(ops::GraphBuilder& builder,
                                            ValueId reals);
// If a zero point is such an output, the int32 that it was made from, which is
// 128 less.
std::optional<ValueId> DynamicZeroPointBehind(const LowerContext& op,
                                              ValueId zero_point);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_QUANTIZED_GRIDS_H_
