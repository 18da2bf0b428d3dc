#ifndef WEEBILL_OPS_CONTROL_VARIABLE_H_
#define WEEBILL_OPS_CONTROL_VARIABLE_H_

#include "ops/operator.h"

namespace weebill::ops {

// The present value of one of the module's variables.
struct ReadVariable {
  static constexpr std::string_view kName = "ReadVariable";
  static constexpr bool kRunByEngine = true;

  int variable;
  TensorType type;  // The variable's.

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
};

// Replaces a variable's value with input 0. It has no output.
struct AssignVariable {
  static constexpr std::string_view kName = "AssignVariable";
  static constexpr bool kRunByEngine = true;

  int variable;
  TensorType type;  // The variable's.

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_CONTROL_VARIABLE_H_
