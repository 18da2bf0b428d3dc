#ifndef WEEBILL_FORMATS_ONNX_QUANTIZED_LINEAR_H_
#define WEEBILL_FORMATS_ONNX_QUANTIZED_LINEAR_H_

// Between real numbers and ONNX's integers, which are plain tensors with their
// scales beside them. Here, a tensor's type holds its scales. These functions
// add conversions, which `FoldQuantization` later removes where it can.

#include <optional>

#include "formats/onnx/lowering.h"
#include "ops/operator.h"

namespace weebill::formats::onnx {

// real = scale * (stored - zero_point), with one pair for the tensor, one for
// each index along `axis`, or one for each block along it.
struct Grid {
  ValueId scale = kNoValue;       // 1 if left out.
  ValueId zero_point = kNoValue;  // 0 if left out.
  int64_t axis = 1;               // It may count from the end.
  int64_t block_size = 0;
};

inline bool HoldsBytes(const Encoding& encoding) {
  return encoding.element == ElementType::kInt8 ||
         encoding.element == ElementType::kUint8;
}

// To plain `element`s, saturated to `range` if there is one.
Term AddQuantize(ops::GraphBuilder& builder, const Term& reals,
                 const Grid& grid, ElementType element,
                 std::optional<graph::IntegerRange> range = {});
Term AddDequantize(ops::GraphBuilder& builder, ValueId stored,
                   const Grid& grid);

// 8-bit integers as int8 whose type holds the grid. That must be constant,
// with usable scales and no blocks.
Term AddOnConstantGrid(ops::GraphBuilder& builder, ValueId stored,
                       const Grid& grid);

// The same bytes in another encoding of the same element. Between int8 and
// uint8, they move by 128.
Term AddStoredAs(ops::GraphBuilder& builder, const Term& stored,
                 const Encoding& encoding);

// Dequantizes a constant. It is not folded while the graph is read, since an
// integer operator may want the constant as it is. `FoldQuantization` removes
// every one.
struct PendingDequantize {
  static constexpr std::string_view kName = "PendingDequantize";
  static constexpr bool kRunByEngine = true;

  absl::StatusOr<graph::TensorTypes> Infer(graph::InferContext& in) const {
    return graph::TensorTypes{{ElementType::kFloat32, in.shape(0)}};
  }
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_QUANTIZED_LINEAR_H_
