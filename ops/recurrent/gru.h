#ifndef WEEBILL_OPS_RECURRENT_GRU_H_
#define WEEBILL_OPS_RECURRENT_GRU_H_

#include "ops/operator.h"
#include "schema/ops/recurrent_generated.h"

namespace weebill::ops {

// A GRU's inputs are those of `sequence.h`, with one state, and then these,
// which may be left out. Its outputs are the sequence and the last state.
inline constexpr int kGruBias = 3;  // One for each row of the weights.
inline constexpr int kGruCandidateWeights = 4;  // [units, units]
inline constexpr int kGruLengths = 5;

// Gates go in the order update, reset, candidate, and all is float. The next
// state is update * state + (1 - update) * candidate.
//
// The recurrent weights are [3 * units, units], and the reset gate scales the
// candidate's share of their product, with its bias. If the candidate has
// weights of its own, the others are [2 * units, units], and the reset gate
// scales the state on its way to the candidate's.
struct Gru {
  static constexpr std::string_view kName = "Gru";

  schema::GruT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_GRU_H_
