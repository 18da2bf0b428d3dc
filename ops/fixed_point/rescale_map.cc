#include "ops/fixed_point/rescale_map.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weebill::ops {
namespace {

// Negative unless the scale is a power of two that needs no rounding.
int LeftShiftOf(const Rescale& op) {
  const auto multiplier = static_cast<uint32_t>(op.attrs.multipliers[0]);
  if (op.per_channel() || !std::has_single_bit(multiplier)) return -1;
  return std::countr_zero(multiplier) - op.attrs.shifts[0];
}

template <typename T>
void LoadLess(const void* input, int64_t count, int32_t zero_point,
              int32_t* values) {
  for (int64_t i = 0; i < count; ++i) {
    values[i] = static_cast<const T*>(input)[i] - zero_point;
  }
}

}  // namespace

FixedPointScales FixedPointScalesOf(const schema::RescaleT& attrs, Isa isa) {
  return {.kernel = &ChooseRow(RescaleKernels(), isa),
          .double_round = attrs.double_round,
          .shifts_above_31 = std::ranges::min(attrs.shifts) > 31};
}

bool RescaleMap::Suits(const Rescale& op, ElementType input) {
  const int32_t zero_point = op.attrs.input_zero_point;
  if (input == ElementType::kInt32) return zero_point == 0;
  return input != ElementType::kInt64 && zero_point >= -128 &&
         zero_point <= (op.attrs.unsigned_input ? 1 << 15 : 127);
}

RescaleMap::RescaleMap(const Rescale& op, ElementType input, ElementType result,
                       Isa isa)
    : attrs_(op.attrs),
      channels_(op.per_channel() ? std::ssize(attrs_.shifts)
                                 : kInt8PanelChannels),
      scales_(FixedPointScalesOf(attrs_, isa)),
      input_(input),
      result_(result),
      narrows_(op.MakesSignedBytes(result)),
      keeps_int32_(result == ElementType::kInt32 &&
                   attrs_.output_zero_point == 0 && attrs_.min == INT32_MIN &&
                   attrs_.max == INT32_MAX) {
  attrs_.multipliers.resize(channels_ + kInt8PanelChannels,
                            op.attrs.multipliers[0]);
  attrs_.shifts.resize(channels_ + kInt8PanelChannels, op.attrs.shifts[0]);
  if (keeps_int32_ && input == ElementType::kInt8 && !attrs_.unsigned_input) {
    left_shift_ = LeftShiftOf(op);
  }
}

void RescaleMap::Run(const void* input, int64_t first, int64_t count,
                     Values& scratch, void* output) const {
  if (left_shift_ >= 0) {
    return scales_.kernel->widen(static_cast<const int8_t*>(input), count,
                                 attrs_.input_zero_point, left_shift_,
                                 static_cast<int32_t*>(output));
  }
  if (input != scratch.at) Load(input, count, scratch.at);
  if (narrows_ || keeps_int32_) return Scale(scratch.at, first, count, output);
  Values scaled;
  Scale(scratch.at, first, count, scaled.at);
  Store(scaled.at, count, output);
}

void RescaleMap::Load(const void* input, int64_t count, int32_t* values) const {
  const int32_t zero_point = attrs_.input_zero_point;
  if (input_ == ElementType::kInt32) {
    std::memcpy(values, input, count * sizeof(int32_t));
  } else if (input_ == ElementType::kInt16) {
    (attrs_.unsigned_input
         ? LoadLess<uint16_t>
         : LoadLess<int16_t>)(input, count, zero_point, values);
  } else if (attrs_.unsigned_input) {
    LoadLess<uint8_t>(input, count, zero_point, values);
  } else {
    scales_.kernel->widen(static_cast<const int8_t*>(input), count, zero_point,
                          0, values);
  }
}

void RescaleMap::Scale(const int32_t* values, int64_t first, int64_t count,
                       void* output) const {
  Int8Output to = {.stride = channels_,
                   .zero_point = static_cast<int8_t>(attrs_.output_zero_point),
                   .min = static_cast<int8_t>(attrs_.min),
                   .max = static_cast<int8_t>(attrs_.max),
                   .fixed_point = scales_};
  for (int64_t i = 0; i < count;) {
    const Block block = FirstBlock(first + i, first + count, channels_);
    to.data = static_cast<int8_t*>(output) + i * (narrows_ ? 1 : 4);
    to.fixed_point.multipliers = &attrs_.multipliers[block.first_column];
    to.fixed_point.shifts = &attrs_.shifts[block.first_column];
    (narrows_ ? RescaleToInt8 : RescaleToInt32)(
        {values + i, channels_, block.rows, block.columns, to});
    i += block.rows * block.columns;
  }
}

void RescaleMap::Store(const int32_t* scaled, int64_t count,
                       void* output) const {
  for (int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<int32_t>(std::clamp<int64_t>(
        int64_t{scaled[i]} + attrs_.output_zero_point, attrs_.min, attrs_.max));
    if (result_ == ElementType::kInt16) {
      static_cast<int16_t*>(output)[i] = static_cast<int16_t>(value);
    } else if (result_ == ElementType::kInt8) {
      static_cast<int8_t*>(output)[i] = static_cast<int8_t>(value);
    } else {
      static_cast<int32_t*>(output)[i] = value;
    }
  }
}

}  // namespace weebill::ops
