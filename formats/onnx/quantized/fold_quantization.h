#ifndef WEEBILL_FORMATS_ONNX_QUANTIZED_FOLD_QUANTIZATION_H_
#define WEEBILL_FORMATS_ONNX_QUANTIZED_FOLD_QUANTIZATION_H_

#include "ops/graph_builder.h"

namespace weebill::formats::onnx {

// ONNX spells an integer operator as a float one between conversions. This
// rebuilds a graph that has been read, and its subgraphs, with integer
// operators in their place. Inputs and outputs keep their order and types, but
// not their ids.
//
// It belongs to the reader, since it changes how results round: the reference
// path must run the same integers.
absl::Status FoldQuantization(graph::Graph& graph, ops::ModuleBuilder& module);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_QUANTIZED_FOLD_QUANTIZATION_H_
