#ifndef WEEBILL_FORMATS_TOSA_LOWERING_H_
#define WEEBILL_FORMATS_TOSA_LOWERING_H_

// How one TOSA operator becomes nodes of ours.
//
// A lowering sees only operators that have passed every check: the counts,
// types and ranks of operands, that those which must be constant are, the
// limits of level 8K, and all that the specification calls an error, the
// geometry of convolutions, pools and RESIZE included. What it calls
// unpredictable, such as a shift out of range, is the lowering's to make safe.

#include <span>
#include <utility>

#include "formats/arithmetic.h"
#include "formats/tosa/block.h"
#include "ops/graph_builder.h"

namespace weebill::formats::tosa {

using graph::ValueId;
using graph::ValueIds;

// One call of a block, while its nodes are added.
struct BlockValues {
  const Block& block;
  ops::GraphBuilder& builder;
  ValueIds values;  // One for each tensor.
};

class LowerContext : public Operator {
 public:
  // `values` are those of the inputs.
  LowerContext(const Operator& op, const BlockValues& block, ValueIds values)
      : Operator(op), block_(block), values_(std::move(values)) {}

  ops::GraphBuilder& builder() const { return block_.builder; }
  Arithmetic math() const { return Arithmetic(builder()); }

  // An input's value, which is plain and has `TypeOf(input(index))`. A shape
  // operand has none.
  ValueId value(int index) const { return values_[index]; }
  const ValueIds& values() const { return values_; }
  // The value of an earlier tensor of the block, which is no variable.
  ValueId ValueOf(const Tensor& tensor) const {
    return block_.values[block_.block.IndexOf(&tensor)];
  }
  graph::TensorType output_type() const { return TypeOf(output()); }

  // Appends the next output, which must have `TypeOf` its tensor.
  absl::Status SetOutput(const Term& result);
  const ValueIds& results() const { return results_; }

 private:
  const BlockValues& block_;
  ValueIds values_;
  ValueIds results_;
};

struct Lowering {
  fb::Op code;
  absl::Status (*lower)(LowerContext& op);
};

// Integer arithmetic. It is looked at first, for an operator whose first input
// is not a float.
std::span<const Lowering> IntegerLowerings();

std::span<const Lowering> ElementwiseLowerings();
std::span<const Lowering> ImageLowerings();
std::span<const Lowering> MovementLowerings();
std::span<const Lowering> ReduceLowerings();

// Any operator but constants, control flow and CUSTOM.
absl::Status Lower(LowerContext& op);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_LOWERING_H_
