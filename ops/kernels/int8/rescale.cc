#include "ops/kernels/int8/rescale.h"

#include "ops/kernels/int8/loops/store_tile.h"

namespace weebill::ops {
namespace {

// The last few channels go through a buffer.
void RescaleAllChannels(RescaleLoop loop, const RescaleRows& rows,
                        int element_size) {
  constexpr int64_t kWidth = kInt8PanelChannels;
  const int64_t rest = rows.channels % kWidth;
  if (rest == 0) return loop(rows);
  RescaleRows part = rows;
  part.channels -= rest;
  if (part.channels > 0) loop(part);

  constexpr int64_t kBufferRows = 64;
  int32_t buffer[kBufferRows * kWidth];
  const int64_t first = part.channels;
  part.channels = kWidth;
  part.output = OutputFrom(rows.output, first);
  part.output.data = buffer;
  part.output.stride = kWidth;
  for (int64_t row = 0; row < rows.rows; row += kBufferRows) {
    part.values = rows.values + row * rows.stride + first;
    part.rows = Smaller(rows.rows - row, kBufferRows);
    loop(part);
    CopyRows(reinterpret_cast<int8_t*>(buffer), kWidth * element_size,
             part.rows, rest * element_size,
             static_cast<int8_t*>(rows.output.data) +
                 (row * rows.output.stride + first) * element_size,
             rows.output.stride * element_size);
  }
}

RescaleLoop LoopToInt8(const Int8Output& output) {
  const FixedPointScales& scales = output.fixed_point;
  if (!scales.shifts_above_31) return scales.kernel->to_int8;
  if (!scales.double_round) return scales.kernel->once_to_int8;
  return output.min >= output.zero_point ? scales.kernel->twice_to_rectified
                                         : scales.kernel->twice_to_int8;
}

}  // namespace

void RescaleToInt8(const RescaleRows& rows) {
  RescaleAllChannels(LoopToInt8(rows.output), rows, sizeof(int8_t));
}

void RescaleToInt32(const RescaleRows& rows) {
  const FixedPointScales& scales = rows.output.fixed_point;
  RescaleAllChannels(scales.shifts_above_31 && scales.double_round
                         ? scales.kernel->twice_to_int32
                         : scales.kernel->to_int32,
                     rows, sizeof(int32_t));
}

}  // namespace weebill::ops
