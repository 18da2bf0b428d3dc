#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_KERNELS_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_KERNELS_H_

// The microkernels of float products. Each output is summed in one fixed order,
// however the work is cut into calls. Strides and offsets count floats.

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// output = prelu(clamp(input x weights + bias + residual)). NaN stays NaN.
struct FloatGemm {
  int64_t rows;
  int64_t channels;

  // A row of the input is `runs` runs of `run_length` floats. With a table,
  // run `j` of row `i` starts `run_offset` after `run_table[j * rows + i]`.
  // Without one, there is a single run, and the input is a plain matrix.
  int64_t runs;
  int64_t run_length;
  const void* const* run_table;
  int64_t run_offset;
  const float* input;
  int64_t input_stride;

  // Panels for `multiply`, and a row for each channel for `dot`.
  const float* weights;
  int64_t weights_stride;  // From one panel or row to the next.

  const float* bias;      // May be null.
  const float* residual;  // May be null, or the output itself.
  int64_t residual_stride;
  float* output;
  int64_t output_stride;
  float min;
  float max;
  // The last channels, to which the residual adds nothing, and which it
  // lacks.
  int64_t residual_short_by;
  const float* slopes;  // Null, or a factor for each channel's negative values.
};

// Winograd's method makes each square patch of a 3x3 convolution's output
// with one matrix product for each pixel of the input under it: 16 in place
// of 36 for a side of 2, and 36 in place of 144 for a side of 4. The matrices
// go by columns, and each has a row for each patch. Channels come in whole
// panels.
struct FloatWinogradInput {
  int side;
  int64_t patches;
  int64_t channels;
  // Line `j` of patch `i` is at `run_table[j * patches + i]`.
  const void* const* run_table;
  float* matrices;
  int64_t matrix_stride;
};

// Patches that lie side by side. The last may be cut short, and all may be.
struct FloatWinogradOutput {
  int side;
  int64_t height;  // At most `side`.
  int64_t width;   // In pixels.
  int64_t channels;
  const float* matrices;
  int64_t matrix_stride;
  const float* bias;      // May be null.
  const float* residual;  // Null, or laid out as the output, which it may be.
  float* output;
  int64_t pixel_stride;
  int64_t line_stride;
  float min;
  float max;
};

struct FloatGemmKernel {
  const char* name;
  Isa isa;
  // The main tile. Calls are quickest on multiples of it.
  int rows;
  int channels;
  // It passes over the rows several times, so they should fit in the cache.
  void (*multiply)(const FloatGemm& gemm);
  // Fills its vectors along the depth: for so few channels that a panel would
  // be mostly zeros.
  void (*dot)(const FloatGemm& gemm);
  void (*winograd_input)(const FloatWinogradInput& transform);
  void (*winograd_output)(const FloatWinogradOutput& transform);
};

std::span<const FloatGemmKernel> FloatGemmKernels();

// Some lines of a depthwise convolution's output.
struct FloatDepthwise {
  int64_t lines;
  // For each of those, the input line under each row of the filter. Padding
  // is a line of zeros.
  const void* const* input_lines;
  int64_t filter_height;

  // Along a line. The kernel supplies the padding.
  int64_t input_width;
  int64_t output_width;
  int64_t filter_width;
  int64_t stride;
  int64_t dilation;
  int64_t pad;

  // Pixels have `channels` channels, of which this range is computed.
  int64_t channels;
  int64_t first_channel;
  int64_t end_channel;

  const float* weights;  // [filter height, filter width, channels]
  const float* bias;     // May be null.
  float* output;
  int64_t output_stride;  // From line to line.
  float min;
  float max;
  const void* zeros;
};

struct FloatDepthwiseKernel {
  const char* name;
  Isa isa;
  // The channels in one vector, which are the fewest that a call may compute:
  // a last vector overlaps the one before it, so no load needs a mask.
  int channels;
  void (*convolve)(const FloatDepthwise& depthwise);
};

std::span<const FloatDepthwiseKernel> FloatDepthwiseKernels();

// The best row that can compute so few channels.
const FloatDepthwiseKernel& ChooseFloatDepthwise(Isa isa, int64_t channels);

// The rows of the tables. Each exists only on its own architecture.
extern const FloatGemmKernel kFloatGemmAvx512;
extern const FloatGemmKernel kFloatGemmAvx2;
extern const FloatGemmKernel kFloatGemmNeon;
extern const FloatGemmKernel kFloatGemmPortable;
extern const FloatDepthwiseKernel kFloatDepthwiseAvx512;
extern const FloatDepthwiseKernel kFloatDepthwiseAvx2;
extern const FloatDepthwiseKernel kFloatDepthwiseNeon;
extern const FloatDepthwiseKernel kFloatDepthwisePortable;
extern const FloatDepthwiseKernel kFloatDepthwiseScalar;

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_KERNELS_H_
