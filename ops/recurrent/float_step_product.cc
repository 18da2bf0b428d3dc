#include "ops/recurrent/float_step_product.h"

#include <cmath>
#include <utility>
#include <vector>

#include "ops/kernels/int8/dynamic_range.h"
#include "ops/kernels/int8/panels.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/product/quantized/dynamic_quantize.h"
#include "ops/recurrent/integer_step_product.h"
#include "ops/reference/quantized/dynamic_quantize.h"
#include "ops/reference/recurrent/cell_math.h"

namespace weebill::ops {
namespace {

using reference::RowQuantization;
using ProductOr = absl::StatusOr<std::unique_ptr<const FloatStepProduct>>;

class PlainProduct final : public FloatStepProduct {
 public:
  static ProductOr Make(const PrepareContext& in, int weights) {
    auto product = std::make_unique<PlainProduct>();
    product->input_ = weights;
    if (in.wants_reference()) return product;
    product->kernel_ = &ChooseRow(FloatGemmKernels(), in.isa());
    if (in.constant(weights) == nullptr) return product;
    if (in.constant(weights)->layout == graph::Layout::kFloatPanels) {
      product->panels_ = *in.constant(weights);
      return product;
    }
    const int64_t channels = in.shape(weights)[0].value();
    const int64_t depth = in.shape(weights)[1].value();
    const int64_t panel = depth * kFloatPanelWidth;
    const auto pack = [&](void* panels) {
      PackFloatPanels(
          {in.constant(weights)->as<float>().data(), channels, depth, depth, 1},
          static_cast<float*>(panels), panel);
    };
    WEEBILL_ASSIGN_OR_RETURN(
        product->panels_,
        in.Pack(weights, "step panels",
                FloatPanelCount(channels) * panel * sizeof(float), pack));
    return product;
  }

  std::string_view name() const override {
    return kernel_ == nullptr ? "reference" : kernel_->name;
  }
  bool Holds(int input) const override {
    return input == input_ && is_packed();
  }
  size_t ScratchBytes(int64_t /*rows*/) const override { return 0; }

  void Multiply(const RunContext& in, const FloatStep& step,
                Scratch /*scratch*/) const override {
    const Tensor& weights = in.input(input_);
    const int64_t channels = weights.shape[0];
    const int64_t depth = weights.shape[1];
    if (kernel_ == nullptr) {
      for (int64_t row = 0; row < step.rows; ++row) {
        reference::MultiplyRow(weights.as<float>(), step.input + row * depth,
                               step.AddendOf(row), channels, depth,
                               step.output + row * channels);
      }
      return;
    }
    // Weights that are not constant are read where they lie.
    (is_packed() ? kernel_->multiply : kernel_->dot)(
        {.rows = step.rows,
         .channels = channels,
         .runs = 1,
         .run_length = depth,
         .input = step.input,
         .input_stride = depth,
         .weights =
             is_packed() ? panels_.as<float>().data() : weights.as<float>(),
         .weights_stride = is_packed() ? depth * kFloatPanelWidth : depth,
         .residual = step.addend,
         .residual_stride = step.addend_stride,
         .output = step.output,
         .output_stride = channels,
         .min = -INFINITY,
         .max = INFINITY});
  }

 private:
  bool is_packed() const { return panels_.data != nullptr; }

  int input_ = 0;
  const FloatGemmKernel* kernel_ = nullptr;  // Null for the reference loop.
  Constant panels_;
};

class DynamicRangeProduct final : public FloatStepProduct {
 public:
  DynamicRangeProduct(const PrepareContext& in, int weights, bool asymmetric,
                      IntegerStepProduct product)
      : input_(weights),
        depth_(in.shape(weights)[1].value()),
        asymmetric_(asymmetric),
        loops_(in.wants_reference()
                   ? nullptr
                   : &ChooseRow(DynamicRangeKernels(), in.isa())),
        product_(std::move(product)),
        weight_sums_(in.shape(weights)[0].value()),
        weight_scales_(weight_sums_.size(), in.type(weights).scale()) {
    SumWeights({in.constant(weights)->as<int8_t>().data(), channels(), depth_,
                depth_, 1},
               0, weight_sums_.data());
    const graph::Quantization& quantization = *in.type(weights).quantization;
    if (!quantization.per_tensor()) weight_scales_ = quantization.scales;
  }

  std::string_view name() const override { return product_.name(); }
  bool Holds(int input) const override { return input == input_; }

  size_t ScratchBytes(int64_t rows) const override {
    return Scratch::Bytes<int8_t>(rows * depth_) +
           Scratch::Bytes<RowQuantization>(rows) +
           Scratch::Bytes<int32_t>(rows * channels()) +
           product_.ScratchBytes(rows);
  }

  void Multiply(const RunContext& /*in*/, const FloatStep& step,
                Scratch scratch) const override {
    int8_t* quantized = scratch.Take<int8_t>(step.rows * depth_);
    auto* ranges = scratch.Take<RowQuantization>(step.rows);
    int32_t* sums = scratch.Take<int32_t>(step.rows * channels());
    for (int64_t row = 0; row < step.rows; ++row) {
      ranges[row] = QuantizeRowWith(loops_, step.input + row * depth_, depth_,
                                    !asymmetric_, quantized + row * depth_);
    }
    product_.Multiply(step.rows, quantized, sums, scratch);
    for (int64_t row = 0; row < step.rows; ++row) {
      Dequantize(sums + row * channels(), ranges[row], step.AddendOf(row),
                 step.output + row * channels());
    }
  }

 private:
  int64_t channels() const { return std::ssize(weight_sums_); }

  void Dequantize(const int32_t* sums, RowQuantization range,
                  const float* addend, float* output) const {
    for (int64_t c = 0; c < channels(); ++c) {
      const int64_t sum = sums[c] - int64_t{range.zero_point} * weight_sums_[c];
      output[c] = static_cast<float>(sum) * (range.scale * weight_scales_[c]) +
                  (addend == nullptr ? 0 : addend[c]);
    }
  }

  int input_;
  int64_t depth_;
  bool asymmetric_;
  const DynamicRangeKernel* loops_;  // Null for the reference loop.
  IntegerStepProduct product_;
  std::vector<int32_t> weight_sums_;
  std::vector<float> weight_scales_;
};

}  // namespace

absl::Status FloatStepProduct::CheckWeights(const InferContext& in,
                                            int weights) {
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectElement(weights, {ElementType::kFloat32, ElementType::kInt8}));
  if (in.type(weights).element == ElementType::kFloat32)
    return absl::OkStatus();
  if (!in.type(weights).quantized()) {
    return Invalid(
        "the recurrent weights are integers, so they must have a scale");
  }
  return IntegerStepProduct::CheckWeights(in, weights);
}

ProductOr FloatStepProduct::Make(const PrepareContext& in, int weights,
                                 bool asymmetric) {
  if (in.type(weights).element == ElementType::kFloat32) {
    return PlainProduct::Make(in, weights);
  }
  WEEBILL_ASSIGN_OR_RETURN(IntegerStepProduct product,
                           IntegerStepProduct::Make(in, weights, 0));
  return std::make_unique<DynamicRangeProduct>(in, weights, asymmetric,
                                               std::move(product));
}

}  // namespace weebill::ops
