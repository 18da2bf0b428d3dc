#ifndef WEEBILL_OPS_RECURRENT_RNN_H_
#define WEEBILL_OPS_RECURRENT_RNN_H_

#include "ops/operator.h"
#include "schema/ops/recurrent_generated.h"

namespace weebill::ops {

inline constexpr int kRnnLengths = 3;

// At each step, state = activation(drive + weights x state).
//
// Inputs, as in `sequence.h`: the float drive, the weights [units, units] in
// float or int8, the state, and perhaps the lengths. Outputs: the sequence, and
// the last state.
struct Rnn {
  static constexpr std::string_view kName = "Rnn";

  schema::RnnT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_RNN_H_
