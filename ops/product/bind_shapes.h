#ifndef WEEBILL_OPS_PRODUCT_BIND_SHAPES_H_
#define WEEBILL_OPS_PRODUCT_BIND_SHAPES_H_

// The sizes of each product, from its attributes and its bound tensors.

#include "ops/kernel.h"
#include "ops/reference/product/shapes.h"
#include "schema/ops/product_generated.h"

namespace weebill::ops {

// A chain runs a convolution on bands of rows. It then gives one dim: how far
// the first window starts above the input's band.
ConvShape BindShape(const schema::ConvT& attrs, const BoundNode& in);
ConvShape BindShape(const schema::TransposeConvT& attrs, const BoundNode& in);
MatMulShape BindShape(const schema::MatMulT& attrs, const BoundNode& in);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_BIND_SHAPES_H_
