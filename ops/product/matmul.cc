#include "ops/product/matmul.h"

#include <utility>

#include "ops/left_out.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/half/half_product.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> MatMul::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2, 3));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kProductInput, 2, kMaxRank));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kProductWeights, 2, kMaxRank));
  const Shape& a = in.shape(kProductInput);
  const Shape& b = in.shape(kProductWeights);
  const int row_axis = in.rank(kProductInput) - (attrs.transpose_a ? 1 : 2);
  const int column_axis =
      in.rank(kProductWeights) - (attrs.transpose_b ? 2 : 1);
  WEEBILL_RETURN_IF_ERROR(
      in.RequireEqual(a[a.size() - (attrs.transpose_a ? 2 : 1)],
                      b[b.size() - (attrs.transpose_b ? 1 : 2)],
                      "the length of the left operand's rows")
          .status());
  WEEBILL_ASSIGN_OR_RETURN(Shape output,
                           in.Broadcast(Shape(a.begin(), a.end() - 2),
                                        Shape(b.begin(), b.end() - 2)));
  output.push_back(a[row_axis]);
  output.push_back(b[column_axis]);
  const int scaled_axes = attrs.transpose_a ? 0 : row_axis + 1;
  return InferProduct(in, std::move(output), column_axis, scaled_axes);
}

KernelOr MatMul::Prepare(const PrepareContext& in) const {
  if (!IsFloatProduct(in)) {
    return kKeepsQuantized ? PrepareQuantized(*this, in)
                           : LeftOut("integer products");
  }
  if (!kKeepsFloats) return LeftOut("float products");
  if (SuitsHalf(*this, in)) return PrepareHalf(*this, in);
  if (!in.wants_reference()) return PrepareFloatMatMul(*this, in);
  return MakeReferenceProduct(in, epilogue, [attrs = attrs](const auto& run) {
    reference::FloatMatMul(BindShape(attrs, run), FloatOperandsOf(run));
  });
}

}  // namespace weebill::ops
