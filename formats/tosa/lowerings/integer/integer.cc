// Integer arithmetic, which TOSA defines to the bit.

#include "formats/tosa/lowering.h"

namespace weebill::formats::tosa {
namespace {

absl::Status LowerIntDiv(LowerContext& op) {
  return op.SetOutput(op.math().Apply(schema::BinaryFunction::kDivide,
                                      op.value(0), op.value(1)));
}

constexpr Lowering kIntegerRows[] = {
    {fb::Op::INTDIV, LowerIntDiv},
};

}  // namespace

std::span<const Lowering> IntegerLowerings() { return kIntegerRows; }

}  // namespace weebill::formats::tosa
