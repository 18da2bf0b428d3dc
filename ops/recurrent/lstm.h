#ifndef WEEBILL_OPS_RECURRENT_LSTM_H_
#define WEEBILL_OPS_RECURRENT_LSTM_H_

#include "ops/operator.h"
#include "schema/ops/recurrent_generated.h"

namespace weebill::ops {

// An LSTM's inputs are those of `sequence.h`, with two states, and then these,
// which may be left out. Its outputs are the sequence and the last states.
//
// Gates go in the order input, forget, output, candidate. With only three, the
// input gate is 1 less the forget gate, or the other way round. The recurrent
// weights are [gates * cells, hidden].
inline constexpr int kLstmPeepholes = 4;       // [(gates - 1) * cells]
inline constexpr int kLstmNormWeights = 5;     // [gates * cells]
inline constexpr int kLstmNormBias = 6;        // The same; both or neither.
inline constexpr int kLstmProjection = 7;      // [hidden, cells]
inline constexpr int kLstmProjectionBias = 8;  // [hidden]
inline constexpr int kLstmLengths = 9;         // Only in float.

// In float, though the two matrices may be int8. Recurrent weights of rank 1
// are the diagonals of the gates' matrices.
struct Lstm {
  static constexpr std::string_view kName = "Lstm";

  schema::LstmT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// In integers, whose scales are all in the attributes: int32 drive and biases,
// int8 matrices and hidden state, and int16 for the rest.
struct IntegerLstm {
  static constexpr std::string_view kName = "IntegerLstm";

  schema::IntegerLstmT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_LSTM_H_
