// Normalizations with a scale and a shift for each channel.

#include <algorithm>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "ops/movement/broadcast.h"

namespace weebill::formats::onnx {
namespace {

constexpr auto kMeanOf = schema::ReduceFunction::kMean;

// A parameter in the input's type, shaped to broadcast over it.
Term PerChannel(const LowerContext& op, int input, const Dim& channels) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(input, 1));
  WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
      op.shape(input)[0], channels, Joined({"the length of input ", input})));
  return AlongAxis(op.builder(), op.math().Cast(op.input(input), op.element(0)),
                   1, std::max(op.rank(0), 2));
}

// scale / sqrt(variance + epsilon)
Term GainOf(LowerContext& op, const Term& scale, const Term& variance) {
  const Arithmetic math = op.math();
  const Term padded =
      math.Apply(schema::BinaryFunction::kAdd, variance,
                 math.Scalar(op.Float("epsilon", 1e-5F), op.element(0)));
  return math.Apply(schema::BinaryFunction::kDivide, scale,
                    math.Apply(schema::UnaryFunction::kSqrt, padded));
}

struct Moments {
  Term mean;
  Term variance;
};

// Normalizes the input by the moments that `average` finds.
absl::StatusOr<Moments> SetStandardized(
    LowerContext& op, const Term& scale, const Term& shift,
    absl::FunctionRef<Term(const Term&)> average) {
  using enum schema::BinaryFunction;
  const Arithmetic math = op.math();
  const Term mean = average(op.input(0));
  const Term centred = math.Apply(kSubtract, op.input(0), mean);
  const Term variance =
      average(math.Apply(schema::UnaryFunction::kSquare, centred));
  const Term scaled =
      math.Apply(kMultiply, centred, GainOf(op, scale, variance));
  WEEBILL_RETURN_IF_ERROR(op.SetOutput(math.Apply(kAdd, scaled, shift)));
  return Moments{mean, variance};
}

Term SpatialMean(const LowerContext& op, const Term& x) {
  return ReduceSpan(op.builder(), kMeanOf, x, kFirstSpatialAxis, op.rank(0));
}

// With the batch's own moments. The later outputs are the running ones.
absl::Status LowerBatchTraining(LowerContext& op) {
  using enum schema::BinaryFunction;
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  const Dim& channels = op.shape(0)[1];
  WEEBILL_ASSIGN_OR_RETURN(
      const Moments moments,
      SetStandardized(op, PerChannel(op, 1, channels),
                      PerChannel(op, 2, channels), [&](const Term& x) {
                        return ReduceSpan(op.builder(), kMeanOf,
                                          SpatialMean(op, x), 0, 1);
                      }));
  const Arithmetic math = op.math();
  const Term share =
      math.Scalar(1.0 - op.Float("momentum", 0.9F), op.element(0));
  for (const int output : {1, 2}) {
    const Term old = PerChannel(op, output + 2, channels);
    const Term step = math.Apply(
        kSubtract, output == 1 ? moments.mean : moments.variance, old);
    const Term running =
        math.Cast(math.Apply(kAdd, old, math.Apply(kMultiply, step, share)),
                  op.element(output + 2));
    WEEBILL_RETURN_IF_ERROR(
        op.SetOutput(AlongAxis(op.builder(), running, 0, 1), output));
    op.SetDataType(op.data_type(output + 2), output);
  }
  return absl::OkStatus();
}

// A product and a sum, which a pass folds into the weights before them.
absl::Status LowerBatchNormalization(LowerContext& op) {
  using enum schema::BinaryFunction;
  if (op.opset() >= 14 && op.Flag("training_mode")) {
    return LowerBatchTraining(op);
  }
  if (op.needs_output(1) || op.needs_output(2)) {
    return Unsupported("the running moments need 'training_mode'");
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 1, graph::kMaxRank));
  op.Ignore("momentum");
  const Arithmetic math = op.math();
  // Otherwise each parameter has the shape of one item of the batch.
  const bool per_channel = op.opset() >= 9 || op.Flag("spatial", true);
  const auto parameter = [&](int input) {
    return per_channel
               ? PerChannel(op, input, op.rank(0) == 1 ? 1 : op.shape(0)[1])
               : Term(op.input(input));
  };
  const Term gain = GainOf(op, parameter(1), parameter(4));
  const Term shift = math.Apply(kSubtract, parameter(2),
                                math.Apply(kMultiply, parameter(3), gain));
  return op.SetOutput(
      math.Apply(kAdd, math.Apply(kMultiply, op.input(0), gain), shift));
}

absl::Status LowerInstanceNormalization(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3, graph::kMaxRank));
  const Dim& channels = op.shape(0)[1];
  return SetStandardized(op, PerChannel(op, 1, channels),
                         PerChannel(op, 2, channels),
                         [&](const Term& x) { return SpatialMean(op, x); })
      .status();
}

// From one number for each group of each item, to one for each channel.
Term SpreadOverGroups(const LowerContext& op, const Term& numbers,
                      const Dim& items, const Dim& groups, const Dim& size) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(ValueId x, Term(numbers));
  WEEBILL_ASSIGN_OR_RETURN(x, Reshaped(builder, x, {items, groups, 1}));
  WEEBILL_ASSIGN_OR_RETURN(
      x, ops::AddBroadcast(builder, x, {items, groups, size}));
  Shape shape(op.rank(0), 1);
  shape[0] = items;
  shape[1] = op.shape(0)[1];
  return Reshaped(builder, x, shape);
}

// Channels are averaged first, and groups after, which suits any layout.
absl::Status LowerGroupNormalization(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  ops::GraphBuilder& builder = op.builder();
  const int64_t groups = op.Int("num_groups");
  if (groups < 1) {
    return Invalid("'num_groups' is ", groups, ", but must be positive");
  }
  if (op.opset() >= 21) op.Ignore("stash_type");
  const Dim& items = op.shape(0)[0];
  const Dim& channels = op.shape(0)[1];
  const Dim size = FloorDiv(channels, groups);
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(
      channels, size * groups, "for groups of one size, the channel count"));
  const auto parameter = [&](int input) {
    // Opset 18 has one for each group.
    return op.opset() >= 21
               ? PerChannel(op, input, channels)
               : SpreadOverGroups(op, PerChannel(op, input, groups), 1, groups,
                                  size);
  };
  const auto average = [&](const Term& x) -> Term {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId means, SpatialMean(op, x));
    const Term grouped = Reshaped(builder, means, {items, groups, size});
    return SpreadOverGroups(op, ReduceSpan(builder, kMeanOf, grouped, 2, 3),
                            items, groups, size);
  };
  return SetStandardized(op, parameter(1), parameter(2), average).status();
}

constexpr Lowering kChannelNormRows[] = {
    {"BatchNormalization",
     LowerBatchNormalization,
     {7},
     {5, 0, 3},
     "epsilon momentum spatial training_mode",
     "Training needs opset 14."},
    {"GroupNormalization",
     LowerGroupNormalization,
     {18},
     {3},
     "epsilon num_groups! stash_type"},
    {"InstanceNormalization", LowerInstanceNormalization, {6}, {3}, "epsilon"},
};

}  // namespace

std::span<const Lowering> ChannelNormLowerings() { return kChannelNormRows; }

}  // namespace weebill::formats::onnx
