#include "formats/onnx/operator_table.h"

#include "formats/onnx/families.h"

namespace weebill::formats::onnx {

std::span<const Family> Families() {
  static const Family kFamilies[] = {
      // Convolutions, products and images.
      {"Matrix products", MatMulLowerings()},
      {"Convolutions", ConvLowerings()},
      {"Pools", PoolLowerings()},
      {"Resizing", ResizeLowerings()},
      {"Padding and blocks", SpaceLowerings()},
      {"Normalization by channel", ChannelNormLowerings()},

      // Elementwise functions, reductions and indices.
      {"Elementwise", ElementwiseLowerings()},
      {"Reductions", ReduceLowerings()},
      {"Indices", IndexingLowerings()},
      {"Sorting and selection", SelectionLowerings()},
      {"Einstein summation", EinsumLowerings()},
      {"Sampling of images", SamplingLowerings()},
      {"Signals", SignalLowerings()},
      {"Losses", LossLowerings()},
      {"Random numbers", RandomLowerings()},

      // Transformers.
      {"Attention", AttentionLowerings()},
      {"Layer norms and GELU", TrailingNormLowerings()},

      // Quantized forms and recurrent layers.
      {"Quantized functions", QuantizedFunctionLowerings()},
      {"Quantized products", QuantizedProductLowerings()},
      {"Weights in blocks", BlockMatMulLowerings()},
      {"Recurrent layers", RecurrentLowerings()},

      // Shapes, movement and control flow.
      {"Constants and types", ConstantLowerings()},
      {"Shapes", ShapeLowerings()},
      {"Joining, splitting and repeating", MovementLowerings()},
      {"Slicing", SlicingLowerings()},
      {"Sequences", SequenceLowerings()},
      {"Branches", BranchLowerings()},
      {"Loops", LoopLowerings()},
  };
  return kFamilies;
}

std::vector<const Lowering*> FindLowerings(std::string_view name) {
  std::vector<const Lowering*> rows;
  for (const Family& family : Families()) {
    for (const Lowering& row : family.lowerings) {
      if (row.name == name) rows.push_back(&row);
    }
  }
  return rows;
}

}  // namespace weebill::formats::onnx
