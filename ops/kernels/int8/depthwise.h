#ifndef WEEBILL_OPS_KERNELS_INT8_DEPTHWISE_H_
#define WEEBILL_OPS_KERNELS_INT8_DEPTHWISE_H_

// Depthwise convolution, one output row at a time.
//
// A dot-product instruction wants the taps of one channel side by side, in a
// *word*. So a microkernel first interleaves input pixels into *planes* of
// words, one word for each output pixel and channel. An output is then a few
// *terms*: a word times a word of weights. Terms whose taps lie a whole number
// of strides apart read the same plane, so each input is interleaved about once
// for each output row, whatever the filter's size, stride and dilation.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ops/kernels/int8/output.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

inline constexpr int kMaxTapsPerWord = 4;

// The taps of word 0: rows of the filter, or -1 for none, and input columns
// from the start of the window. Word i lies i strides further on.
struct DepthwisePlane {
  int32_t rows[kMaxTapsPerWord];
  int64_t columns[kMaxTapsPerWord];
  int32_t extra_words;  // The largest `shift` of its terms.
};

// Output pixel x reads word x + `shift` of a plane.
struct DepthwiseTerm {
  int32_t plane;
  int32_t shift;
};

struct DepthwiseSchedule {
  const DepthwisePlane* planes;
  int plane_count;
  const DepthwiseTerm* terms;
  int term_count;
  int extra_words;  // The largest of the planes'.
  int64_t stride;
};

// sum[x][channel] = offsets[channel] + the sum over the window of
//   (input + input_shift) * (weight - the weights' zero point)
// with `input_shift` as for `Int8Gemm`.
struct Int8Depthwise {
  int64_t channels = 0;
  // For each row of the filter, [input_width, channels], or null in the
  // padding.
  const void* const* rows = nullptr;
  int64_t input_width = 0;
  int64_t first_column = 0;  // Of the first window. It may be negative.
  int8_t padding = 0;
  int64_t output_width = 0;
  DepthwiseSchedule schedule = {};
  const int8_t* weights = nullptr;
  const int32_t* offsets = nullptr;
  Int8Output output;
  void* scratch = nullptr;  // Aligned to 64 bytes.
};

struct Int8DepthwiseKernel {
  const char* name;
  Isa isa;
  int tile_pixels;
  int taps_per_word;
  // 2, or 1 where the weights less their zero point must fit int8.
  int bytes_per_tap;
  int input_shift;
  void (*run)(const Int8Depthwise& row);
};

std::span<const Int8DepthwiseKernel> Int8DepthwiseKernels();
const Int8DepthwiseKernel& ChooseInt8Depthwise(Isa isa, bool weights_fit_int8);

// A call works through pieces of this many pixels, and of as many channels as
// keep their planes within this many bytes.
inline constexpr int kDepthwisePiecePixels = 64;
inline constexpr int kDepthwisePieceBytes = 16 << 10;

struct DepthwiseWindow {
  int height;
  int width;
  int stride;  // These two are along the width.
  int dilation;
};

// How one microkernel covers one window.
class DepthwiseTaps {
 public:
  DepthwiseTaps(const Int8DepthwiseKernel& kernel,
                const DepthwiseWindow& window);

  DepthwiseSchedule schedule() const;
  size_t scratch_bytes() const;

  size_t PackedBytes(int64_t channels) const;
  // From [channels, height, width], over zeros.
  void Pack(const int8_t* weights, int64_t channels, int32_t zero_point,
            int8_t* packed) const;

 private:
  void AddTerm(int first_row, int rows, int first_column);
  size_t word_bytes() const;

  const Int8DepthwiseKernel* kernel_;
  DepthwiseWindow window_;
  std::vector<DepthwisePlane> planes_;
  std::vector<DepthwiseTerm> terms_;
  // For each tap of each term, its index in the filter, or -1.
  std::vector<int> filter_taps_;
  int extra_words_ = 0;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_DEPTHWISE_H_
