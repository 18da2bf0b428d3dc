#include "ops/recurrent/lstm_sizes.h"

namespace weebill::ops {
namespace {

absl::Status CheckOptionalInputs(const NodeView& in, const LstmSizes& sizes) {
  if (in.has_input(kLstmNormWeights) != in.has_input(kLstmNormBias)) {
    return Invalid("a layer norm must have both weights and a bias");
  }
  if (!in.has_input(kLstmProjection) &&
      (sizes.hidden != sizes.cells || in.has_input(kLstmProjectionBias))) {
    return Invalid("it has ", sizes.cells, " cells and ", sizes.hidden,
                   " outputs, but without projection weights they must be ",
                   "equal, and it must have no projection bias");
  }
  const struct {
    int input;
    Shape shape;
    const char* what;
  } expected[] = {
      {kLstmPeepholes, {sizes.width() - sizes.cells}, "the peephole weights"},
      {kLstmNormWeights, {sizes.width()}, "the layer norm's weights"},
      {kLstmNormBias, {sizes.width()}, "the gates' biases"},
      {kLstmProjection, {sizes.hidden, sizes.cells}, "the projection weights"},
      {kLstmProjectionBias, {sizes.hidden}, "the projection bias"},
  };
  for (const auto& [input, shape, what] : expected) {
    WEEBILL_RETURN_IF_ERROR(ExpectShapeIfGiven(in, input, shape, what));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TensorTypes> InferLstmShapes(InferContext& in,
                                            const schema::SequenceOrder& order,
                                            int last_input) {
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectInputs(kCellState + 1, last_input - kCellState));
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes types, InferSequence(in, order, 2));
  const LstmSizes sizes(in);
  if (sizes.width() != WidthOf(in, kDrive) || sizes.gates < 3 ||
      sizes.gates > 4) {
    return Invalid("the gates have ", WidthOf(in, kDrive),
                   " channels, but must have 3 or 4 for each of the ",
                   sizes.cells, " cells");
  }
  Shape recurrent = {sizes.width(), sizes.hidden};
  if (in.rank(kRecurrentWeights) == 1 && sizes.hidden == sizes.cells) {
    recurrent.pop_back();
  }
  WEEBILL_RETURN_IF_ERROR(ExpectShapeIfGiven(in, kRecurrentWeights, recurrent,
                                             "the recurrent weights"));
  WEEBILL_RETURN_IF_ERROR(CheckOptionalInputs(in, sizes));
  return types;
}

}  // namespace weebill::ops
