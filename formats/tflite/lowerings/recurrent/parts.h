#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_RECURRENT_PARTS_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_RECURRENT_PARTS_H_

// What the lowerings of recurrent operators share.

#include <span>

#include "formats/tflite/lowering.h"
#include "schema/ops/recurrent_generated.h"

namespace weebill::formats::tflite {

absl::StatusOr<schema::CellActivation> CellActivationOf(
    fb::ActivationFunctionType activation);

// For the integer operators, whose factors come from the scales.
absl::Status CheckOneScaleEach(const LowerContext& op);

// Joins inputs of one shape and type along their first axis. Quantized ones
// must be constants, and get a scale for each row.
absl::StatusOr<ValueId> StackedInputs(const LowerContext& op,
                                      std::span<const int> inputs);

// Dequantizes weights that are not float.
absl::StatusOr<ValueId> AsFloats(ops::GraphBuilder& builder, ValueId weights);

// The input's product with weights [channels, depth], plus an optional bias:
// in float for a float input, else in raw int32 sums.
absl::StatusOr<ValueId> AddInputProduct(ops::GraphBuilder& builder,
                                        ValueId input, ValueId weights,
                                        ValueId bias, bool asymmetric);

// One direction of a layer, and where its operator keeps what it needs.
struct Direction {
  ValueId input;  // A sequence.
  schema::SequenceOrder order;
  int first_weights;
  int first_state;
  // A second sequence that drives the layer, with weights of its own.
  ValueId auxiliary = kNoValue;
  int first_auxiliary_weights = 0;
};

// The sum of a drive and the auxiliary input's product with `weights`.
absl::StatusOr<ValueId> AddAuxiliaryDrive(ops::GraphBuilder& builder,
                                          const Direction& direction,
                                          ValueId drive, ValueId weights,
                                          bool asymmetric);

// State input `i` as [batch, size], for the batch of the direction's input.
absl::StatusOr<ValueId> StateInput(LowerContext& op, const Direction& direction,
                                   int i, const Dim& size);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_RECURRENT_PARTS_H_
