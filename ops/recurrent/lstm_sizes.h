#ifndef WEEBILL_OPS_RECURRENT_LSTM_SIZES_H_
#define WEEBILL_OPS_RECURRENT_LSTM_SIZES_H_

#include "ops/recurrent/lstm.h"
#include "ops/recurrent/sequence.h"

namespace weebill::ops {

struct LstmSizes {
  explicit LstmSizes(const NodeView& in)
      : hidden(WidthOf(in, kHiddenState)),
        cells(WidthOf(in, kCellState)),
        gates(WidthOf(in, kDrive) / cells) {}

  int64_t width() const { return gates * cells; }
  bool has_input_gate() const { return gates == 4; }
  int forget_gate() const { return gates - 3; }
  int output_gate() const { return gates - 2; }
  int candidate() const { return gates - 1; }

  int64_t hidden;
  int64_t cells;
  int64_t gates;
};

// Checks the number and shapes of either LSTM's inputs.
absl::StatusOr<TensorTypes> InferLstmShapes(InferContext& in,
                                            const schema::SequenceOrder& order,
                                            int last_input);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_LSTM_SIZES_H_
