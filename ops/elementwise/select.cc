#include "ops/elementwise/select.h"

#include <utility>

#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/plain/kernel.h"
#include "ops/elementwise/symbolic.h"
#include "ops/reference/elementwise/select.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> Select::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kBool}));
  const Encoding& encoding = in.type(1);
  if (!SameEncoding(encoding, in.type(2))) {
    return Invalid("the choices are ", Describe(encoding), " and ",
                   Describe(in.type(2)), ", but must have one type");
  }
  WEEBILL_RETURN_IF_ERROR(encoding.quantized()
                              ? ExpectReal(encoding, "a choice")
                              : ExpectStorable(encoding));
  WEEBILL_ASSIGN_OR_RETURN(const Shape choices,
                           in.Broadcast(in.shape(1), in.shape(2)));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, in.Broadcast(in.shape(0), choices));
  return TensorTypes{{encoding, std::move(shape)}};
}

KernelOr Select::Prepare(const PrepareContext& in) const {
  if (auto kernel =
          MakePlainKernel(FindSelectLoop(ElementSize(in.type(1).element)), in))
    return kernel;
  return MakeSerialKernel([](const RunContext& run) {
    reference::Select(run.input(0), run.input(1), run.input(2), run.output());
    return absl::OkStatus();
  });
}

std::optional<Dims> Select::Evaluate(const NodeView& in) const {
  std::optional<std::vector<Dims>> operands = BroadcastKnownElements(in, 3);
  if (!operands || !graph::IsStatic((*operands)[0])) return std::nullopt;
  Dims results = std::move((*operands)[1]);
  for (size_t i = 0; i < results.size(); ++i) {
    if ((*operands)[0][i] == 0) results[i] = (*operands)[2][i];
  }
  return results;
}

}  // namespace weebill::ops
