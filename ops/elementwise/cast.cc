#include "ops/elementwise/cast.h"

#include <utility>

#include "ops/elementwise/maps/map_kernel.h"
#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/plain/kernel.h"
#include "ops/elementwise/symbolic.h"
#include "ops/reference/elementwise/convert.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> Cast::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectStorable(in.result()));
  return TensorTypes{{in.result(), in.shape(0)}};
}

KernelOr Cast::Prepare(const PrepareContext& in) const {
  const ElementType from = in.type(0).element;
  const ElementType to = in.result().element;
  if (!in.wants_reference() && to == ElementType::kFloat32 &&
      (from == ElementType::kInt8 || from == ElementType::kUint8)) {
    return MakeMapKernel(UnaryMap({.function = schema::UnaryFunction::kConvert},
                                  {from}, {to}, in.isa()),
                         0, {}, in);
  }
  if (auto kernel = MakePlainKernel(FindCastLoop(from, to), in)) return kernel;
  SerialKernelOptions options;
  if (from == to) options.aliasing.view_offset = 0;
  return MakeSerialKernel(
      [](const RunContext& run) {
        reference::Cast(run.input(0), run.output());
        return absl::OkStatus();
      },
      std::move(options));
}

std::optional<Dims> Cast::Evaluate(const NodeView& in) const {
  std::optional<Dims> elements = graph::KnownElements(in.input(0));
  if (!elements) return std::nullopt;
  if (in.result().element == ElementType::kBool) {
    for (Dim& element : *elements) {
      std::optional<Dim> truth =
          EvaluateBinary(schema::BinaryFunction::kNotEqual, element, 0);
      if (!truth) return std::nullopt;
      element = *std::move(truth);
    }
  }
  return IfRepresentable(*std::move(elements), in.result());
}

}  // namespace weebill::ops
