// An input's axes and numbers, and the plan as a whole.

#include "engine/picture/plan.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "graph/status.h"

namespace weebill::engine {
namespace {

// Bindings make these from plain integers.
absl::Status CheckEnums(const Picture& picture, const PictureOptions& options) {
  struct Choice {
    const char* name;
    int value;
    int last;
  };
  const auto choice = [](const char* name, auto value, auto last) {
    return Choice{name, static_cast<int>(value), static_cast<int>(last)};
  };
  for (const Choice& each :
       {choice("pixel format", picture.format, PixelFormat::kYuv420),
        choice("YUV encoding", picture.encoding, YuvEncoding::kBt709Video),
        choice("fit", options.fit, Fit::kCrop),
        choice("channel order", options.channel_order, ChannelOrder::kBgr)}) {
    if (each.value >= 0 && each.value <= each.last) continue;
    return graph::Invalid("the ", each.name, " is ", each.value,
                          ", but must be from 0 to ", each.last);
  }
  return absl::OkStatus();
}

absl::Status ChooseElement(ElementType type, ops::PixelElement& element) {
  if (type == ElementType::kUint8) {
    element = ops::PixelElement::kUint8;
  } else if (type == ElementType::kInt8) {
    element = ops::PixelElement::kInt8;
  } else if (type != ElementType::kFloat32) {
    return graph::Unsupported("it is ", ElementTypeName(type),
                              ", but a picture fills float32, int8 or uint8; "
                              "a quantized input can be loaded as float32");
  }
  return absl::OkStatus();
}

// TFLite files do not record a layout, so the sizes decide where they can.
absl::Status ChooseLayout(const TensorInfo& input, PixelFormat format,
                          ops::WarpOutput& output) {
  const size_t rank = input.shape.size();
  if (rank != 3 && rank != 4) {
    return graph::Invalid("it has ", rank, " axes, but a picture needs 3 or 4");
  }
  if (rank == 4 && !input.shape[0].is_dynamic() && input.shape[0].size != 1) {
    return graph::Invalid("it is a batch of ", input.shape[0].size,
                          ", but a picture fills a batch of 1");
  }
  const auto channels_if = [&](bool planar) {
    return input.shape[planar ? rank - 3 : rank - 1].size;
  };
  const auto fits = [&](bool planar) {
    return channels_if(planar) == 1 || channels_if(planar) == 3;
  };
  bool planar = input.layout == ImageLayout::kNchw;
  if (!fits(planar) && fits(!planar)) planar = !planar;
  output.planar = planar;
  if (fits(planar)) {
    output.channels = static_cast<int>(channels_if(planar));
  } else if (channels_if(planar) == kDynamic) {
    output.channels = format == PixelFormat::kGrey ? 1 : 3;
  } else {
    return graph::Invalid("it has ", channels_if(planar),
                          " channels, but a picture fills 1 or 3");
  }
  return absl::OkStatus();
}

// From a list that has none, one for all channels, or one for each. Any other
// gives NaN.
template <typename T>
double OfChannel(const std::vector<T>& values, int channel, int channels,
                 double if_empty) {
  if (values.empty()) return if_empty;
  if (values.size() == 1) return values[0];
  return values.size() == channels ? values[channel] : NAN;
}

absl::Status ChooseScales(const TensorInfo& input,
                          const std::optional<Normalization>& asked,
                          ops::WarpOutput& output) {
  if (!asked && input.mean.empty() && input.deviation.empty()) {
    // In the order of `PixelElement`.
    constexpr ops::ChannelScale kDefaults[] = {
        {1 / 127.5F, -1}, {1, 0}, {1, -128}};
    output.scales.fill(kDefaults[static_cast<int>(output.element)]);
    return absl::OkStatus();
  }
  const int channels = output.channels;
  for (int c = 0; c < channels; ++c) {
    const double mean =
        asked ? asked->mean[c] : OfChannel(input.mean, c, channels, 0);
    const double deviation = asked ? asked->deviation[c]
                                   : OfChannel(input.deviation, c, channels, 1);
    const double scale = OfChannel(input.quantization.scales, c, channels, 1);
    const double step = deviation * scale;
    const double gain = std::isnormal(step) ? 1 / step : NAN;
    const double offset =
        OfChannel(input.quantization.zero_points, c, channels, 0) - mean * gain;
    // Far enough from float's limit that no pixel overflows.
    if (!(std::abs(gain) + std::abs(offset) < 1e30)) {
      return graph::Invalid("channel ", c, " has the mean ", mean,
                            ", the deviation ", deviation, " and the scale ",
                            scale,
                            ", but all must be finite, and the last two not 0");
    }
    output.scales[c] = {static_cast<float>(gain), static_cast<float>(offset)};
  }
  return absl::OkStatus();
}

void ChoosePadding(const PictureOptions& options, ops::WarpOutput& output) {
  const bool reversed = options.channel_order == ChannelOrder::kBgr;
  double grey = 0;
  for (int c = 0; c < 3; ++c) {
    output.padding[reversed ? 2 - c : c] = options.padding[c];
    grey += double{kGreyWeights[c]} * options.padding[c];
  }
  if (output.channels == 1) output.padding[0] = static_cast<float>(grey);
}

absl::Status PlanSteps(const TensorInfo& input, const Picture& picture,
                       const PictureOptions& options, PicturePlan& plan) {
  auto& [source, geometry, output] = plan.warp;
  WEEBILL_RETURN_IF_ERROR(CheckEnums(picture, options));
  WEEBILL_RETURN_IF_ERROR(ChooseElement(input.type, output.element));
  WEEBILL_RETURN_IF_ERROR(ChooseLayout(input, picture.format, output));
  WEEBILL_RETURN_IF_ERROR(ChooseScales(input, options.normalization, output));
  ChoosePadding(options, output);
  WEEBILL_RETURN_IF_ERROR(
      PlanSource(picture, output.channels, options.channel_order, source));
  const size_t rank = input.shape.size();
  const size_t height_axis = rank - (output.planar ? 2 : 3);
  WEEBILL_RETURN_IF_ERROR(
      PlanGeometry(picture, options, input.shape[height_axis + 1].size,
                   input.shape[height_axis].size, geometry));
  int64_t extents[] = {1, geometry.height, geometry.width, output.channels};
  if (output.planar) std::rotate(extents + 1, extents + 3, extents + 4);
  plan.shape = Shape(std::span<const int64_t>(extents).last(rank));
  return absl::OkStatus();
}

}  // namespace

absl::Status PlanPicture(const TensorInfo& input, const Picture& picture,
                         const PictureOptions& options, PicturePlan& plan) {
  absl::Status status = PlanSteps(input, picture, options, plan);
  if (status.ok()) return status;
  return graph::WithContext(status, "a picture for input '" + input.name + "'");
}

PictureTransform WritePicture(const PicturePlan& plan, Isa isa, void* data) {
  ops::RunWarp(
      ops::ChooseRow(ops::WarpKernelTable(), static_cast<ops::Isa>(isa)),
      plan.warp, data);
  const ops::WarpGeometry& geometry = plan.warp.geometry;
  PictureTransform transform = {.width = geometry.width,
                                .height = geometry.height};
  std::copy(geometry.matrix.begin(), geometry.matrix.end(),
            transform.matrix.begin());
  return transform;
}

}  // namespace weebill::engine
