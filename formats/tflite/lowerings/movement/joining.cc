// Operators that join, pad, reorder or repeat whole tensors.

#include <algorithm>

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/pad.h"
#include "ops/movement/tile.h"
#include "ops/movement/transpose.h"

namespace weebill::formats::tflite {
namespace {

absl::StatusOr<ValueIds> ConvertedInputs(const LowerContext& op) {
  ValueIds inputs(op.input_count());
  for (int i = 0; i < op.input_count(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[i], ConvertedInput(op, i));
  }
  return inputs;
}

absl::Status LowerConcatenation(LowerContext& op) {
  const auto& options = op.options<fb::ConcatenationOptions>();
  // Converters emit joins of scalars along axis 0, which make a vector.
  const bool scalars = op.rank(0) == 0 && options.axis() == 0;
  WEEBILL_ASSIGN_OR_RETURN(ValueIds inputs, ConvertedInputs(op));
  for (int i = 0; scalars && i < op.input_count(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[i], Reshaped(op.builder(), inputs[i], {1}));
  }
  return op.SetActivatedOutput(
      ops::AddConcat(op.builder(), inputs, options.axis()),
      options.fused_activation_function());
}

absl::Status LowerPack(LowerContext& op) {
  const auto& options = op.options<fb::PackOptions>();
  if (options.values_count() != op.input_count()) {
    return Invalid("values_count is ", options.values_count(),
                   ", but there are ", op.input_count(), " inputs");
  }
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(options.axis(), op.rank(0) + 1));
  WEEBILL_ASSIGN_OR_RETURN(ValueIds inputs, ConvertedInputs(op));
  for (int i = 0; i < op.input_count(); ++i) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, op.rank(0)));
    WEEBILL_ASSIGN_OR_RETURN(inputs[i],
                             InsertUnitAxis(op.builder(), inputs[i], axis));
  }
  return op.SetOutput(ops::AddConcat(op.builder(), inputs, axis));
}

absl::Status LowerPadding(LowerContext& op, schema::PadMode mode) {
  WEEBILL_ASSIGN_OR_RETURN(Dims counts,
                           PairsArgument(op, 1, op.rank(0), "the padding"));
  ValueIds inputs(op.has_input(2) ? 2 : 1);
  WEEBILL_ASSIGN_OR_RETURN(inputs[0], RelabelledInput(op, 0));
  if (op.has_input(2)) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[1], ConvertedInput(op, 2));
  }
  ops::Pad pad;
  pad.attrs.mode = mode;
  return op.SetOutput(
      op.builder().Add(pad, inputs, {.dims = std::move(counts)}));
}

absl::Status LowerPad(LowerContext& op) {
  return LowerPadding(op, schema::PadMode::kConstant);
}

absl::Status LowerMirrorPad(LowerContext& op) {
  const fb::MirrorPadMode mode = op.options<fb::MirrorPadOptions>().mode();
  switch (mode) {
    case fb::MirrorPadMode::REFLECT:
      return LowerPadding(op, schema::PadMode::kReflect);
    case fb::MirrorPadMode::SYMMETRIC:
      return LowerPadding(op, schema::PadMode::kSymmetric);
  }
  return Invalid("the mode is ", static_cast<int>(mode),
                 ", but must be 0 (reflect) or 1 (symmetric)");
}

absl::Status LowerTranspose(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> axes,
      op.builder().StaticValuesOf(op.input(1), "the permutation"));
  std::vector<int> permutation(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(permutation[i],
                             graph::ResolveAxis(axes[i], op.rank(0)));
  }
  return op.SetOutput(
      ops::AddTranspose(op.builder(), op.input(0), std::move(permutation)));
}

absl::Status LowerTile(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dims multiples,
                           CountedDims(op, 1, op.rank(0), "the multiples",
                                       /*may_be_negative=*/false));
  return op.SetOutput(ops::AddTile(op.builder(), op.input(0), multiples));
}

absl::Status LowerBroadcastTo(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, ShapeArgument(op, 1));
  return op.SetOutput(
      ops::AddBroadcast(op.builder(), op.input(0), std::move(shape)));
}

absl::Status LowerFill(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 0));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, ShapeArgument(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId value, ConvertedInput(op, 1));
  return op.SetOutput(ops::AddBroadcast(op.builder(), value, std::move(shape)));
}

absl::Status LowerZerosLike(LowerContext& op) {
  return op.SetOutput(
      ops::AddZeros(op.builder(), {op.output_encoding(), op.shape(0)}));
}

constexpr Lowering kJoiningRows[] = {
    {Builtin::CONCATENATION, LowerConcatenation, {1, kAnyCount}, "all"},
    {Builtin::PACK, LowerPack, {1, kAnyCount}, "all"},
    {Builtin::PAD, LowerPad, {2, 1}, "all"},
    {Builtin::PADV2, LowerPad, {2, 1}, "all"},
    {Builtin::MIRROR_PAD, LowerMirrorPad, {2}, "all"},
    {Builtin::TRANSPOSE,
     LowerTranspose,
     {2},
     "all",
     "The permutation must be known at load."},
    {Builtin::TILE, LowerTile, {2}, "all"},
    {Builtin::BROADCAST_TO, LowerBroadcastTo, {2}, "all"},
    {Builtin::FILL, LowerFill, {2}, "all"},
    {Builtin::ZEROS_LIKE, LowerZerosLike, {1}, "all"},
};

}  // namespace

std::span<const Lowering> JoiningLowerings() { return kJoiningRows; }

}  // namespace weebill::formats::tflite
