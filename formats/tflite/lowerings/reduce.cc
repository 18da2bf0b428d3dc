// Operators that combine the elements along some axes.

#include "ops/reduce/reduce.h"

#include <algorithm>
#include <limits>

#include "formats/arithmetic.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/reduce/cumulative_sum.h"
#include "ops/reduce/softmax.h"
#include "ops/reference/elementwise/interpolated.h"

namespace weebill::formats::tflite {
namespace {

using enum schema::ReduceFunction;

// A file may repeat an axis, and may name any for a scalar.
absl::StatusOr<std::vector<int>> ReducedAxes(const LowerContext& op) {
  std::vector<int> axes;
  if (op.rank(0) == 0) return axes;
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> listed,
      op.builder().StaticValuesOf(op.input(1), "the axes"));
  for (const int64_t given : listed) {
    WEEBILL_ASSIGN_OR_RETURN(const int axis,
                             graph::ResolveAxis(given, op.rank(0)));
    const auto place = std::ranges::lower_bound(axes, axis);
    if (place == axes.end() || *place != axis) axes.insert(place, axis);
  }
  return axes;
}

absl::Status LowerReduction(LowerContext& op, schema::ReduceFunction function) {
  ops::Reduce reduce;
  reduce.attrs.function = function;
  reduce.attrs.keep_dims = op.options<fb::ReducerOptions>().keep_dims();
  WEEBILL_ASSIGN_OR_RETURN(reduce.attrs.axes, ReducedAxes(op));
  return op.SetOutput(op.builder().Add(std::move(reduce), {op.input(0)},
                                       {.result = op.output_encoding()}));
}

template <schema::ReduceFunction kFunction>
absl::Status LowerReduce(LowerContext& op) {
  return LowerReduction(op, kFunction);
}

absl::Status LowerSoftmaxWith(LowerContext& op, const schema::SoftmaxT& attrs) {
  return op.SetOutput(op.builder().Add(ops::Softmax{attrs}, {op.input(0)},
                                       {.result = op.output_encoding()}));
}

absl::Status LowerSoftmax(LowerContext& op) {
  const float beta = op.options<fb::SoftmaxOptions>().beta();
  const bool interpolated =
      op.element(0) == ElementType::kInt16 &&
      ops::reference::SuitsInterpolatedSoftmax(beta, op.output_encoding());
  return LowerSoftmaxWith(op, {.beta = beta, .interpolated = interpolated});
}

absl::Status LowerLogSoftmax(LowerContext& op) {
  return LowerSoftmaxWith(op, {.log = true});
}

// The option `output_type` only repeats the output's own type.
absl::Status LowerArgExtreme(LowerContext& op) {
  ops::ArgExtreme search;
  search.attrs.minimum = op.builtin() == Builtin::ARG_MIN;
  WEEBILL_ASSIGN_OR_RETURN(search.attrs.axis, AxisArgument(op, 1, op.rank(0)));
  return op.SetOutput(op.builder().Add(search, {op.input(0)},
                                       {.result = op.output_encoding()}));
}

absl::Status LowerCumsum(LowerContext& op) {
  ops::CumulativeSum sum;
  sum.attrs.exclusive = op.options<fb::CumsumOptions>().exclusive();
  sum.attrs.reverse = op.options<fb::CumsumOptions>().reverse();
  WEEBILL_ASSIGN_OR_RETURN(sum.attrs.axis, AxisArgument(op, 1, op.rank(0)));
  return op.SetOutput(
      op.builder().Add(sum, {op.input(0)}, {.result = op.output_encoding()}));
}

absl::Status LowerL2Normalization(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 1, graph::kMaxRank));
  // LiteRT's floor under the norm. A quantized norm is zero or at least a step.
  const float least_norm = op.type(0).quantized() ? op.type(0).scale() : 1e-6F;
  const Arithmetic math = op.math();
  const Term input = math.ToFloat(op.input(0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId squares,
                           math.Apply(schema::UnaryFunction::kSquare, input));
  Term norm = op.builder().Add(
      ops::Reduce{
          {.function = kSum, .axes = {op.rank(0) - 1}, .keep_dims = true}},
      {squares});
  norm = math.Clamp(math.Apply(schema::UnaryFunction::kSqrt, norm), least_norm,
                    std::numeric_limits<float>::infinity());
  return op.SetActivatedOutput(
      math.Convert(math.Apply(schema::BinaryFunction::kDivide, input, norm),
                   op.output_encoding()),
      op.options<fb::L2NormOptions>().fused_activation_function());
}

constexpr DocText kReals = "float, quantized";
constexpr DocText kNumbers = "float, quantized, integers";
constexpr DocText kStaticAxes = "axes must be known at load";

constexpr Lowering kReduceRows[] = {
    {Builtin::ARG_MAX, LowerArgExtreme, {2}, kNumbers, kStaticAxes},
    {Builtin::ARG_MIN, LowerArgExtreme, {2}, kNumbers, kStaticAxes},
    {Builtin::CUMSUM, LowerCumsum, {2}, kNumbers, kStaticAxes},
    {Builtin::L2_NORMALIZATION, LowerL2Normalization, {1}, kReals},
    {Builtin::LOG_SOFTMAX, LowerLogSoftmax, {1}, kReals},
    {Builtin::MEAN, LowerReduce<kMean>, {2}, kNumbers, kStaticAxes},
    {Builtin::REDUCE_ALL, LowerReduce<kAll>, {2}, "bool", kStaticAxes},
    {Builtin::REDUCE_ANY, LowerReduce<kAny>, {2}, "bool", kStaticAxes},
    {Builtin::REDUCE_MAX, LowerReduce<kMaximum>, {2}, kNumbers, kStaticAxes},
    {Builtin::REDUCE_MIN, LowerReduce<kMinimum>, {2}, kNumbers, kStaticAxes},
    {Builtin::REDUCE_PROD, LowerReduce<kProduct>, {2}, kNumbers, kStaticAxes},
    {Builtin::SOFTMAX, LowerSoftmax, {1}, kReals},
    {Builtin::SUM, LowerReduce<kSum>, {2}, kNumbers, kStaticAxes},
};

}  // namespace

std::span<const Lowering> ReduceLowerings() { return kReduceRows; }

}  // namespace weebill::formats::tflite
