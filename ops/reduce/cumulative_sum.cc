#include "ops/reduce/cumulative_sum.h"

#include "ops/elementwise/operand_types.h"
#include "ops/reference/reduce/reduce.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> CumulativeSum::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectAxis(attrs.axis, in.rank(0)));
  if (graph::IsInteger(in.type(0).element) && !in.type(0).quantized()) {
    WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in.type(0), in.result()));
  } else {
    WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(0), "the input"));
    WEEBILL_RETURN_IF_ERROR(ExpectReal(in.result(), "the result"));
  }
  return TensorTypes{{in.result(), in.shape(0)}};
}

KernelOr CumulativeSum::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    reference::CumulativeSum(attrs, run.input(0), run.output());
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
