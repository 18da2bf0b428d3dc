// Reductions and Fourier transforms.

#include "ops/reduce/reduce.h"

#include <utility>

#include "formats/tosa/lowering.h"
#include "formats/tosa/lowerings/floats.h"
#include "ops/movement/concat.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/signal/spectrum.h"

namespace weebill::formats::tosa {
namespace {

using schema::ReduceFunction;

Term ReduceAxis(const LowerContext& op, ReduceFunction function,
                const Term& x) {
  if (!x.ok()) return x;
  const int axis = op.attribute<fb::AlongAxis>().axis();
  return op.builder().Add(
      ops::Reduce{{.function = function, .axes = {axis}, .keep_dims = true}},
      {*x});
}

template <ReduceFunction kFunction>
absl::Status LowerReduce(LowerContext& op) {
  return op.SetOutput(ReduceAxis(op, kFunction, op.value(0)));
}

absl::Status LowerReduceExtreme(LowerContext& op) {
  const auto extreme = [&](const Term& x) {
    return ReduceAxis(op,
                      op.code() == fb::Op::REDUCE_MAX
                          ? ReduceFunction::kMaximum
                          : ReduceFunction::kMinimum,
                      x);
  };
  if (!IsFloat(op.input(0).type)) return op.SetOutput(extreme(op.value(0)));
  return op.SetOutput(ExtremeWithNans(
      op.math(), op.value(0), op.attribute<fb::AlongAxis>().nan_mode(), extreme,
      [&](const Term& x) { return ReduceAxis(op, ReduceFunction::kSum, x); }));
}

// Int8 ranks whose first largest is the answer: 1 for the largest number, and
// 2 for a NaN that propagates.
Term RankFloats(const LowerContext& op) {
  const Arithmetic math = op.math();
  const ValueId x = op.value(0);
  const Term largest = ReduceAxis(op, ReduceFunction::kMaximum, x);
  Term ranks = math.Cast(math.Apply(schema::BinaryFunction::kEqual, x, largest),
                         ElementType::kInt8);
  if (op.attribute<fb::AlongAxis>().nan_mode() == fb::NanMode::IGNORE) {
    return ranks;
  }
  const Term is_nan = IsNan(math, x);
  return math.Select(is_nan, math.Scalar(2, ElementType::kInt8), ranks);
}

absl::Status LowerArgMax(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId x, IsFloat(op.input(0).type)
                                                ? RankFloats(op)
                                                : op.value(0));
  return op.SetOutput(op.builder().Add(
      ops::ArgExtreme{{.axis = op.attribute<fb::AlongAxis>().axis()}}, {x},
      {.result = op.output_type().encoding()}));
}

absl::Status LowerRealFft(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId spectrum,
                           op.builder().Add(ops::RealFft{}, {op.value(0)}));
  for (const schema::ComplexFunction part :
       {schema::ComplexFunction::kReal, schema::ComplexFunction::kImaginary}) {
    WEEBILL_RETURN_IF_ERROR(op.SetOutput(
        op.builder().Add(ops::ComplexPart{{.function = part}}, {spectrum})));
  }
  return absl::OkStatus();
}

// The inverse, which TOSA does not scale, is the transform with the real and
// imaginary parts swapped on both sides.
absl::Status LowerFft(LowerContext& op) {
  constexpr int kPartAxis = 3;
  ops::GraphBuilder& builder = op.builder();
  const int real = op.attribute<fb::Fourier>().inverse() ? 1 : 0;
  const graph::Shape shape = op.output_type().shape;
  ValueIds parts;
  for (const int input : {real, 1 - real}) {
    WEEBILL_ASSIGN_OR_RETURN(
        parts.emplace_back(),
        ops::AddReshape(builder, op.value(input),
                        {shape[0], shape[1], shape[2], 1}));
  }
  WEEBILL_ASSIGN_OR_RETURN(ValueId x,
                           ops::AddConcat(builder, parts, kPartAxis));
  for (int axis = 0; axis < 2; ++axis) {
    WEEBILL_ASSIGN_OR_RETURN(x, builder.Add(ops::Fourier{}, {x}));
    WEEBILL_ASSIGN_OR_RETURN(x, ops::AddTranspose(builder, x, {0, 2, 1, 3}));
  }
  for (const int index : {real, 1 - real}) {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId part,
                             ops::AddSlice(builder, x, kPartAxis, {index, 1}));
    WEEBILL_RETURN_IF_ERROR(
        op.SetOutput(ops::AddReshape(builder, part, shape)));
  }
  return absl::OkStatus();
}

constexpr Lowering kReduceRows[] = {
    {fb::Op::ARGMAX, LowerArgMax},
    {fb::Op::FFT2D, LowerFft},
    {fb::Op::REDUCE_ALL, LowerReduce<ReduceFunction::kAll>},
    {fb::Op::REDUCE_ANY, LowerReduce<ReduceFunction::kAny>},
    {fb::Op::REDUCE_MAX, LowerReduceExtreme},
    {fb::Op::REDUCE_MIN, LowerReduceExtreme},
    {fb::Op::REDUCE_PRODUCT, LowerReduce<ReduceFunction::kProduct>},
    {fb::Op::REDUCE_SUM, LowerReduce<ReduceFunction::kSum>},
    {fb::Op::RFFT2D, LowerRealFft},
};

}  // namespace

std::span<const Lowering> ReduceLowerings() { return kReduceRows; }

}  // namespace weebill::formats::tosa
