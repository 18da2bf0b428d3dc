#include "ops/reference/elementwise/interpolated.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "ops/reference/elementwise/elements.h"
#include "ops/reference/elementwise/unary.h"

namespace weebill::ops::reference {
namespace {

constexpr int kLowest = -32768;
constexpr int kHighest = 32767;
constexpr float kSpan = kHighest - kLowest;
constexpr int kSegmentBits = 7;
constexpr double kTanhGrid = 3 * 4096;

int64_t RoundingShift(int64_t value, int bits) {
  return (value + (int64_t{1} << bits >> 1)) >> bits;
}

// The softmax's exponentials cover -10 to 0.
constexpr double kExpStep = 10.0 / kSpan;

const InterpolatedTable& ExpTable() {
  static const InterpolatedTable table(
      [](float x) { return std::exp(x); },
      graph::PerTensor(ElementType::kInt16, kExpStep, kHighest), 2 / kSpan);
  return table;
}

// For 1 to 2.
const InterpolatedTable& ReciprocalTable() {
  static const InterpolatedTable table(
      [](float x) { return 1 / (1 + x); },
      graph::PerTensor(ElementType::kInt16, 1 / kSpan, kLowest), 2 / kSpan);
  return table;
}

}  // namespace

InterpolatedTable::InterpolatedTable(absl::FunctionRef<float(float)> function,
                                     const Encoding& input,
                                     float output_scale) {
  const float first = input.scale() * (kLowest - input.zero_point());
  const float last = input.scale() * (kHighest - input.zero_point());
  const float width = (last - first) / kSegments;
  const float steps =
      (kSpan + 1) / (output_scale * kHighest - output_scale * kLowest);
  const auto at = [&](float x) {
    return std::clamp(function(x) * steps, -1e30F, 1e30F);
  };
  for (int i = 0; i < kSegments; ++i) {
    const float x = first + i * width;
    const float knot = std::round(at(x));
    // Each knot moves by half the error in the middle of its segment.
    const float error = std::round((knot + at(first + (i + 1) * width)) / 2) -
                        std::round(at(x + width / 2));
    StoreNumber(knot - std::round(error / 2), knots_.data(),
                ElementType::kInt16, i);
  }
  StoreNumber(std::round(at(last)), knots_.data(), ElementType::kInt16,
              kSegments);
}

InterpolatedTable InterpolatedTable::Of(const schema::UnaryT& attrs,
                                        const Encoding& input,
                                        float output_scale) {
  const UnaryRule& rule = *FindRule(attrs.function);
  const auto function = [&](float x) {
    double y = rule.on_real({x, attrs.alpha, attrs.beta});
    if (std::isnan(y)) y = rule.on_real({0, attrs.alpha, attrs.beta});
    const bool is_pole = x <= 0 && std::isinf(y);
    return is_pole ? output_scale * (y < 0 ? kLowest : kHighest)
                   : static_cast<float>(y);
  };
  return {function, input, output_scale};
}

int16_t InterpolatedTable::operator()(int64_t x) const {
  const int64_t place = std::clamp<int64_t>(x, kLowest, kHighest) - kLowest;
  const int16_t* knot = &knots_[place >> kSegmentBits];
  const int64_t rise = (knot[1] - knot[0]) * (place % (1 << kSegmentBits));
  return static_cast<int16_t>(knot[0] + RoundingShift(rise, kSegmentBits));
}

GridTanh::GridTanh(float input_scale, float output_scale)
    : output_scale_(output_scale) {
  double multiplier = std::min(input_scale * kTanhGrid, 0x1p30);
  for (; multiplier <= kHighest / 2.0 && shift_ <= 30; ++shift_)
    multiplier *= 2;
  multiplier_ = static_cast<int64_t>(multiplier);
}

int16_t GridTanh::operator()(int64_t x) const {
  const auto steps =
      static_cast<double>(RoundingShift(x * multiplier_, shift_));
  // A run takes a denormal scale for 0, and 0 / 0 is no integer.
  if (steps == 0) return 0;
  const double result = std::rint(std::tanh(steps / kTanhGrid) / output_scale_);
  return static_cast<int16_t>(std::clamp<double>(result, -kHighest, kHighest));
}

bool SuitsInterpolatedSoftmax(float beta, const Encoding& result) {
  return beta > 0 && result.element == ElementType::kInt16 &&
         result.zero_point() == 0 &&
         std::abs(result.scale() * 0x1p15F - 1) < 1e-3F;
}

void InterpolatedSoftmax(float beta, const Tensor& input,
                         const Tensor& output) {
  const double factor =
      std::min(input.encoding->scale() / kExpStep * beta, double{kSpan});
  const int64_t columns = input.shape.back();
  const int64_t size = input.size();
  for (int64_t first = 0; first < size; first += columns) {
    const std::span in(input.as<int16_t>() + first, columns);
    const std::span out(output.as<int16_t>() + first, columns);
    const int largest = std::ranges::max(in);
    int64_t sum = 0;
    for (int64_t i = 0; i < columns; ++i) {
      out[i] = ExpTable()(std::llround((in[i] - largest) * factor) + kHighest);
      sum += out[i];
    }
    // The sum is 2^exponent times a number from 1 to 2, which gets 16 bits of
    // fraction.
    const int exponent =
        static_cast<int>(std::bit_width(static_cast<uint64_t>(sum))) - 1;
    const int64_t mantissa = exponent > 16 ? RoundingShift(sum, exponent - 16)
                                           : sum << (16 - exponent);
    const int64_t reciprocal =
        ReciprocalTable()(mantissa - (1 << 16) + kLowest);
    for (int16_t& power : out) {
      power = static_cast<int16_t>(std::min<int64_t>(
          RoundingShift(power * reciprocal, exponent), kHighest));
    }
  }
}

}  // namespace weebill::ops::reference
