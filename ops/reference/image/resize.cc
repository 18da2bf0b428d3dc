#include "ops/reference/image/resize.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

constexpr int64_t kFixedOne = 1024;

float Between(float low, float high, float weight) {
  return low + (high - low) * weight;
}

double RoundPosition(schema::ResizeRounding rule, double position) {
  switch (rule) {
    case schema::ResizeRounding::kDown:
      return std::floor(position);
    case schema::ResizeRounding::kUp:
      return std::ceil(position);
    case schema::ResizeRounding::kHalfDown:
      return std::ceil(position - 0.5);
    default:
      return std::round(position);
  }
}

}  // namespace

ResizeAxis::ResizeAxis(const schema::ResizeT& attrs, int64_t input,
                       int64_t output)
    : attrs_(attrs),
      last_(attrs.lone_pixel_is_first && output == 1 ? 0 : input - 1) {
  if (attrs.align_corners && output > 1) {
    --input;
    --output;
  }
  input_ = static_cast<float>(input);
  output_ = static_cast<float>(output);
  step_ = input_ / output_;
  fixed_step_ = (input * kFixedOne + output / 2) / output;
}

ResizeSource ResizeAxis::SourceOf(int64_t index) const {
  const float offset = attrs_.half_pixel_centers ? 0.5F : 0;
  const float cell = static_cast<float>(index) + offset;
  if (attrs_.rounding != schema::ResizeRounding::kByCorners) {
    // Dividing keeps a whole position whole.
    double position = attrs_.align_corners ? cell * input_ / output_
                                           : cell / (output_ / input_) - offset;
    // ONNX names the pixel at a tie, which a float's error must not hide.
    if (attrs_.rounding != schema::ResizeRounding::kDown &&
        attrs_.rounding != schema::ResizeRounding::kUp) {
      position = double{cell} * input_ / output_ - offset;
    }
    const int64_t nearest = std::clamp<int64_t>(
        static_cast<int64_t>(RoundPosition(attrs_.rounding, position)), 0,
        last_);
    return {nearest, nearest, 0};
  }
  const float scaled = cell * step_;
  if (attrs_.method == schema::ResizeMethod::kNearest) {
    const int64_t nearest =
        std::min(static_cast<int64_t>(attrs_.align_corners ? std::round(scaled)
                                                           : scaled),
                 last_);
    return {nearest, nearest, 0};
  }
  double position = scaled - offset;
  if (attrs_.fixed_point_step) {
    const int64_t shift =
        attrs_.half_pixel_centers ? fixed_step_ / 2 - kFixedOne / 2 : 0;
    position = static_cast<double>(index * fixed_step_ + shift) / kFixedOne;
  }
  position = std::clamp(position, 0.0, static_cast<double>(last_));
  const auto low = static_cast<int64_t>(position);
  const auto weight = static_cast<float>(position - low);
  return {low, weight > 0 ? low + 1 : low, weight};
}

void Resize(const schema::ResizeT& attrs, const Tensor& input,
            const Tensor& output) {
  if (output.size() == 0) return;
  const ResizeAxis height(attrs, input.shape[1], output.shape[1]);
  const ResizeAxis width(attrs, input.shape[2], output.shape[2]);
  const ElementType element = input.element();
  const int64_t channels = input.shape[3];
  const int64_t pixels = ElementCount(output.shape.first(3));
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    const int64_t row = pixel / output.shape[2];
    const ResizeSource y = height.SourceOf(row % output.shape[1]);
    const ResizeSource x = width.SourceOf(pixel % output.shape[2]);
    const int64_t image_row = row / output.shape[1] * input.shape[1];
    const auto source = [&](int64_t in_y, int64_t in_x) {
      return (image_row + in_y) * input.shape[2] + in_x;
    };
    if (attrs.method == schema::ResizeMethod::kNearest) {
      const size_t bytes = channels * ElementSize(element);
      std::memcpy(output.as<std::byte>() + pixel * bytes,
                  input.as<std::byte>() + source(y.low, x.low) * bytes, bytes);
      continue;
    }
    for (int64_t c = 0; c < channels; ++c) {
      const auto at = [&](int64_t in_y, int64_t in_x) {
        return static_cast<float>(
            LoadNumber(input.data, element, source(in_y, in_x) * channels + c));
      };
      const float value = Between(
          Between(at(y.low, x.low), at(y.low, x.high), x.weight),
          Between(at(y.high, x.low), at(y.high, x.high), x.weight), y.weight);
      StoreNumber(graph::IsFloat(element) ? value : std::rint(value),
                  output.data, element, pixel * channels + c);
    }
  }
}

}  // namespace weebill::ops::reference
