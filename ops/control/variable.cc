#include "ops/control/variable.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> ReadVariable::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(0));
  return TensorTypes{type};
}

absl::StatusOr<TensorTypes> AssignVariable::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  if (in.type(0).element != type.element || in.rank(0) != type.rank()) {
    return Invalid("the value is ", ToString(in.type(0)),
                   ", but the variable is ", ToString(type));
  }
  for (int axis = 0; axis < type.rank(); ++axis) {
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(in.shape(0)[axis], type.shape[axis],
                        absl::StrCat("the value's extent on axis ", axis))
            .status());
  }
  return TensorTypes();
}

}  // namespace weebill::ops
