#ifndef WEEBILL_OPS_RECURRENT_SEQUENCE_H_
#define WEEBILL_OPS_RECURRENT_SEQUENCE_H_

// What the operators that walk a sequence have in common.
//
// Their first inputs are the drive, which is the input's share of each gate for
// all steps, [steps, batch, gates * cells] or with the batch first; the
// recurrent weights; and the states, each [batch, size], the hidden one first.
// Their outputs are the hidden state after each step, and the last states.
//
// Their last input, which may be left out, has an int32 length for each sample.
// A sample is walked only that far, or back from there, and its other steps
// give zeros. So do the last states of a sample without steps.

#include <string>

#include "ops/kernels/recurrent/cell_math.h"
#include "ops/operator.h"
#include "ops/recurrent/scratch.h"
#include "schema/ops/recurrent_generated.h"

namespace weebill::ops {

inline constexpr int kDrive = 0;
inline constexpr int kRecurrentWeights = 1;
inline constexpr int kHiddenState = 2;
inline constexpr int kCellState = 3;

// Checks the drive's rank and the states' shapes, and gives the outputs' types.
absl::StatusOr<TensorTypes> InferSequence(InferContext& in,
                                          const schema::SequenceOrder& order,
                                          int state_count);

// For an operator whose lengths are this input, after `InferSequence`.
absl::Status CheckLengths(InferContext& in, int input);

// The static width of a drive or state that `InferSequence` has passed.
inline int64_t WidthOf(const NodeView& in, int input) {
  return in.shape(input).back().value();
}

// Passes an input that is left out. `what` names it.
absl::Status ExpectShapeIfGiven(const NodeView& in, int input,
                                const Shape& shape, std::string_view what);

absl::Status CheckActivation(const schema::CellActivation& activation);

// For the factor of a `reference::Rescaler`.
absl::Status CheckFactor(float factor, std::string_view what);

// Null for an input that is left out.
template <typename T>
const T* DataOf(const BoundNode& in, int input) {
  return in.has_input(input) ? in.input(input).as<T>() : nullptr;
}

// Some rows of the batch, at one step. The drive's elements take 4 bytes.
struct SequenceStep {
  int64_t rows;
  const void* drive;
  int64_t drive_stride;
  // These are updated in place.
  void* hidden;
  void* cell;
};

// Each tile takes some rows of the batch through all steps.
class SequenceKernel : public Kernel {
 public:
  std::string_view name() const final { return name_; }
  size_t geometry_bytes() const final { return sizeof(int64_t); }
  Steps Plan(const PlanContext& in) const final;
  absl::Status Run(const RunContext& in, TileRange tiles) const final;

 protected:
  // `product` names the microkernel of the recurrent product.
  SequenceKernel(const PrepareContext& in, const schema::SequenceOrder& order,
                 std::string_view product, int lengths_input = kAllInputs);

  // The reference loops, or the best microkernels.
  const CellMath& math() const { return math_; }
  void Activate(const schema::CellActivation& activation, const float* input,
                int64_t count, float* output) const;
  // Bounds the magnitudes, if `bound` is above 0.
  static void Clip(float bound, int64_t count, float* values);
  // output = gate * a + (1 - gate) * b, in place of either. It spends the gate
  // and `a`.
  void Blend(float* gate, float* a, const float* b, int64_t count,
             float* output) const;

 private:
  virtual size_t ScratchBytes(int64_t rows) const = 0;
  virtual void Advance(const RunContext& in, const SequenceStep& step,
                       Scratch scratch) const = 0;

  int64_t StepCount(const RunContext& in) const;
  absl::Status RunUnevenRows(const RunContext& in, int64_t first,
                             int64_t end) const;
  void RunRows(const RunContext& in, int64_t first, int64_t rows,
               int64_t length) const;

  schema::SequenceOrder order_;
  int lengths_input_;
  const CellMath& math_;
  std::string name_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_SEQUENCE_H_
