#include "ops/reduce/arg_extreme.h"

#include <string>
#include <utility>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/operand_types.h"
#include "ops/kernels/reduce/arg_extreme.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/reduce/reduce.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

// Each index of the axes before the reduced one is a tile.
class ArgExtremeKernel final : public Kernel {
 public:
  ArgExtremeKernel(const schema::ArgExtremeT& attrs,
                   const ArgExtremeKernels& kernels, ElementType element)
      : attrs_(attrs),
        microkernel_(element == ElementType::kInt8 ? kernels.int8
                                                   : kernels.float32),
        name_(absl::StrCat("arg extreme ", kernels.name)) {}

  std::string_view name() const override { return name_; }

  Steps Plan(const PlanContext& in) const override {
    return Step{.tiles = ElementCount(in.input(0).shape.first(attrs_.axis)),
                .cost = in.input(0).size() / 4 + in.output().size() * 4};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const Tensor& input = in.input(0);
    const Tensor& output = in.output();
    const reference::AroundAxes shape(input.shape, attrs_.axis, attrs_.axis);
    microkernel_(
        {ElementAt(input.data, *input.encoding,
                   tiles.begin * shape.extent * shape.inner),
         ElementAt(output.data, *output.encoding, tiles.begin * shape.inner),
         tiles.end - tiles.begin, static_cast<int32_t>(shape.extent),
         shape.inner, attrs_.minimum, output.element() == ElementType::kInt64});
    return absl::OkStatus();
  }

 private:
  schema::ArgExtremeT attrs_;
  ArgExtremeMicrokernel microkernel_;
  std::string name_;
};

}  // namespace

absl::StatusOr<TensorTypes> ArgExtreme::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectAxis(attrs.axis, in.rank(0)));
  if (!reference::IsPlainInteger(in.type(0)))
    WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(0), "the input"));
  const Encoding& result = in.result();
  if (result.quantized() || (result.element != ElementType::kInt32 &&
                             result.element != ElementType::kInt64)) {
    return Invalid("the result is ", Describe(result),
                   ", but must be int32 or int64");
  }
  Shape shape = in.shape(0);
  const Dim extent = shape[attrs.axis];
  shape.erase(shape.begin() + attrs.axis);
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(extent, Min(ElementCount(shape), 1),
                                            "the extent of the searched axis"));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(kMaxArgExtremeExtent, extent,
                        "the limit on the extent of the searched axis"));
  return TensorTypes{{result, std::move(shape)}};
}

KernelOr ArgExtreme::Prepare(const PrepareContext& in) const {
  const ElementType element = in.type(0).element;
  if (!in.wants_reference() &&
      (element == ElementType::kFloat32 || element == ElementType::kInt8)) {
    return std::make_unique<ArgExtremeKernel>(
        attrs, ChooseRow(ArgExtremeKernelTable(), in.isa()), element);
  }
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    reference::ArgExtreme(attrs, run.input(0), run.output());
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
