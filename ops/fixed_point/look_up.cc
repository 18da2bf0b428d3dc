#include "ops/fixed_point/look_up.h"

#include "ops/elementwise/maps/map_kernel.h"
#include "ops/elementwise/maps/unary_map.h"
#include "ops/reference/quantized/rescale.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {

UnaryMap LookUp::Map(Isa isa) const {
  auto bytes = AllBytes();
  for (uint8_t& byte : bytes) {
    byte = static_cast<uint8_t>(attrs.entries[byte ^ 0x80]);
  }
  return {bytes, isa};
}

absl::StatusOr<TensorTypes> LookUp::Infer(InferContext& in) const {
  using enum ElementType;
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {kInt8, kInt16}));
  const bool bytes = in.type(0).element == kInt8;
  if (attrs.entries.size() != (bytes ? 256 : 513) ||
      in.result().element != (bytes ? kInt8 : kInt32)) {
    return Invalid("the table has ", attrs.entries.size(), " entries of ",
                   graph::ElementName(in.result().element),
                   ", but int8 takes 256 of int8, and int16 513 of int32");
  }
  return TensorTypes{{in.result(), in.shape(0)}};
}

KernelOr LookUp::Prepare(const PrepareContext& in) const {
  if (!in.wants_reference() && in.type(0).element == ElementType::kInt8) {
    return MakeMapKernel(Map(in.isa()), 0, {}, in);
  }
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    reference::LookUp(attrs, run.input(0), run.output());
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
