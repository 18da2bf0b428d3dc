// Operators that draw random numbers.

#include "ops/random/random.h"

#include <bit>
#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"

namespace weebill::formats::onnx {
namespace {

template <typename Draw>
Expr Drawn(Formula& f, Draw draw, ValueIds inputs, ops::NodeArgs args) {
  // Any number would do.
  constexpr uint64_t kKeyWithoutSeed = uint64_t{1} << 32;
  LowerContext& op = f.op();
  const int variable = f.builder().module().AddVariable(
      Joined({f.builder().scope(), "#random_",
              f.builder().module().module().variables.size()}),
      {ElementType::kUint64, {}});
  // Nodes without seeds must not repeat each other's numbers.
  const bool seeded = op.has_attribute("seed");
  draw.attrs.key =
      seeded ? std::bit_cast<uint32_t>(op.Float("seed")) : kKeyWithoutSeed;
  draw.attrs.stream = seeded ? 0 : variable;
  return f.Keep(ops::AddDraw(
      f.builder(), variable,
      ops::MakeNode(ops::MakeOp(draw), std::move(inputs), std::move(args))));
}

Expr Noise(Formula& f, schema::Distribution distribution, Shape shape) {
  return Drawn(f, ops::Random{{.distribution = distribution}}, {},
               {.dims = std::move(shape)});
}

absl::Status LowerRandom(LowerContext& op) {
  const bool like = op.has_input(0);
  WEEBILL_ASSIGN_OR_RETURN(
      const ElementType element,
      OutputElement(op, "dtype", like ? op.data_type(0) : DataType::kFloat));
  if (!graph::IsFloat(element)) {
    return Invalid("the result is ", graph::ElementName(element),
                   ", but must be a float");
  }
  const Shape shape = like ? op.shape(0) : graph::ToDims(op.Ints("shape"));
  Formula f(op);
  if (op.op_type().starts_with("RandomNormal")) {
    const Expr normal =
        Noise(f, schema::Distribution::kNormal, shape).Cast(element);
    return f.SetOutput(normal * op.Float("scale", 1) + op.Float("mean"));
  }
  const double low = op.Float("low");
  const Expr uniform =
      Noise(f, schema::Distribution::kUniform, shape).Cast(element);
  return f.SetOutput(uniform * (op.Float("high", 1) - low) + low);
}

absl::Status LowerBernoulli(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element,
                           OutputElement(op, "dtype", op.data_type(0)));
  Formula f(op);
  return f.SetOutput(
      Less(Noise(f, schema::Distribution::kUniform, op.shape(0)), f.input(0))
          .Cast(element));
}

absl::Status LowerMultinomial(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element,
                           OutputElement(op, "dtype", DataType::kInt32));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId logits,
                           op.math().ToFloat(op.input(0)));
  Formula f(op);
  return f.SetOutput(Drawn(f, ops::Multinomial{}, {logits},
                           {{op.Int("sample_size", 1)}, Encoding{element}}));
}

constexpr DocText kDrawNote =
    "The numbers are not ONNX Runtime's. Every executor draws the same ones, "
    "with or without a seed, and resetting the state starts them again.";

constexpr Lowering kRandomRows[] = {
    {"Bernoulli", LowerBernoulli, {15}, {1}, "dtype seed", kDrawNote},
    {"Multinomial",
     LowerMultinomial,
     {7},
     {1},
     "dtype sample_size seed",
     kDrawNote},
    {"RandomNormal",
     LowerRandom,
     {1},
     {0},
     "dtype mean scale seed shape!",
     kDrawNote},
    {"RandomNormalLike",
     LowerRandom,
     {1},
     {1},
     "dtype mean scale seed",
     kDrawNote},
    {"RandomUniform",
     LowerRandom,
     {1},
     {0},
     "dtype high low seed shape!",
     kDrawNote},
    {"RandomUniformLike",
     LowerRandom,
     {1},
     {1},
     "dtype high low seed",
     kDrawNote},
};

}  // namespace

std::span<const Lowering> RandomLowerings() { return kRandomRows; }

}  // namespace weebill::formats::onnx
