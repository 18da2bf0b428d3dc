// Operators on spectra.

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/movement/pad.h"
#include "ops/signal/spectrum.h"

namespace weebill::formats::tflite {
namespace {

// The last two axes are first cut, or filled up with zeros, to the lengths.
absl::Status LowerRfft2d(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims lengths,
      CountedDims(op, 1, 2, "fft_length", /*may_be_negative=*/false));
  const int rank = op.rank(0);
  const Dims none(2 * rank, 0);
  Dims pads = none;
  ValueId value = op.input(0);
  for (int i = 0; i < 2; ++i) {
    const int axis = rank - 2 + i;
    const Dim kept = Min(op.shape(0)[axis], lengths[i]);
    pads[rank + axis] = lengths[i] - kept;
    WEEBILL_ASSIGN_OR_RETURN(value, SliceAxis(builder, value, axis, 0, kept));
  }
  if (pads != none) {
    WEEBILL_ASSIGN_OR_RETURN(value,
                             builder.Add(ops::Pad{}, {value}, {.dims = pads}));
  }
  return op.SetOutput(builder.Add(ops::RealFft{}, {value}));
}

absl::Status LowerComplexPart(LowerContext& op) {
  using enum schema::ComplexFunction;
  ops::ComplexPart part;
  part.attrs.function = op.builtin() == Builtin::REAL   ? kReal
                        : op.builtin() == Builtin::IMAG ? kImaginary
                                                        : kMagnitude;
  return op.SetOutput(op.builder().Add(part, op.inputs()));
}

constexpr Lowering kSignalRows[] = {
    {Builtin::RFFT2D,
     LowerRfft2d,
     {2},
     "float32",
     "Lengths are powers of 2 that are known at load."},
    {Builtin::REAL, LowerComplexPart, {1}, "complex64"},
    {Builtin::IMAG, LowerComplexPart, {1}, "complex64"},
    {Builtin::COMPLEX_ABS, LowerComplexPart, {1}, "complex64"},
};

}  // namespace

std::span<const Lowering> SignalLowerings() { return kSignalRows; }

}  // namespace weebill::formats::tflite
