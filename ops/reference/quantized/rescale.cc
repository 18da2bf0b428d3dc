#include "ops/reference/quantized/rescale.h"

#include <algorithm>

#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {

int32_t Rescaled(const schema::RescaleT& attrs, int64_t input,
                 int64_t channel) {
  if (attrs.shifts.size() == 1) channel = 0;
  const auto centred = static_cast<int64_t>(static_cast<uint64_t>(input) -
                                            attrs.input_zero_point);
  const int64_t scaled = ApplyScale(centred, attrs.multipliers[channel],
                                    attrs.shifts[channel], attrs.double_round);
  return static_cast<int32_t>(std::clamp<int64_t>(
      scaled + attrs.output_zero_point, attrs.min, attrs.max));
}

void Rescale(const schema::RescaleT& attrs, const Tensor& input,
             const Tensor& output) {
  ElementType element = input.element();
  if (attrs.unsigned_input) {
    element = element == ElementType::kInt8 ? ElementType::kUint8
                                            : ElementType::kUint16;
  }
  const int64_t size = input.size();
  for (int64_t i = 0, channel = 0; i < size; ++i) {
    StoreInteger(Rescaled(attrs, LoadInteger(input.data, element, i), channel),
                 output.data, output.element(), i);
    if (++channel == std::ssize(attrs.shifts)) channel = 0;
  }
}

void LookUp(const schema::LookUpT& attrs, const Tensor& input,
            const Tensor& output) {
  const int16_t* middle = &attrs.entries[attrs.entries.size() / 2];
  const int64_t size = input.size();
  if (input.element() == ElementType::kInt8) {
    std::transform(input.as<int8_t>(), input.as<int8_t>() + size,
                   output.as<int8_t>(),
                   [&](int x) { return static_cast<int8_t>(middle[x]); });
    return;
  }
  std::transform(input.as<int16_t>(), input.as<int16_t>() + size,
                 output.as<int32_t>(), [&](int x) {
                   const int16_t* knots = middle + (x >> 7);
                   return knots[0] * 128 + (knots[1] - knots[0]) * (x & 127);
                 });
}

}  // namespace weebill::ops::reference
