#include "formats/node_inputs.h"

#include <utility>

#include "formats/errors.h"

namespace weebill::formats {

using graph::Invalid;

absl::Status Arity::CheckInputCount(int64_t count) const {
  if (count < required) {
    return Invalid("it has ", count, " inputs, but needs ", required);
  }
  if (optional != kAnyCount && count - required > optional) {
    return Invalid("it has ", count, " inputs, but takes at most ",
                   required + optional);
  }
  return absl::OkStatus();
}

NodeInputs::NodeInputs(ops::GraphBuilder& builder, graph::ValueIds inputs)
    : builder_(builder), inputs_(std::move(inputs)), types_(inputs_.size()) {
  for (int i = 0; i < input_count(); ++i) {
    if (has_input(i)) ReplaceInput(i, inputs_[i]);
  }
}

absl::Status NodeInputs::ExpectRank(int i, int min_rank, int max_rank) const {
  if (!has_input(i)) return Invalid("input ", i, " is left out, but is needed");
  if (rank(i) >= min_rank && rank(i) <= max_rank) return absl::OkStatus();
  return Invalid("input ", i, " is ", ToString(type(i)),
                 ", but must have rank ", min_rank,
                 min_rank == max_rank ? "" : Joined({" to ", max_rank}));
}

void NodeInputs::ReplaceInput(int i, graph::ValueId value) {
  inputs_[i] = value;
  types_[i] = builder_.type(value);
}

}  // namespace weebill::formats
