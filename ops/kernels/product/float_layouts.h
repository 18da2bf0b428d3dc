#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_LAYOUTS_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_LAYOUTS_H_

// How float weights are laid out for the microkernels. No layout belongs to an
// instruction set.

#include <cstdint>

namespace weebill::ops {

// A panel holds this many output channels: all their weights for the first
// input, then for the second, and so on. The last is filled up with zeros.
inline constexpr int kFloatPanelWidth = 16;

// A matrix with any steps between its elements.
struct FloatMatrixView {
  FloatMatrixView Transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }

  const float* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
};

// Writes the matrix with its rows contiguous, and `target_stride` apart.
void CopyFloatMatrix(const FloatMatrixView& source, float* target,
                     int64_t target_stride);

int64_t FloatPanelCount(int64_t channels);

// `weights` has a row for each output channel. Panels start `panel_stride`
// apart, which leaves room to pack a longer depth in several calls.
void PackFloatPanels(const FloatMatrixView& weights, float* panels,
                     int64_t panel_stride);

// Where patches of side 4 are sampled: at this and twice this, with both signs.
// They lose far fewer bits than the usual 1 and 2.
inline constexpr float kWinogradPoint = 0.70710678f;

constexpr int WinogradMatrices(int side) { return (side + 2) * (side + 2); }

// From weights [channels, 3, 3, depth], packs the matrices [channels, depth]
// that Winograd's patches of `side` 2 or 4 multiply by, one after the other.
void PackWinogradPanels(const float* weights, int64_t channels, int64_t depth,
                        int side, float* panels);

// Gives back row-major weights [channels, depth].
void UnpackFloatPanels(const float* panels, int64_t channels, int64_t depth,
                       float* weights);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_LAYOUTS_H_
