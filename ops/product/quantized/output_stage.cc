#include "ops/product/quantized/output_stage.h"

#include <algorithm>
#include <cmath>

#include "ops/fixed_point/rescale_map.h"
#include "ops/kernels/int8/arithmetic.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"
#include "ops/reference/quantized/quantized_product.h"

namespace weebill::ops {
namespace {

using reference::RequantizationScale;

// Microkernels convert a scaled sum to int32 before they clamp it.
bool ScaledSumsFitInt32(const PrepareContext& in, const Dim& depth) {
  const float scale = RequantizationScale(
      in.type(kProductInput).scale(),
      std::ranges::max(in.type(kProductWeights).quantization->scales),
      in.result().scale());
  if (scale < 1) return true;
  if (!depth.is_static()) return false;
  double bias = 0;
  if (in.has_input(kProductBias)) {
    for (const double value : in.constant(kProductBias)->as<int32_t>()) {
      bias = std::max(bias, std::abs(value));
    }
  }
  return (bias + 255.0 * 255 * static_cast<double>(depth.value())) * scale <
         2e9;
}

int64_t Padded(int64_t channels) {
  return RoundUpTo(channels, kInt8PanelChannels);
}

}  // namespace

const void* ConstantBias(const NodeView& in) {
  return in.has_input(kProductBias) ? in.constant(kProductBias)->data.get()
                                    : nullptr;
}

bool OutputStage::Suits(const PrepareContext& in, const Dim& depth) {
  const TensorType& weights = in.type(kProductWeights);
  if (in.wants_reference() ||
      in.type(kProductInput).element != ElementType::kInt8 ||
      weights.element == ElementType::kInt16 ||
      in.result().element == ElementType::kInt16 ||
      (in.has_input(kProductBias) && in.constant(kProductBias) == nullptr)) {
    return false;
  }
  if (weights.quantized()) {
    const auto [least, most] =
        std::ranges::minmax(weights.quantization->zero_points);
    if (least != most) return false;
  }
  return in.result().element != ElementType::kInt8 ||
         ScaledSumsFitInt32(in, depth);
}

absl::StatusOr<OutputStage> OutputStage::Make(const Epilogue& epilogue,
                                              const PrepareContext& in) {
  OutputStage stage;
  stage.weights_ = in.type(kProductWeights).encoding();
  stage.result_ = in.result();
  stage.input_scale_ = in.type(kProductInput).scale();
  stage.input_zero_point_ = in.type(kProductInput).zero_point();
  stage.has_input_scales_ = in.has_input(kProductInputScales);
  stage.has_float_bias_ =
      in.has_input(kProductBias) &&
      in.type(kProductBias).element == ElementType::kFloat32;
  stage.loops_ = &ChooseRow(DynamicRangeKernels(), in.isa());
  stage.rescale_ = LeadingRescale(epilogue);
  const auto* rescale = As<Rescale>(stage.rescale_.get());
  if (rescale != nullptr) stage.result_ = epilogue.stages[0].result;
  const bool clamps = stage.result_.element != ElementType::kInt32;
  WEEBILL_ASSIGN_OR_RETURN(
      stage.epilogue_,
      PreparedEpilogue::Make(
          epilogue, in,
          clamps ? MicrokernelStages::kClamp : MicrokernelStages::kNone));
  if (stage.result_.element != ElementType::kInt8) return stage;
  Int8Output& limits = stage.limits_;
  limits.zero_point = static_cast<int8_t>(stage.result_.zero_point());
  limits.min = static_cast<int8_t>(stage.epilogue_.min());
  limits.max = static_cast<int8_t>(stage.epilogue_.max());
  if (rescale == nullptr) return stage;
  const auto clamped = [later = limits](int32_t bound) {
    return static_cast<int8_t>(
        std::clamp<int32_t>(bound, later.min, later.max));
  };
  limits = {.zero_point = static_cast<int8_t>(rescale->attrs.output_zero_point),
            .min = clamped(rescale->attrs.min),
            .max = clamped(rescale->attrs.max),
            .fixed_point = FixedPointScalesOf(rescale->attrs, in.isa())};
  return stage;
}

int8_t OutputStage::InputZeroPoint(const RunContext& in, int64_t source) const {
  if (!has_input_scales_) return static_cast<int8_t>(input_zero_point_);
  const Tensor& zero_points = in.input(kProductInputZeroPoints);
  return static_cast<int8_t>(
      zero_points.as<int32_t>()[zero_points.rank() == 0 ? 0 : source]);
}

size_t OutputStage::TableBytes(int64_t channels) const {
  const int tables = finishes() ? 4 : rescale_ != nullptr ? 3 : 2;
  return Padded(channels) * sizeof(float) * tables;
}

ChannelTables OutputStage::Tables(const void* block, int64_t channels,
                                  int64_t from) const {
  // Only a block that is being filled is written through these.
  int32_t* first = static_cast<int32_t*>(const_cast<void*>(block)) + from;
  const int64_t size = Padded(channels);
  if (rescale_ != nullptr) {
    return {.offsets = first,
            .multipliers = first + size,
            .shifts = first + 2 * size};
  }
  ChannelTables tables = {first, reinterpret_cast<float*>(first + size)};
  if (finishes()) {
    tables.weight_sums = first + 2 * size;
    tables.bias = reinterpret_cast<float*>(first + 3 * size);
  }
  return tables;
}

void OutputStage::Fill(const ChannelTables& tables, int64_t first,
                       int64_t channels, const void* bias,
                       int input_shift) const {
  const bool per_channel =
      weights_.quantized() && !weights_.quantization->per_tensor();
  const int64_t shift = input_shift + (finishes() ? 0 : input_zero_point_);
  const auto* rescale = As<Rescale>(rescale_.get());
  for (int64_t i = 0; i < Padded(channels); ++i) {
    // The padding repeats the last channel.
    const int64_t channel = first + std::min(i, channels - 1);
    const float scale =
        per_channel ? weights_.quantization->scales[channel] : weights_.scale();
    const int32_t sum = i < channels ? tables.offsets[i] : 0;
    const int32_t start = bias != nullptr && !has_float_bias_
                              ? static_cast<const int32_t*>(bias)[channel]
                              : 0;
    tables.offsets[i] = static_cast<int32_t>(start - shift * sum);
    if (rescale != nullptr) {
      const int64_t own = rescale->per_channel() ? channel : 0;
      tables.multipliers[i] = rescale->attrs.multipliers[own];
      tables.shifts[i] = rescale->attrs.shifts[own];
    } else if (finishes()) {
      tables.scales[i] = scale;
      tables.weight_sums[i] = sum;
      tables.bias[i] =
          has_float_bias_ ? static_cast<const float*>(bias)[channel] : 0;
    } else {
      tables.scales[i] =
          RequantizationScale(input_scale_, scale, result_.scale());
    }
  }
}

Int8Output OutputStage::OutputOf(const RunContext& in,
                                 const ChannelTables& tables,
                                 const SumTile& tile) const {
  if (result_.element != ElementType::kInt8) {
    return {in.output().as<int32_t>() + tile.corner, tile.stride};
  }
  Int8Output output = limits_;
  output.data = in.output().as<int8_t>() + tile.corner;
  output.stride = tile.stride;
  output.scales = tables.scales;
  output.fixed_point.multipliers = tables.multipliers;
  output.fixed_point.shifts = tables.shifts;
  return output;
}

void OutputStage::TakeOffZeroPoints(const RunContext& in,
                                    const ChannelTables& tables,
                                    const SumTile& tile) const {
  for (int64_t row = 0; row < tile.rows; ++row) {
    const int64_t zero_point =
        int64_t{InputZeroPoint(in, tile.source + row * tile.source_step)};
    int32_t* sums = in.output().as<int32_t>() + tile.corner + row * tile.stride;
    for (int64_t c = 0; c < tile.channels; ++c) {
      sums[c] =
          static_cast<int32_t>(sums[c] - zero_point * tables.weight_sums[c]);
    }
  }
}

void OutputStage::ToFloats(const RunContext& in, const ChannelTables& tables,
                           const SumTile& tile) const {
  const bool in_blocks =
      weights_.quantized() && weights_.quantization->block_size != 0;
  SumsToFloats work = {.data = in.output().as<float>() + tile.corner,
                       .stride = tile.stride,
                       .rows = tile.rows,
                       .channels = tile.channels,
                       .scales = &input_scale_,
                       .zero_points = &input_zero_point_,
                       .weight_sums = tables.weight_sums,
                       .weight_scales = in_blocks ? nullptr : tables.scales,
                       .bias = tables.bias,
                       .min = epilogue_.min(),
                       .max = epilogue_.max()};
  if (has_input_scales_) {
    const int64_t many = in.input(kProductInputScales).rank() == 0 ? 0 : 1;
    work.scales =
        in.input(kProductInputScales).as<float>() + tile.source * many;
    work.zero_points =
        in.input(kProductInputZeroPoints).as<int32_t>() + tile.source * many;
    work.row_step = tile.source_step * many;
  }
  loops_->to_floats(work);
}

}  // namespace weebill::ops
