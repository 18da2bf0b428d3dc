#include "ops/kernels/product/float_layouts.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace weebill::ops {
namespace {

// The baseline of every architecture has vectors of this size.
using Quad [[gnu::vector_size(16)]] = float;

Quad LoadQuad(const float* source) {
  Quad quad;
  std::memcpy(&quad, source, sizeof quad);
  return quad;
}

void StoreQuad(Quad quad, float* target) {
  std::memcpy(target, &quad, sizeof quad);
}

void Transpose4x4(const float* source, int64_t source_stride, float* target,
                  int64_t target_stride) {
  const Quad a = LoadQuad(source);
  const Quad b = LoadQuad(source + source_stride);
  const Quad c = LoadQuad(source + 2 * source_stride);
  const Quad d = LoadQuad(source + 3 * source_stride);
  const Quad ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Quad ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Quad cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Quad cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  StoreQuad(__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5), target);
  StoreQuad(__builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7),
            target + target_stride);
  StoreQuad(__builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5),
            target + 2 * target_stride);
  StoreQuad(__builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7),
            target + 3 * target_stride);
}

// Three taps along one axis become four factors.
std::array<Quad, 6> WinogradFactors(int side, Quad a, Quad b, Quad c) {
  if (side == 2) return {a, (a + c + b) * 0.5f, (a + c - b) * 0.5f, c};
  const Quad odd = b * kWinogradPoint;
  const Quad near = a + c * 0.5f;
  const Quad far = a + c * 2.0f;
  return {a,
          (near + odd) / -1.5f,
          (near - odd) / -1.5f,
          (far + odd * 2.0f) / 6.0f,
          (far - odd * 2.0f) / 6.0f,
          c};
}

}  // namespace

void CopyFloatMatrix(const FloatMatrixView& source, float* target,
                     int64_t target_stride) {
  const auto [data, rows, columns, row_stride, column_stride] = source;
  const int64_t quad_rows = row_stride == 1 ? rows / 4 * 4 : 0;
  const int64_t quad_columns = columns / 4 * 4;
  for (int64_t row = 0; row < quad_rows; row += 4) {
    for (int64_t column = 0; column < quad_columns; column += 4) {
      Transpose4x4(data + row + column * column_stride, column_stride,
                   target + row * target_stride + column, target_stride);
    }
  }
  for (int64_t row = 0; row < rows; ++row) {
    int64_t column = row < quad_rows ? quad_columns : 0;
    for (; column_stride == 1 && column < quad_columns; column += 4) {
      StoreQuad(LoadQuad(data + row * row_stride + column),
                target + row * target_stride + column);
    }
    for (; column < columns; ++column) {
      target[row * target_stride + column] =
          data[row * row_stride + column * column_stride];
    }
  }
}

int64_t FloatPanelCount(int64_t channels) {
  return (channels + kFloatPanelWidth - 1) / kFloatPanelWidth;
}

void PackFloatPanels(const FloatMatrixView& weights, float* panels,
                     int64_t panel_stride) {
  if (weights.columns == 0) return;
  for (int64_t first = 0; first < weights.rows; first += kFloatPanelWidth) {
    float* panel = panels + first / kFloatPanelWidth * panel_stride;
    FloatMatrixView part = weights;
    part.data += first * weights.row_stride;
    part.rows = std::min<int64_t>(weights.rows - first, kFloatPanelWidth);
    if (part.rows < kFloatPanelWidth) {
      std::fill_n(panel, weights.columns * kFloatPanelWidth, 0.0f);
    }
    CopyFloatMatrix(part.Transposed(), panel, kFloatPanelWidth);
  }
}

void PackWinogradPanels(const float* weights, int64_t channels, int64_t depth,
                        int side, float* panels) {
  const int points = side + 2;
  const int64_t panel_floats = depth * kFloatPanelWidth;
  const int64_t matrix_floats = FloatPanelCount(channels) * panel_floats;
  const auto at = [&](int y, int x) {
    return panels + (points * x + y) * matrix_floats;
  };
  // The taps are packed in the places of nine matrices, and transformed there.
  for (int tap = 0; tap < 9; ++tap) {
    PackFloatPanels({weights + tap * depth, channels, depth, 9 * depth, 1},
                    at(tap / 3, tap % 3), panel_floats);
  }
  for (int64_t i = 0; i < matrix_floats; i += 4) {
    std::array<Quad, 6> rows[3];
    for (int y = 0; y < 3; ++y) {
      rows[y] = WinogradFactors(side, LoadQuad(at(y, 0) + i),
                                LoadQuad(at(y, 1) + i), LoadQuad(at(y, 2) + i));
    }
    for (int x = 0; x < points; ++x) {
      const auto column =
          WinogradFactors(side, rows[0][x], rows[1][x], rows[2][x]);
      for (int y = 0; y < points; ++y) StoreQuad(column[y], at(y, x) + i);
    }
  }
}

void UnpackFloatPanels(const float* panels, int64_t channels, int64_t depth,
                       float* weights) {
  for (int64_t first = 0; first < channels; first += kFloatPanelWidth) {
    const int64_t width = std::min<int64_t>(channels - first, kFloatPanelWidth);
    CopyFloatMatrix({panels + first * depth, width, depth, 1, kFloatPanelWidth},
                    weights + first * depth, depth);
  }
}

}  // namespace weebill::ops
