// Norms of the last axes and GELU, with ONNX Runtime's fused forms of them.

#include <numeric>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/transformer/layer_norm.h"

namespace weebill::formats::onnx {
namespace {

using schema::UnaryFunction;

Expr OptionalInput(Formula& f, int i) { return {f, f.op().input(i)}; }

// Normalizes the axes from `axis` on. `scale` and `bias` may be no value.
Expr Normalized(const schema::LayerNormT& attrs, Expr x, int axis, Expr scale,
                Expr bias) {
  const Shape shape = x.shape();
  const Shape group(shape.begin() + axis, shape.end());
  Shape rows(shape.begin(), shape.begin() + axis);
  rows.push_back(graph::ElementCount(group));
  // Others broadcast, and are applied afterwards.
  const auto fits = [&](Expr operand) {
    return operand.id() == kNoValue || operand.shape() == group;
  };
  const bool fuses = fits(scale) && fits(bias);
  const auto own = [&](Expr operand) {
    return fuses && operand.id() != kNoValue
               ? operand.Cast(ElementType::kFloat32)
               : Expr(x.formula(), kNoValue);
  };
  Expr y = x.formula()
               .Add(ops::LayerNorm{attrs},
                    {x.Cast(ElementType::kFloat32).Reshape(rows), own(scale),
                     own(bias)})
               .Reshape(shape);
  if (!fuses && scale.id() != kNoValue) y = y * scale.Cast(y.element());
  if (!fuses && bias.id() != kNoValue) y = y + bias.Cast(y.element());
  return y.Cast(scale.element());
}

// The optional outputs. Either index may be past the node's outputs.
absl::Status SetStatistics(const schema::LayerNormT& attrs, Expr x, int axis,
                           int mean_output, int factor_output) {
  Formula& f = x.formula();
  if (!f.op().needs_output(mean_output) &&
      !f.op().needs_output(factor_output)) {
    return absl::OkStatus();
  }
  std::vector<int> axes(x.rank() - axis);
  std::iota(axes.begin(), axes.end(), axis);
  const auto mean_of = [&](Expr values) {
    return values.Reduce(schema::ReduceFunction::kMean, axes, true);
  };
  x = x.Cast(ElementType::kFloat32);
  const Expr mean = mean_of(x);
  const Expr variance =
      mean_of((attrs.rms ? x : x - mean).Apply(UnaryFunction::kSquare));
  WEEBILL_RETURN_IF_ERROR(f.SetOutput(mean, mean_output));
  for (const int i : {mean_output, factor_output}) {
    if (f.op().needs_output(i)) f.op().SetDataType(DataType::kFloat, i);
  }
  return f.SetOutput((variance + attrs.epsilon).Apply(UnaryFunction::kRsqrt),
                     factor_output);
}

absl::Status ExpectFloatInput(const LowerContext& op) {
  if (graph::IsFloat(op.element(0))) return absl::OkStatus();
  return Invalid("the input is ", ToString(op.type(0)), ", but must be float");
}

template <bool kRms>
absl::Status LowerTrailingNorm(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectFloatInput(op));
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", -1, op.rank(0)));
  if (const int64_t stash = op.Int("stash_type", 1); stash != 1) {
    return Unsupported("stash_type is ", stash, ", but only 1 is supported");
  }
  const schema::LayerNormT attrs = {.epsilon = op.Float("epsilon", 1e-5F),
                                    .rms = kRms};
  Formula f(op);
  WEEBILL_RETURN_IF_ERROR(f.SetOutput(
      Normalized(attrs, f.input(0), axis, f.input(1), OptionalInput(f, 2))));
  return SetStatistics(attrs, f.input(0), axis, kRms ? 2 : 1, kRms ? 1 : 2);
}

template <bool kRms>
absl::Status LowerSkipNorm(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectFloatInput(op));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, 3));
  const schema::LayerNormT attrs = {.epsilon = op.Float("epsilon", 1e-12F),
                                    .rms = kRms};
  Formula f(op);
  const int bias = kRms ? 3 : 4;
  // In this order, both sums can join the product that makes the input.
  Expr sum = op.has_input(bias) ? f.input(0) + f.input(bias) : f.input(0);
  sum = sum + f.input(1);
  WEEBILL_RETURN_IF_ERROR(f.SetOutput(sum, 3));
  const int axis = sum.rank() - 1;
  WEEBILL_RETURN_IF_ERROR(f.SetOutput(Normalized(
      attrs, sum, axis, f.input(2), OptionalInput(f, kRms ? 4 : 3))));
  return SetStatistics(attrs, sum, axis, 1, 2);
}

// Of the input plus any bias.
template <UnaryFunction kFunction>
absl::Status LowerBiasedGelu(LowerContext& op) {
  Formula f(op);
  const Expr x = op.has_input(1) ? f.input(0) + f.input(1) : f.input(0);
  return f.SetOutput(x.Apply(kFunction));
}

absl::Status LowerGelu(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int form,
                           op.Choice("approximate", {"none", "tanh"}));
  return op.SetOutput(op.math().Apply(
      form == 0 ? UnaryFunction::kGelu : UnaryFunction::kGeluTanh,
      op.input(0)));
}

absl::Status LowerQuickGelu(LowerContext& op) {
  Formula f(op);
  const Expr x = f.input(0);
  const float alpha = op.Float("alpha", 1.702F);
  return f.SetOutput(alpha == 1
                         ? x.Apply(UnaryFunction::kSwish)
                         : x * (x * alpha).Apply(UnaryFunction::kSigmoid));
}

constexpr std::string_view kNormAttributes = "axis epsilon stash_type";
constexpr DocText kNormNotes = "`stash_type` must be float.";

constexpr Lowering kTrailingNormRows[] = {
    {"Gelu", LowerGelu, {20}, {1}, "approximate"},
    // ONNX Runtime writes it into files of any opset.
    {"LayerNormalization",
     LowerTrailingNorm<false>,
     {1},
     {2, 1, 3},
     kNormAttributes,
     kNormNotes},
    {"RMSNormalization",
     LowerTrailingNorm<true>,
     {23},
     {2},
     kNormAttributes,
     kNormNotes},
    {"SimplifiedLayerNormalization",
     LowerTrailingNorm<true>,
     {1},
     {2, 0, 2},
     kNormAttributes,
     kNormNotes},
    {"com.microsoft.BiasGelu",
     LowerBiasedGelu<UnaryFunction::kGelu>,
     {1, 1},
     {2}},
    {"com.microsoft.FastGelu",
     LowerBiasedGelu<UnaryFunction::kGeluTanh>,
     {1, 1},
     {1, 1}},
    {"com.microsoft.Gelu", LowerBiasedGelu<UnaryFunction::kGelu>, {1, 1}, {1}},
    {"com.microsoft.QuickGelu", LowerQuickGelu, {1, 1}, {1}, "alpha"},
    {"com.microsoft.SkipLayerNormalization",
     LowerSkipNorm<false>,
     {1, 1},
     {3, 2, 4},
     "epsilon"},
    {"com.microsoft.SkipSimplifiedLayerNormalization",
     LowerSkipNorm<true>,
     {1, 1},
     {3, 1, 4},
     "epsilon"},
};

}  // namespace

std::span<const Lowering> TrailingNormLowerings() { return kTrailingNormRows; }

}  // namespace weebill::formats::onnx
