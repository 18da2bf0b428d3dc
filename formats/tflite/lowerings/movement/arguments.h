#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_MOVEMENT_ARGUMENTS_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_MOVEMENT_ARGUMENTS_H_

// Readers of the inputs that carry an operator's sizes, axes and fill values.

#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

// The elements of input `i`, which must number `count`. `what` names them.
absl::StatusOr<Dims> CountedDims(const LowerContext& op, int i, size_t count,
                                 std::string_view what,
                                 bool may_be_negative = true);

// Input `i` as one size, which is not negative.
inline absl::StatusOr<Dims> SizeArgument(const LowerContext& op, int i,
                                         std::string_view what) {
  return CountedDims(op, i, 1, what, /*may_be_negative=*/false);
}

// Input `i` as a list of extents.
absl::StatusOr<Shape> ShapeArgument(const LowerContext& op, int i);

// Input `i` as one axis, known at load, in 0..rank-1.
absl::StatusOr<int> AxisArgument(const LowerContext& op, int i, int rank);

// From a pair of counts for each axis: all those that go before, and then all
// those that go after.
Dims UnzipPairs(const Dims& pairs);

// Input `i` as such pairs for `axes` axes, unzipped.
absl::StatusOr<Dims> PairsArgument(const LowerContext& op, int i, size_t axes,
                                   std::string_view what);

// The real numbers of input `i`, with the output's scale and zero point.
absl::StatusOr<ValueId> ConvertedInput(const LowerContext& op, int i);

// The stored numbers of input `i`, with the output's scale and zero point.
absl::StatusOr<ValueId> RelabelledInput(const LowerContext& op, int i);

// Input `i`, widened to int32 if it holds narrower integers.
absl::StatusOr<ValueId> IndexInput(const LowerContext& op, int i);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_MOVEMENT_ARGUMENTS_H_
