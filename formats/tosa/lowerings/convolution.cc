#include "formats/tosa/lowerings/convolution.h"

#include <algorithm>
#include <utility>

#include "formats/tosa/windows.h"
#include "formats/volumes.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/transpose_conv.h"

namespace weebill::formats::tosa {
namespace {

// A positive `out_pad` before an axis adds outputs that no window reaches. Ours
// only crops there, so those are padded on afterwards, before the bias.
Term AddTransposed(const LowerContext& op, const ValueIds& operands,
                   ops::NodeArgs args) {
  ops::TransposeConv conv;
  graph::Dims margins(8);
  for (const int axis : {0, 1}) {
    const schema::Window window = WindowOf(op, axis);
    const int margin = std::max(window.pad_before(), 0);
    (axis == 0 ? conv.attrs.height : conv.attrs.width) = {
        window.stride(), 1, schema::Padding::kExplicit,
        margin - window.pad_before(), 0};
    margins[axis + 1] = margin;
    args.dims.emplace_back(op.output().shape[axis + 1] - margin);
  }
  ops::GraphBuilder& builder = op.builder();
  if (margins[1] == 0 && margins[2] == 0) {
    return builder.Add(conv, operands, std::move(args));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId inner,
      builder.Add(conv, {operands[0], operands[1]}, std::move(args)));
  return op.math().Apply(
      schema::BinaryFunction::kAdd,
      builder.Add(ops::Pad{}, {inner}, {.dims = std::move(margins)}),
      operands[2]);
}

}  // namespace

Term AddConvolution(const LowerContext& op, ValueIds operands,
                    std::optional<graph::Encoding> result) {
  ops::GraphBuilder& builder = op.builder();
  const int64_t channels = op.output().shape.back();
  ValueId& weights = operands[1];
  WEEBILL_ASSIGN_OR_RETURN(operands[2],
                           ops::AddBroadcast(builder, operands[2], {channels}));
  ops::NodeArgs args = {.result = std::move(result)};
  if (op.code() == fb::Op::TRANSPOSE_CONV2D) {
    return AddTransposed(op, operands, std::move(args));
  }
  const int height = op.code() == fb::Op::CONV3D ? 1 : 0;
  ops::Conv conv;
  conv.attrs.height = WindowOf(op, height);
  conv.attrs.width = WindowOf(op, height + 1);
  conv.attrs.local_error = op.attribute<fb::Convolution>().local_bound();
  if (op.code() == fb::Op::CONV3D) {
    WEEBILL_ASSIGN_OR_RETURN(
        weights, ops::AddTranspose(builder, weights, {0, 2, 3, 1, 4}));
    return AddVolumeConv(builder, conv, WindowOf(op, 0), std::move(operands),
                         std::move(args));
  }
  if (op.code() == fb::Op::DEPTHWISE_CONV2D) {
    const Extents filter = op.input(1).shape;
    conv.attrs.groups = static_cast<int>(filter[2]);
    WEEBILL_ASSIGN_OR_RETURN(
        weights,
        ops::AddReshape(builder, weights, {filter[0], filter[1], channels, 1}));
    WEEBILL_ASSIGN_OR_RETURN(weights,
                             ops::AddTranspose(builder, weights, {2, 0, 1, 3}));
  }
  return builder.Add(conv, operands, std::move(args));
}

}  // namespace weebill::formats::tosa
