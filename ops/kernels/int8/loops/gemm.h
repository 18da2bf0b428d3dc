#ifndef WEEBILL_OPS_KERNELS_INT8_LOOPS_GEMM_H_
#define WEEBILL_OPS_KERNELS_INT8_LOOPS_GEMM_H_

#include <cstdint>

#include "ops/kernels/int8/gemm.h"
#include "ops/kernels/int8/loops/store_tile.h"
#include "ops/kernels/int8/rescale.h"

namespace weebill::ops {
namespace {

// What an inner loop multiplies: the call's own memory, or a staged copy.
struct GemmOperands {
  const int8_t* input;
  int64_t input_stride;
  const int8_t* weights;
  int64_t panel_bytes;
  int64_t depth;
};

// The defaults for a product, which adds `kRows`, `kVectors` and
//
//   template <int kTileRows, int kTileVectors>
//   static void Multiply(const GemmOperands&, Sums
//   (&)[kTileRows][kTileVectors]);
struct GemmDefaults {
  static constexpr int kDepthGroup = 4;
  static constexpr int kInputShift = 0;
  static constexpr bool kAddsPairs = false;
  static constexpr int kStagedInputBytes = 0;
  static constexpr int kStagedWeightBytes = 0;
  // Whether `StageWeights` takes the zero point off the weights.
  static constexpr bool kCentersWeights = false;

  static void StageInput(const Int8Gemm& /*gemm*/, GemmOperands& /*operands*/) {
  }
  template <int kTileVectors>
  static void StageWeights(int32_t /*zero_point*/, int8_t* /*staged*/,
                           GemmOperands& /*operands*/) {}
  static int64_t SumRow(const int8_t* row, int64_t depth) {
    return SumBytes(row, depth);
  }
};

// One strip of channels, down all the rows.
struct GemmStrip {
  GemmOperands operands;
  const int32_t* row_offsets;  // Null if there are none.
  int64_t channel;
};

// Multiplies whole tiles from `row` on, then what is left in shorter ones.
template <typename Product, int kRows, int kVectors>
WEEBILL_INT8_INNER_LOOP void MultiplyRows(const Int8Gemm& gemm,
                                          const GemmStrip& strip, int64_t row) {
  const StripScalers<Product, kVectors> scalers(gemm.output, strip.channel);
  const StripWriter<Product, kVectors> writer(
      gemm.output, strip.channel, gemm.channels - strip.channel, &scalers);
  const int32_t* offsets = gemm.offsets + strip.channel;
  GemmOperands operands = strip.operands;
  operands.input += row * operands.input_stride;
  for (const int64_t last = gemm.rows - kRows; row <= last; row += kRows) {
    typename Product::Sums sums[kRows][kVectors];
    StartTile(offsets, sums);
    Product::Multiply(operands, sums);
    if (!Product::kCentersWeights && strip.row_offsets != nullptr) {
      WEEBILL_INT8_UNROLL
      for (int r = 0; r < kRows; ++r) {
        AddToRow<Product>(strip.row_offsets[row + r], sums[r]);
      }
    }
    writer.Store(sums, row);
    operands.input += kRows * operands.input_stride;
  }
  if constexpr (kRows > 1) {
    constexpr int kShorter = kRows > 4 ? 4 : kRows > 2 ? 2 : 1;
    if (row < gemm.rows)
      MultiplyRows<Product, kShorter, kVectors>(gemm, strip, row);
  }
}

// Has `multiply` put the sums of a strip, `width` channels wide, into a buffer
// some rows at a time, and scales them from there.
[[gnu::noinline]] inline void MultiplyAndRescale(
    const Int8Gemm& gemm, const GemmStrip& strip, int64_t width,
    void (*multiply)(const Int8Gemm&, const GemmStrip&, int64_t)) {
  constexpr int64_t kSums = 3840;  // A multiple of every tile's size.
  alignas(64) int32_t sums[kSums + kInt8PanelChannels];
  Int8Gemm raw = {.channels = width,
                  .offsets = gemm.offsets + strip.channel,
                  .output = {sums, width}};
  GemmStrip part = {strip.operands, strip.row_offsets, 0};
  RescaleRows rows = {sums, width, 0,
                      Smaller(gemm.channels - strip.channel, width),
                      OutputFrom(gemm.output, strip.channel)};
  const int64_t most_rows = kSums / width;
  for (int64_t left = gemm.rows; left > 0; left -= most_rows) {
    rows.rows = raw.rows = Smaller(left, most_rows);
    multiply(raw, part, 0);
    RescaleToInt8(rows);
    if (left <= most_rows) break;
    part.operands.input += most_rows * part.operands.input_stride;
    if (part.row_offsets != nullptr) part.row_offsets += most_rows;
    rows.output.data =
        static_cast<int8_t*>(rows.output.data) + most_rows * rows.output.stride;
  }
}

// Multiplies all rows by a strip whose weights are staged.
template <typename Product, int kVectors>
void MultiplyAllRows(const Int8Gemm& gemm, const GemmStrip& strip) {
  constexpr auto kMultiply = MultiplyRows<Product, Product::kRows, kVectors>;
  if (FinishesInTiles<Product>(gemm.output)) {
    return kMultiply(gemm, strip, 0);
  }
  MultiplyAndRescale(gemm, strip, kVectors * Product::kLanes, kMultiply);
}

template <typename Product, int kVectors>
void MultiplyStrip(const Int8Gemm& gemm, GemmStrip strip, int8_t* staged) {
  strip.operands.weights +=
      strip.channel / kInt8PanelChannels * strip.operands.panel_bytes;
  Product::template StageWeights<kVectors>(gemm.weight_zero_point, staged,
                                           strip.operands);
  MultiplyAllRows<Product, kVectors>(gemm, strip);
}

template <typename Product>
void RunGemm(const Int8Gemm& gemm);

template <typename Product>
constexpr Int8GemmKernel GemmRow(
    const char* name, Isa isa,
    void (*run)(const Int8Gemm&) = RunGemm<Product>) {
  return {name,
          isa,
          Product::kRows,
          Product::kVectors * Product::kLanes,
          Product::kDepthGroup,
          Product::kInputShift,
          Product::kAddsPairs,
          Product::kStagedInputBytes,
          Product::kStagedWeightBytes,
          run};
}

template <typename Product>
void RunGemm(const Int8Gemm& gemm) {
  static constexpr Int8GemmKernel kTraits = GemmRow<Product>("", {}, nullptr);
  const Int8GemmScratch parts =
      Int8GemmScratchFor(kTraits, gemm.rows, gemm.depth);
  auto* scratch = static_cast<int8_t*>(gemm.scratch);
  const int64_t panel_bytes =
      RoundUpTo(gemm.depth, Product::kDepthGroup) * kInt8PanelChannels;
  GemmStrip strip = {
      {gemm.input, gemm.input_stride, gemm.weights, panel_bytes, gemm.depth}};
  Product::StageInput(gemm, strip.operands);

  // The weights' zero point meets every input of a row once.
  if (!Product::kCentersWeights && gemm.weight_zero_point != 0) {
    auto* row_offsets = reinterpret_cast<int32_t*>(scratch + parts.row_offsets);
    for (int64_t row = 0; row < gemm.rows; ++row) {
      const int64_t sum =
          Product::SumRow(gemm.input + row * gemm.input_stride, gemm.depth) +
          Product::kInputShift * gemm.depth;
      row_offsets[row] = static_cast<int32_t>(-gemm.weight_zero_point * sum);
    }
    strip.row_offsets = row_offsets;
  }

  constexpr int kWidth = Product::kVectors * Product::kLanes;
  for (; gemm.channels - strip.channel > kWidth / 2; strip.channel += kWidth) {
    MultiplyStrip<Product, Product::kVectors>(gemm, strip,
                                              scratch + parts.weights);
  }
  if (strip.channel < gemm.channels) {
    MultiplyStrip<Product, Product::kVectors / 2>(gemm, strip,
                                                  scratch + parts.weights);
  }
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_LOOPS_GEMM_H_
