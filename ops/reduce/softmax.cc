#include "ops/reduce/softmax.h"

#include <cmath>
#include <string>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/operand_types.h"
#include "ops/kernels/reduce/softmax.h"
#include "ops/kernels/selection.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/elementwise/interpolated.h"
#include "ops/reference/reduce/reduce.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

// Each row is a tile.
class SoftmaxKernel final : public Kernel {
 public:
  SoftmaxKernel(const schema::SoftmaxT& attrs, const PrepareContext& in)
      : attrs_(attrs),
        kernels_(ChooseRow(SoftmaxKernelTable(), in.isa())),
        name_(absl::StrCat("softmax ", kernels_.name)) {
    if (!in.type(0).quantized()) return;
    int8_ = std::make_unique<Int8Softmax>(
        Int8Softmax::Of(static_cast<double>(in.type(0).scale()) * attrs.beta,
                        in.result().scale(), in.result().zero_point()));
  }

  std::string_view name() const override { return name_; }
  Aliasing aliasing() const override { return {.in_place_inputs = {0}}; }

  Steps Plan(const PlanContext& in) const override {
    const int64_t size = in.output().size();
    const int64_t rows = size / in.output().shape.back();
    return Step{.tiles = rows, .cost = size * 2 / 3 + rows * 15};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const Tensor& output = in.output();
    const int64_t columns = output.shape.back();
    const SoftmaxRows rows = {
        ElementAt(in.input(0).data, *output.encoding, tiles.begin * columns),
        ElementAt(output.data, *output.encoding, tiles.begin * columns),
        tiles.end - tiles.begin, columns};
    if (int8_ != nullptr) {
      kernels_.softmax_int8(rows, *int8_);
    } else {
      (attrs_.log ? kernels_.log_softmax : kernels_.softmax)(rows, attrs_.beta);
    }
    return absl::OkStatus();
  }

 private:
  schema::SoftmaxT attrs_;
  const SoftmaxKernels& kernels_;
  std::string name_;
  std::unique_ptr<const Int8Softmax> int8_;
};

}  // namespace

absl::StatusOr<TensorTypes> Softmax::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1, kMaxRank));
  WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(0), "the input"));
  WEEBILL_RETURN_IF_ERROR(ExpectReal(in.result(), "the result"));
  if (!std::isfinite(attrs.beta))
    return Invalid("beta is ", attrs.beta, ", but must be finite");
  if (attrs.interpolated) {
    WEEBILL_RETURN_IF_ERROR(ExpectInterpolable(in.type(0), in.result()));
    if (attrs.log ||
        !reference::SuitsInterpolatedSoftmax(attrs.beta, in.result())) {
      return Invalid(
          "an interpolated softmax needs a positive beta and a result in steps "
          "of 2^-15, and has no logarithm");
    }
  }
  return TensorTypes{{in.result(), in.shape(0)}};
}

KernelOr Softmax::Prepare(const PrepareContext& in) const {
  const ElementType element = in.type(0).element;
  const bool tuned_type = element == ElementType::kFloat32 ||
                          (element == ElementType::kInt8 && !attrs.log);
  if (!in.wants_reference() && tuned_type && in.result().element == element &&
      attrs.beta > 0) {
    return std::make_unique<SoftmaxKernel>(attrs, in);
  }
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    if (kKeepsQuantized && attrs.interpolated) {
      reference::InterpolatedSoftmax(attrs.beta, run.input(0), run.output());
    } else {
      reference::Softmax(attrs, run.input(0), run.output());
    }
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
