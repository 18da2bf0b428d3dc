#include "ops/product/quantized/add_product.h"

#include <numeric>
#include <utility>

#include "ops/movement/transpose.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/dynamic_quantize.h"

namespace weebill::ops {
namespace {

bool NeedsQuantizing(const GraphBuilder& builder, const ValueIds& inputs) {
  return builder.type(inputs[kProductInput]).element == ElementType::kFloat32 &&
         graph::IsInteger(builder.type(inputs[kProductWeights]).element);
}

absl::StatusOr<ValueId> AddQuantizing(GraphBuilder& builder,
                                      std::shared_ptr<const Op> op,
                                      ValueIds inputs, NodeArgs args, int axis,
                                      DynamicRange range) {
  if (NeedsQuantizing(builder, inputs)) {
    DynamicQuantize quantize;
    quantize.attrs.axis = axis;
    quantize.attrs.symmetric = range == DynamicRange::kSymmetric;
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueIds parts,
        builder.AddMany(quantize, {inputs[kProductInput]}));
    inputs.resize(kProductInputZeroPoints + 1, kNoValue);
    inputs[kProductInput] = parts[0];
    inputs[kProductInputScales] = parts[1];
    inputs[kProductInputZeroPoints] = parts[2];
    if (!args.result) args.result = Encoding{ElementType::kFloat32};
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds outputs,
      builder.AddNode(
          MakeNode(std::move(op), std::move(inputs), std::move(args))));
  return outputs[0];
}

}  // namespace

absl::StatusOr<ValueId> AddProduct(GraphBuilder& builder, Conv op,
                                   ValueIds inputs, NodeArgs args,
                                   DynamicRange range) {
  return AddQuantizing(builder, MakeOp(std::move(op)), std::move(inputs),
                       std::move(args), 1, range);
}

absl::StatusOr<ValueId> AddProduct(GraphBuilder& builder, TransposeConv op,
                                   ValueIds inputs, NodeArgs args,
                                   DynamicRange range) {
  return AddQuantizing(builder, MakeOp(std::move(op)), std::move(inputs),
                       std::move(args), 1, range);
}

absl::StatusOr<ValueId> AddProduct(GraphBuilder& builder, MatMul op,
                                   ValueIds inputs, NodeArgs args,
                                   DynamicRange range) {
  ValueId& input = inputs[kProductInput];
  const int rank = builder.rank(input);
  if (op.attrs.transpose_a && rank >= 2 && NeedsQuantizing(builder, inputs)) {
    // What shares a scale must lie together.
    std::vector<int> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes[rank - 2], axes[rank - 1]);
    WEEBILL_ASSIGN_OR_RETURN(input,
                             AddTranspose(builder, input, std::move(axes)));
    op.attrs.transpose_a = false;
  }
  return AddQuantizing(builder, MakeOp(std::move(op)), std::move(inputs),
                       std::move(args), rank - 1, range);
}

}  // namespace weebill::ops
