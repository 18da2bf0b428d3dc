#include "formats/tosa/lowering.h"

#include <algorithm>

namespace weebill::formats::tosa {

absl::Status LowerContext::SetOutput(const Term& result) {
  WEEBILL_RETURN_IF_ERROR(result.status());
  const graph::TensorType made = builder().type(*result);
  const graph::TensorType declared = TypeOf(*outputs[results_.size()]);
  if (!SameEncoding(made, declared) || made.shape != declared.shape) {
    return Invalid("its result is ", ToString(made), ", but is declared as ",
                   ToString(declared));
  }
  results_.push_back(*result);
  return absl::OkStatus();
}

absl::Status Lower(LowerContext& op) {
  const bool on_floats = !op.inputs.empty() && IsFloat(op.input(0).type);
  for (const std::span<const Lowering> family :
       {on_floats ? std::span<const Lowering>() : IntegerLowerings(),
        ElementwiseLowerings(), ImageLowerings(), MovementLowerings(),
        ReduceLowerings()}) {
    const auto found = std::ranges::find(family, op.code(), &Lowering::code);
    if (found != family.end()) return found->lower(op);
  }
  return Unsupported("the operator is not supported");
}

}  // namespace weebill::formats::tosa
