// Operators that draw random numbers.

#include "ops/random/random.h"

#include <string>
#include <utility>

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "formats/tflite/subgraph_reader.h"

namespace weebill::formats::tflite {
namespace {

// Any number would do.
constexpr uint64_t kUnseededKey = 0x57656562696C6C;

// A subgraph is read again for each call, and its operators must then find the
// variables that they had before.
absl::StatusOr<int> FindOrAddVariable(ModelState& model, std::string name,
                                      const TensorType& type) {
  const auto& variables = model.module.module().variables;
  WEEBILL_RETURN_IF_ERROR(model.file.Charge(variables.size()));
  for (int i = 0; i < std::ssize(variables); ++i) {
    const graph::Variable& variable = variables[i];
    if (variable.name == name && variable.type.element == type.element &&
        variable.type.shape == type.shape) {
      return i;
    }
  }
  return model.module.AddVariable(std::move(name), type);
}

// Seeds `draw`, and adds it between a read and a write of its position.
template <typename Draw>
absl::Status SetDrawn(LowerContext& op, Draw draw, ValueIds inputs,
                      ops::NodeArgs args) {
  ops::GraphBuilder& builder = op.builder();
  // LiteRT keeps 32 bits of each seed.
  const auto& options = op.options<fb::RandomOptions>();
  const int64_t seed = static_cast<int32_t>(options.seed());
  const int64_t seed2 = static_cast<int32_t>(options.seed2());
  const TensorType type(ElementType::kUint64, {});
  WEEBILL_ASSIGN_OR_RETURN(
      const int variable,
      FindOrAddVariable(op.reader().model(),
                        Joined({builder.scope(), "#random_", seed, "_", seed2}),
                        type));
  // Operators without seeds must not repeat each other's numbers.
  const bool seeded = seed != 0 || seed2 != 0;
  draw.attrs.key = seeded ? seed : kUnseededKey;
  draw.attrs.stream = seeded ? seed2 : variable;
  return op.SetOutput(
      ops::AddDraw(builder, variable,
                   ops::MakeNode(ops::MakeOp(std::move(draw)),
                                 std::move(inputs), std::move(args))));
}

absl::Status LowerRandom(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, ShapeArgument(op, 0));
  ops::Random random;
  random.attrs.distribution = op.builtin() == Builtin::RANDOM_UNIFORM
                                  ? schema::Distribution::kUniform
                                  : schema::Distribution::kNormal;
  return SetDrawn(op, random, {}, {.dims = std::move(shape)});
}

absl::Status LowerMultinomial(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Dims samples,
                           SizeArgument(op, 1, "the number of samples"));
  return SetDrawn(op, ops::Multinomial{}, {op.input(0)},
                  {.dims = std::move(samples), .result = op.output_encoding()});
}

constexpr DocText kSeedNote =
    "Gives LiteRT's numbers for the same seeds. With both seeds zero it uses a "
    "fixed seed, so every executor draws the same numbers. Resetting the state "
    "starts them again.";

constexpr Lowering kRandomRows[] = {
    {Builtin::MULTINOMIAL,
     LowerMultinomial,
     {2},
     "float32 to int32 or int64",
     kSeedNote},
    {Builtin::RANDOM_STANDARD_NORMAL, LowerRandom, {1}, "float32", kSeedNote},
    {Builtin::RANDOM_UNIFORM, LowerRandom, {1}, "float32", kSeedNote},
};

}  // namespace

std::span<const Lowering> RandomLowerings() { return kRandomRows; }

}  // namespace weebill::formats::tflite
