#include "ops/control/dim_values.h"

#include <bit>
#include <cstring>

#include "ops/serial_kernel.h"

namespace weebill::ops {

static_assert(std::endian::native == std::endian::little);

absl::StatusOr<TensorTypes> DimValues::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(0));
  const bool whole_numbers =
      graph::IsInteger(type.element) || type.element == ElementType::kBool;
  if (!whole_numbers || type.element == ElementType::kInt4) {
    return Invalid("sizes cannot be held as ",
                   graph::ElementName(type.element));
  }
  if (ElementCount(type.shape) != static_cast<int64_t>(in.dims().size())) {
    return Invalid(in.dims().size(), " values do not fill ", ToString(type));
  }
  return TensorTypes{type};
}

KernelOr DimValues::Prepare(const PrepareContext& in) const {
  return MakeSerialKernel(
      [](const RunContext& run) {
        const ElementType element = run.output().element();
        const graph::IntegerRange range = graph::RangeOf(element);
        const size_t size = ElementSize(element);
        auto* out = run.output().as<std::byte>();
        for (const int64_t value : run.dims) {
          if (value < range.min || value > range.max) {
            return Invalid("the size ", value, " does not fit in ",
                           graph::ElementName(element));
          }
          std::memcpy(out, &value, size);
          out += size;
        }
        return absl::OkStatus();
      },
      {.name = in.wants_reference() ? "reference" : "store"});
}

absl::StatusOr<TensorTypes> ReadDims::Infer(InferContext& in) const {
  using enum ElementType;
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {kInt16, kInt32, kInt64}));
  const auto count = static_cast<int64_t>(in.node().binds.size());
  if (ElementCount(in.shape(0)) != count) {
    return Invalid(ToString(in.type(0)), " does not hold ", count, " sizes");
  }
  return TensorTypes();
}

}  // namespace weebill::ops
