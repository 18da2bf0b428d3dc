#ifndef WEEBILL_OPS_KERNELS_INT8_LOOPS_DEPTHWISE_H_
#define WEEBILL_OPS_KERNELS_INT8_LOOPS_DEPTHWISE_H_

// A depthwise product has `kPixels`, `kTaps`, `kBytesPerTap` and `kInputShift`,
// as in `Int8DepthwiseKernel`, and two functions on the words of 16 channels:
//
//   void Interleave(const int8_t* const (&taps)[kTaps], int8_t* words)
//   void Accumulate(words, weights, Sums (&)[])  for all of them, or half

#include <cstdint>
#include <cstring>

#include "ops/kernels/int8/depthwise.h"
#include "ops/kernels/int8/loops/store_tile.h"
#include "ops/kernels/int8/rescale.h"

namespace weebill::ops {
namespace {

// Some output pixels of some channels, whose planes are in scratch together.
template <typename Product>
class DepthwisePiece {
 public:
  DepthwisePiece(const Int8Depthwise& row, const int8_t* padding, int64_t pixel,
                 int64_t pixels)
      : row_(row),
        padding_(padding),
        pixel_(pixel),
        pixels_(pixels),
        plane_bytes_(
            (RoundUpTo(pixels, Product::kPixels) + row.schedule.extra_words) *
            kWordBytes),
        block_bytes_(plane_bytes_ * row.schedule.plane_count),
        last_block_(row.channels - Smaller(row.channels, kBlock)),
        term_starts_(static_cast<int64_t*>(row.scratch)),
        planes_(static_cast<int8_t*>(row.scratch) +
                RoundUpTo(row.schedule.term_count * sizeof(int64_t), 64)) {
    for (int t = 0; t < row.schedule.term_count; ++t) {
      const DepthwiseTerm& term = row.schedule.terms[t];
      term_starts_[t] = term.plane * plane_bytes_ + term.shift * kWordBytes;
    }
  }

  void Run() {
    const int64_t blocks = kDepthwisePieceBytes / block_bytes_;
    const int64_t step = (blocks > 1 ? blocks : 1) * kBlock;
    for (begin_ = 0; begin_ < row_.channels; begin_ += step) {
      end_ = Smaller(begin_ + step, row_.channels);
      for (int p = 0; p < row_.schedule.plane_count; ++p) {
        FillPlane(row_.schedule.planes[p], planes_ + p * plane_bytes_);
      }
      if (FinishesInTiles<Product>(row_.output)) {
        SumBlocks();
      } else {
        SumAndRescale();
      }
    }
  }

 private:
  static constexpr int kBlock = kInt8PanelChannels;
  static constexpr int kVectors = kBlock / Product::kLanes;
  static constexpr int kTaps = Product::kTaps;
  static constexpr int kWordBytes = kBlock * kTaps * Product::kBytesPerTap;

  // Where the taps of a word are. A tap in the padding has a mask of zero,
  // which cancels every step from there.
  struct Taps {
    const int8_t* at[kTaps];
    int64_t mask[kTaps];
  };

  // `column` is where the word's window starts.
  [[gnu::always_inline]] Taps TapsAt(const DepthwisePlane& plane,
                                     int64_t column) const {
    Taps taps;
    WEEBILL_INT8_UNROLL
    for (int t = 0; t < kTaps; ++t) {
      const auto* row = static_cast<const int8_t*>(
          plane.rows[t] < 0 ? nullptr : row_.rows[plane.rows[t]]);
      const int64_t x = column + plane.columns[t];
      const bool inside = row != nullptr && x >= 0 && x < row_.input_width;
      taps.at[t] = inside ? row + x * row_.channels : padding_;
      taps.mask[t] = inside ? -1 : 0;
    }
    return taps;
  }

  void FillPlane(const DepthwisePlane& plane, int8_t* words) const {
    const int64_t stride = row_.schedule.stride;
    // Loads are 16 bytes wide, which with fewer channels is several pixels.
    const int64_t loadable =
        row_.input_width - (row_.channels < kBlock
                                ? (kBlock - 1) / static_cast<int>(row_.channels)
                                : 0);
    int64_t column = row_.first_column + pixel_ * stride;
    int64_t count = pixels_ + plane.extra_words;
    for (; count > 0 && column + plane.columns[0] < 0; --count) {
      FillEdge(TapsAt(plane, column), words);
      column += stride;
      words += kWordBytes;
    }
    for (; count > 0; --count) {
      const int64_t last = column + (count - 1) * stride;
      if (last + plane.columns[kTaps - 1] < loadable) break;
      FillEdge(TapsAt(plane, last), words + (count - 1) * kWordBytes);
    }
    if (count > 0) FillInterior(TapsAt(plane, column), count, words);
  }

  [[gnu::always_inline]] void FillEdge(Taps taps, int8_t* words) const {
    if (row_.channels < kBlock)
      return FillNarrowEdge(taps, row_.channels, words);
    // The last block is a step of its own, since it may overlap the one before.
    const int64_t blocks = (end_ - begin_ - 1) / kBlock;
    if (blocks > 0) FillRun(taps, begin_, kBlock, blocks, words, block_bytes_);
    FillRun(taps, Smaller(begin_ + blocks * kBlock, last_block_), 0, 1,
            words + blocks * block_bytes_, 0);
  }

  [[gnu::noinline]] static void FillNarrowEdge(Taps taps, int64_t channels,
                                               int8_t* words) {
    int8_t copies[kTaps][kBlock] = {};
    for (int t = 0; t < kTaps; ++t) {
      CopyFew(taps.at[t], channels, copies[t]);
      taps.at[t] = copies[t];
    }
    Product::Interleave(taps.at, words);
  }

  [[gnu::always_inline]] void FillInterior(const Taps& taps, int64_t count,
                                           int8_t* words) const {
    const int64_t step = row_.schedule.stride * row_.channels;
    for (int64_t block = begin_; block < end_; block += kBlock) {
      FillRun(taps, Smaller(block, last_block_), step, count, words,
              kWordBytes);
      words += block_bytes_;
    }
  }

  // Interleaves `count` inputs, at least one, which lie `step` bytes apart.
  [[gnu::always_inline]] static void FillRun(Taps taps, int64_t offset,
                                             int64_t step, int64_t count,
                                             int8_t* words, int64_t word_step) {
    WEEBILL_INT8_UNROLL
    for (int t = 0; t < kTaps; ++t) taps.at[t] += offset & taps.mask[t];
    Product::Interleave(taps.at, words);
    while (--count > 0) {
      WEEBILL_INT8_UNROLL
      for (int t = 0; t < kTaps; ++t) taps.at[t] += step & taps.mask[t];
      words += word_step;
      Product::Interleave(taps.at, words);
    }
  }

  // Sums the channels in scratch as a row of their own, whose output is a
  // buffer, and scales them from there.
  [[gnu::noinline]] void SumAndRescale() const {
    // A plane has a word for each block of sums. One block always fits.
    constexpr int kSums = kDepthwisePieceBytes / kWordBytes * kBlock;
    static_assert(kSums >= kDepthwisePiecePixels * kBlock);
    alignas(64) int32_t sums[kSums];
    const int64_t first = Smaller(begin_, last_block_);
    Int8Depthwise raw = row_;
    raw.channels = end_ - first;
    raw.weights += begin_ * row_.schedule.term_count * (kWordBytes / kBlock);
    raw.offsets += first;
    raw.output = {sums, RoundUpTo(raw.channels, kBlock)};
    DepthwisePiece piece(raw, padding_, 0, pixels_);
    piece.end_ = raw.channels;
    piece.SumBlocks();

    Int8Output output = OutputFrom(row_.output, first);
    output.data = static_cast<int8_t*>(output.data) + pixel_ * output.stride;
    RescaleToInt8({sums, raw.output.stride, pixels_, raw.channels, output});
  }

  WEEBILL_INT8_INNER_LOOP void SumBlocks() const {
    const int8_t* planes = planes_;
    for (int64_t block = begin_; block < end_; block += kBlock) {
      // With up to 8 channels left, half of a block is enough.
      if (kVectors == 1 || row_.channels - block > kBlock / 2) {
        SumBlock<kVectors>(planes, block, 0);
      } else {
        constexpr int kHalf = (kVectors + 1) / 2;
        SumBlock<kHalf>(planes, block,
                        block == 0 ? 0 : kBlock - kHalf * Product::kLanes);
      }
      planes += block_bytes_;
    }
  }

  // Makes `kTileVectors` vectors of a block's channels, from `lane` on.
  template <int kTileVectors>
  [[gnu::always_inline]] void SumBlock(const int8_t* planes, int64_t block,
                                       int lane) const {
    constexpr int kPixels = Product::kPixels;
    constexpr int kLaneBytes = kWordBytes / kBlock;
    const int64_t channel = Smaller(block, last_block_) + lane;
    const StripScalers<Product, kTileVectors> scalers(row_.output, channel);
    const StripWriter<Product, kTileVectors> writer(
        row_.output, channel, row_.channels - channel, &scalers);
    const int8_t* weights =
        row_.weights + (block * row_.schedule.term_count + lane) * kLaneBytes;
    const int32_t* offsets = row_.offsets + channel;
    planes += lane * kLaneBytes;
    // The last tile may read words that were never filled, and drops their
    // sums.
    int64_t x = 0;
    for (; pixels_ - x > kPixels / 2; x += kPixels) {
      typename Product::Sums sums[kPixels][kTileVectors];
      SumTerms(planes + x * kWordBytes, weights, offsets, sums);
      writer.Store(sums, pixel_ + x, pixels_ - x);
    }
    if (x < pixels_) {
      typename Product::Sums sums[kPixels / 2][kTileVectors];
      SumTerms(planes + x * kWordBytes, weights, offsets, sums);
      writer.Store(sums, pixel_ + x, pixels_ - x);
    }
  }

  template <int kPixels, int kTileVectors>
  [[gnu::always_inline]] void SumTerms(
      const int8_t* planes, const int8_t* weights, const int32_t* offsets,
      typename Product::Sums (&sums)[kPixels][kTileVectors]) const {
    StartTile(offsets, sums);

    const int64_t* start = term_starts_;
    const int64_t* end = start + row_.schedule.term_count;
    do {
      const int8_t* words = planes + *start;
      // One base register, where GCC would work out an address for each load.
      asm("" : "+r"(words));
      WEEBILL_INT8_UNROLL
      for (int p = 0; p < kPixels; ++p) {
        Product::Accumulate(words + p * kWordBytes, weights, sums[p]);
      }
      weights += kWordBytes;
    } while (++start != end);
  }

  const Int8Depthwise& row_;
  const int8_t* const padding_;
  const int64_t pixel_;
  const int64_t pixels_;
  const int64_t plane_bytes_;
  const int64_t block_bytes_;
  const int64_t last_block_;  // The first channel of the last block.
  int64_t* const term_starts_;
  int8_t* const planes_;
  int64_t begin_ = 0;  // The channels in scratch.
  int64_t end_ = 0;
};

template <typename Product>
void RunDepthwise(const Int8Depthwise& row) {
  int8_t padding[kInt8PanelChannels];
  std::memset(padding, row.padding, sizeof(padding));
  for (int64_t x = 0; x < row.output_width; x += kDepthwisePiecePixels) {
    DepthwisePiece<Product>(
        row, padding, x, Smaller(row.output_width - x, kDepthwisePiecePixels))
        .Run();
  }
}

template <typename Product>
constexpr Int8DepthwiseKernel DepthwiseRow(const char* name, Isa isa) {
  return {name,
          isa,
          Product::kPixels,
          Product::kTaps,
          Product::kBytesPerTap,
          Product::kInputShift,
          RunDepthwise<Product>};
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_LOOPS_DEPTHWISE_H_
