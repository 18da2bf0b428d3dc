// Operators on the bits of stored numbers.

#include "formats/arithmetic.h"
#include "formats/tflite/encoding.h"
#include "formats/tflite/lowering.h"
#include "ops/movement/bitcast.h"

namespace weebill::formats::tflite {
namespace {

absl::Status LowerBitcast(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId stored, op.StoredInput(0));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType to, op.StoredOutputElement());
  const ElementType from = ElementOf(op.builder(), stored);
  if (graph::ElementSize(from) == graph::ElementSize(to)) {
    return op.SetOutput(Reinterpret(op.builder(), stored, {to}));
  }
  return op.SetOutput(
      op.builder().Add(ops::Bitcast{}, {stored}, {.result = Encoding{to}}));
}

// Integer products wrap, so this is a product with a power of two.
absl::Status LowerShiftLeft(LowerContext& op) {
  const ElementType element = op.element(0);
  if (element != ElementType::kInt8 && element != ElementType::kInt16 &&
      element != ElementType::kInt32) {
    return Unsupported("the input is ", graph::ElementName(element),
                       ", but must be int8, int16 or int32");
  }
  const Arithmetic math = op.math();
  const Term two = op.builder().AddDims(element, {}, {2});
  const Term factor =
      math.Apply(schema::BinaryFunction::kPower, two, op.StoredInput(1));
  return op.SetOutput(
      math.Apply(schema::BinaryFunction::kMultiply, op.StoredInput(0), factor));
}

constexpr Lowering kBitRows[] = {
    {Builtin::BITCAST, LowerBitcast, {1}, "all"},
    {Builtin::STABLEHLO_SHIFT_LEFT,
     LowerShiftLeft,
     {2},
     "int8, int16, int32",
     "A count of the type's width or more gives 0. A negative one is an "
     "error."},
};

}  // namespace

std::span<const Lowering> BitLowerings() { return kBitRows; }

}  // namespace weebill::formats::tflite
