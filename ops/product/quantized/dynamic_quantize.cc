#include "ops/product/quantized/dynamic_quantize.h"

#include "ops/kernels/int8/dynamic_range.h"
#include "ops/reference/quantized/dynamic_quantize.h"

namespace weebill::ops {
namespace {

using reference::RowQuantization;

// A tile is one row.
class DynamicQuantizeKernel final : public Kernel {
 public:
  DynamicQuantizeKernel(const DynamicRangeKernel* loops,
                        const schema::DynamicQuantizeT& attrs)
      : loops_(loops), axis_(attrs.axis), symmetric_(attrs.symmetric) {}

  std::string_view name() const override {
    return loops_ != nullptr ? loops_->name : "reference";
  }

  Steps Plan(const PlanContext& in) const override {
    return Step{.tiles = in.output(1).size(), .cost = in.input(0).size() / 4};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const int64_t length = ElementCount(in.input(0).shape.subspan(axis_));
    for (int64_t row = tiles.begin; row < tiles.end; ++row) {
      const RowQuantization chosen =
          QuantizeRow(in.input(0).as<float>() + row * length, length,
                      in.output(0).as<int8_t>() + row * length);
      in.output(1).as<float>()[row] = chosen.scale;
      in.output(2).as<int32_t>()[row] = chosen.zero_point;
    }
    return absl::OkStatus();
  }

 private:
  RowQuantization QuantizeRow(const float* values, int64_t count,
                              int8_t* output) const {
    if (loops_ == nullptr)
      return reference::QuantizeRow(values, count, symmetric_, output);
    float min = 0;
    float max = 0;
    loops_->extend_range(values, count, min, max);
    const RowQuantization chosen =
        reference::QuantizationFor(min, max, symmetric_);
    loops_->quantize(values, count, chosen.factor,
                     static_cast<float>(chosen.zero_point), output);
    return chosen;
  }

  const DynamicRangeKernel* loops_;  // Null for the reference loop.
  int axis_;
  bool symmetric_;
};

}  // namespace

absl::StatusOr<TensorTypes> DynamicQuantize::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kFloat32}));
  if (attrs.axis < 0 || attrs.axis > in.rank(0)) {
    return Invalid("the axis is ", attrs.axis, ", but must be from 0 to ",
                   in.rank(0));
  }
  const Shape rows(in.shape(0).begin(), in.shape(0).begin() + attrs.axis);
  return TensorTypes{{ElementType::kInt8, in.shape(0)},
                     {ElementType::kFloat32, rows},
                     {ElementType::kInt32, rows}};
}

KernelOr DynamicQuantize::Prepare(const PrepareContext& in) const {
  return std::make_unique<DynamicQuantizeKernel>(
      in.wants_reference() ? nullptr
                           : &ChooseRow(DynamicRangeKernels(), in.isa()),
      attrs);
}

}  // namespace weebill::ops
