// Products and pools of floats, and what integers share with them.

#include <utility>

#include "formats/tosa/lowering.h"
#include "formats/tosa/lowerings/convolution.h"
#include "formats/tosa/lowerings/floats.h"
#include "formats/tosa/lowerings/integer/relabel.h"
#include "formats/tosa/lowerings/resize.h"
#include "formats/tosa/windows.h"
#include "ops/image/pool.h"
#include "ops/movement/reshape.h"
#include "ops/product/matmul.h"

namespace weebill::formats::tosa {
namespace {

using schema::PoolFunction;

absl::Status LowerFloatConvolution(LowerContext& op) {
  ValueIds operands(3);
  for (int i = 0; i < std::ssize(operands); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(operands[i], WideInput(op, i));
  }
  return SetNarrowed(op, AddConvolution(op, std::move(operands)));
}

absl::Status LowerFloatMatMul(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const ValueId a, WideInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(ValueId b, WideInput(op, 1));
  // Weights are packed at load only as a single matrix.
  if (const Extents shape = op.input(1).shape;
      shape[0] == 1 && builder.constant(b)) {
    WEEBILL_ASSIGN_OR_RETURN(b,
                             ops::AddReshape(builder, b, {shape[1], shape[2]}));
  }
  return SetNarrowed(op, builder.Add(ops::MatMul{}, {a, b}));
}

Term AddPool(const LowerContext& op, PoolFunction function, const Term& x) {
  if (!x.ok()) return x;
  return op.builder().Add(ops::Pool{PoolOf(op, function)}, {*x});
}

absl::Status LowerFloatAveragePool(LowerContext& op) {
  return SetNarrowed(op, AddPool(op, PoolFunction::kAverage, WideInput(op, 0)));
}

absl::Status LowerMaxPool(LowerContext& op) {
  const auto maximum = [&](const Term& x) {
    return AddPool(op, PoolFunction::kMaximum, x);
  };
  if (!IsFloat(op.input(0).type)) {
    const ElementType element = op.output_type().element;
    const Term real = Relabel(op, op.value(0), graph::PerTensor(element, 1, 0));
    return op.SetOutput(Relabel(op, maximum(real), {element}));
  }
  const auto sum = [&](const Term& x) {
    return AddPool(op, PoolFunction::kSum, x);
  };
  return SetNarrowed(op, ExtremeWithNans(op.math(), WideInput(op, 0),
                                         op.attribute<fb::MaxPool>().nan_mode(),
                                         maximum, sum));
}

constexpr Lowering kImageRows[] = {
    {fb::Op::AVG_POOL2D, LowerFloatAveragePool},
    {fb::Op::CONV2D, LowerFloatConvolution},
    {fb::Op::CONV3D, LowerFloatConvolution},
    {fb::Op::DEPTHWISE_CONV2D, LowerFloatConvolution},
    {fb::Op::MATMUL, LowerFloatMatMul},
    {fb::Op::MAX_POOL2D, LowerMaxPool},
    {fb::Op::RESIZE, LowerResize},
    {fb::Op::TRANSPOSE_CONV2D, LowerFloatConvolution},
};

}  // namespace

std::span<const Lowering> ImageLowerings() { return kImageRows; }

}  // namespace weebill::formats::tosa
