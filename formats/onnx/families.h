#ifndef WEEBILL_FORMATS_ONNX_FAMILIES_H_
#define WEEBILL_FORMATS_ONNX_FAMILIES_H_

// Each file in `lowerings/` has one table of operators. It has a line here, and
// one in `operator_table.cc`.

#include <span>

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

// Convolutions, products and images.
std::span<const Lowering> MatMulLowerings();
std::span<const Lowering> ConvLowerings();
std::span<const Lowering> PoolLowerings();
std::span<const Lowering> ResizeLowerings();
std::span<const Lowering> SpaceLowerings();
std::span<const Lowering> ChannelNormLowerings();

// Elementwise functions, reductions and indices.
std::span<const Lowering> ElementwiseLowerings();
std::span<const Lowering> ReduceLowerings();
std::span<const Lowering> IndexingLowerings();
std::span<const Lowering> SelectionLowerings();
std::span<const Lowering> EinsumLowerings();
std::span<const Lowering> SamplingLowerings();
std::span<const Lowering> SignalLowerings();
std::span<const Lowering> LossLowerings();
std::span<const Lowering> RandomLowerings();

// Transformers.
std::span<const Lowering> AttentionLowerings();
std::span<const Lowering> TrailingNormLowerings();

// Quantized forms and recurrent layers.
std::span<const Lowering> QuantizedFunctionLowerings();
std::span<const Lowering> QuantizedProductLowerings();
std::span<const Lowering> BlockMatMulLowerings();
std::span<const Lowering> RecurrentLowerings();

// Shapes, movement and control flow.
std::span<const Lowering> ConstantLowerings();
std::span<const Lowering> ShapeLowerings();
std::span<const Lowering> MovementLowerings();
std::span<const Lowering> SlicingLowerings();
std::span<const Lowering> SequenceLowerings();
std::span<const Lowering> BranchLowerings();
std::span<const Lowering> LoopLowerings();

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_FAMILIES_H_
