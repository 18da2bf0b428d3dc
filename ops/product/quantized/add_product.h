#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_ADD_PRODUCT_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_ADD_PRODUCT_H_

#include "ops/graph_builder.h"
#include "ops/product/quantized/quantized_product.h"

namespace weebill::ops {

// How a float input is quantized when it meets integer weights.
enum class DynamicRange { kAsymmetric, kSymmetric };

// Adds a Conv, TransposeConv or MatMul for any mix of operand types. `inputs`
// are the input, the weights and perhaps a bias. A float input that meets
// integer weights is first quantized, image by image or row by row, and the
// result is then float.
absl::StatusOr<ValueId> AddProduct(GraphBuilder& builder, Conv op,
                                   ValueIds inputs, NodeArgs args,
                                   DynamicRange range);
absl::StatusOr<ValueId> AddProduct(GraphBuilder& builder, TransposeConv op,
                                   ValueIds inputs, NodeArgs args,
                                   DynamicRange range);
absl::StatusOr<ValueId> AddProduct(GraphBuilder& builder, MatMul op,
                                   ValueIds inputs, NodeArgs args,
                                   DynamicRange range);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_ADD_PRODUCT_H_
