#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_RECURRENT_LSTM_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_RECURRENT_LSTM_H_

#include "formats/tflite/lowerings/recurrent/parts.h"

namespace weebill::formats::tflite {

// The inputs from a direction's first weights to its projection bias.
inline constexpr int kLstmWeightCount = 17;
inline constexpr int kLstmGateCount = 4;

struct LstmOptions {
  fb::ActivationFunctionType activation;
  float cell_clip;
  float projection_clip;
  bool asymmetric;
  // Where the layer norms' weights start, if the operator has a place for them.
  std::optional<int> first_norm_weights;
};

// Adds one direction of an LSTM, keeps its states, and gives its sequence.
absl::StatusOr<ValueId> AddLstm(LowerContext& op, const Direction& direction,
                                const LstmOptions& options);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_RECURRENT_LSTM_H_
