#ifndef WEEBILL_OPS_PRODUCT_OPERANDS_H_
#define WEEBILL_OPS_PRODUCT_OPERANDS_H_

// What the products have in common: their three inputs, and the checks on them.

#include <functional>

#include "ops/operator.h"
#include "ops/reference/product/float_product.h"

namespace weebill::ops {

inline constexpr int kProductInput = 0;
inline constexpr int kProductWeights = 1;
inline constexpr int kProductBias = 2;

inline bool IsFloatProduct(const NodeView& in) {
  return in.type(kProductInput).element == ElementType::kFloat32;
}

inline bool HasWeights(const NodeView& in) {
  return graph::ElementCount(in.shape(kProductWeights)) != 0;
}

// Checks the operands' types and the bias's shape, and gives the type of a
// result of this shape. Output channels lie along `channel_axis` of the
// weights, and `scaled_axes` is as for `CheckQuantizedOperands`.
absl::StatusOr<TensorTypes> InferProduct(InferContext& in, Shape output,
                                         int channel_axis, int scaled_axes = 1);

// Checks the shapes of a convolution's images and weights.
absl::Status CheckConvShapes(InferContext& in, int groups);

reference::FloatOperands FloatOperandsOf(const RunContext& in);

// A kernel that runs a plain loop, and then the epilogue.
KernelOr MakeReferenceProduct(const PrepareContext& in,
                              const Epilogue& epilogue,
                              std::function<void(const RunContext&)> loop);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_OPERANDS_H_
