#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_BODY_H_

// Matrix products on panels. Besides what `float_vector.h` lists, `V` has:
//
//   // The most rows in a tile of 1, 2, ... vectors.
//   static constexpr int kTileRows[] = {...};
//   // The vectors in the main tile: whole panels.
//   static constexpr int kMainVectors = ...;
//   // Optional: sum + a * b[lane], for inputs that are loaded four at a time.
//   template <int kLane> Vec MulAddLane(Vec a, Vec b, Vec sum);

#include <cstdint>

#include "ops/kernels/product/float_dot_body.h"
#include "ops/kernels/product/float_gemm_tile.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/kernels/product/float_vector.h"
#include "ops/kernels/product/float_winograd_body.h"

namespace weebill::ops::float_gemm {

// Weights up to this size stay in the first cache while rows stream past.
// Larger ones are taken a tile's width at a time.
inline constexpr int64_t kResidentWeightBytes = 16 << 10;
inline constexpr int kMostTileRows = 8;
// The rows that a ragged edge takes at a time: whole tiles of most heights.
inline constexpr int64_t kEdgeRows = 24;

template <typename V>
inline constexpr int kMostVectors = sizeof(V::kTileRows) / sizeof(int);

// `MultiplyBlock` for each shape of tile, by vectors and rows, less one.
template <typename V>
struct BlockFunctions {
  constexpr BlockFunctions() { Fill<1, 1>(); }

  template <int kVectors, int kRows>
  constexpr void Fill() {
    at[kVectors - 1][kRows - 1] = MultiplyBlock<V, kRows, kVectors>;
    if constexpr (kRows < V::kTileRows[kVectors - 1]) {
      Fill<kVectors, kRows + 1>();
    } else if constexpr (kVectors < kMostVectors<V>) {
      Fill<kVectors + 1, 1>();
    }
  }

  void (*at[kMostVectors<V>][kMostTileRows])(const Block&) = {};
};

template <typename V>
inline constexpr BlockFunctions<V> kBlockFunctions;

// Points `block` at the input's rows from `row` on.
template <typename V>
[[gnu::always_inline]] inline void SetInputRows(const FloatGemm& gemm,
                                                int64_t row, Block& block) {
  if (block.run_table != nullptr) {
    block.run_table = gemm.run_table + row;
    block.last_run = gemm.run_table + (gemm.runs - 1) * gemm.rows;
  } else {
    block.input = gemm.input + row * block.input_stride;
  }
}

// Computes `rows` rows from `row` on, where the block's residual and output
// point. Tiles differ in height by one at most, since a very low one would wait
// on its own sums.
template <typename V>
void MultiplyRows(const FloatGemm& gemm, int vectors, int64_t row, int64_t rows,
                  Block& block) {
  const auto& functions = kBlockFunctions<V>.at[vectors - 1];
  const int most = V::kTileRows[vectors - 1];
  SetInputRows<V>(gemm, row, block);
  block.rows = rows;
  if (rows <= most) return functions[rows - 1](block);
  const int64_t tiles = (rows + most - 1) / most;
  int low = most - 1;
  while (low * tiles >= rows) --low;
  const int64_t tall_rows = block.rows = (rows - low * tiles) * (low + 1);
  functions[low](block);
  if (tall_rows == rows) return;
  SetInputRows<V>(gemm, row + tall_rows, block);
  block.rows = rows - tall_rows;
  if (block.residual != nullptr) {
    block.residual += tall_rows * block.residual_stride;
  }
  block.output += tall_rows * block.output_stride;
  functions[low - 1](block);
}

// Copies `columns` floats of each row, and zeros up to `width`.
template <typename V>
void CopyInEdge(const float* source, int64_t stride, int64_t rows,
                int64_t columns, int width, float* target) {
  for (int column = 0; column < width; column += V::kLanes) {
    const int lanes = static_cast<int>(columns - column);
    const auto copy = [&](auto load) {
      _Pragma("GCC unroll 4") for (int64_t row = 0; row < rows; ++row) {
        V::Store(load(row * stride + column), target + row * width + column);
      }
    };
    if (lanes >= V::kLanes) {
      copy([&](int64_t at) { return V::Load(source + at); });
    } else if (lanes > 0) {
      copy([&](int64_t at) { return V::LoadFirst(source + at, lanes); });
    } else {
      copy([](int64_t) { return V::Splat(0); });
    }
  }
}

// Copies in pieces of a fixed size, of which the last overlaps the one before.
template <typename V, int kPiece = V::kLanes>
void CopyOutEdge(const float* source, int width, int64_t rows, int64_t columns,
                 float* target, int64_t stride) {
  if constexpr (kPiece > 1) {
    if (columns < kPiece) {
      return CopyOutEdge<V, kPiece / 2>(source, width, rows, columns, target,
                                        stride);
    }
  }
  for (int64_t next = 0; next < columns; next += kPiece) {
    const int64_t column = next + kPiece > columns ? columns - kPiece : next;
    _Pragma("GCC unroll 4") for (int64_t row = 0; row < rows; ++row) {
      const float* from = source + row * width + column;
      float* to = target + row * stride + column;
      if constexpr (kPiece == V::kLanes) {
        V::Store(V::Load(from), to);
      } else {
        __builtin_memcpy(to, from, kPiece * sizeof(float));
      }
    }
  }
}

// One tile's width, within which the output or the residual ends. They go
// through a buffer, so that the tiles need no masks.
template <typename V>
[[gnu::noinline]] void MultiplyEdge(const FloatGemm& gemm, int vectors,
                                    int64_t channels, int64_t residual_channels,
                                    Block& block) {
  constexpr int kMostChannels = kMostVectors<V> * V::kLanes;
  alignas(64) float bias[kMostChannels];
  alignas(64) float slopes[kMostChannels];
  alignas(64) float buffer[kEdgeRows * kMostChannels];
  const int width = vectors * V::kLanes;
  const bool ragged = channels < width;
  if (ragged && block.bias != nullptr) {
    CopyInEdge<V>(block.bias, 0, 1, channels, width, bias);
    block.bias = bias;
  }
  if (ragged && block.slopes != nullptr) {
    CopyInEdge<V>(block.slopes, 0, 1, channels, width, slopes);
    block.slopes = slopes;
  }
  const float* const residual = block.residual;
  float* const output = block.output;
  block.channels = block.residual_stride = width;
  if (ragged) block.output_stride = width;
  for (int64_t row = 0; row < gemm.rows; row += kEdgeRows) {
    const int64_t rows =
        gemm.rows - row < kEdgeRows ? gemm.rows - row : kEdgeRows;
    if (residual != nullptr) {
      CopyInEdge<V>(residual + row * gemm.residual_stride, gemm.residual_stride,
                    rows, residual_channels, width, buffer);
      block.residual = buffer;
    }
    float* const target = output + row * gemm.output_stride;
    block.output = ragged ? buffer : target;
    MultiplyRows<V>(gemm, vectors, row, rows, block);
    if (ragged) {
      CopyOutEdge<V>(buffer, width, rows, channels, target, gemm.output_stride);
    }
  }
}

// Computes all rows of some channels, in tiles `vectors` wide.
template <typename V>
void MultiplyChannels(const FloatGemm& gemm, int vectors, int64_t channel,
                      int64_t end, Block& block) {
  const int width = vectors * V::kLanes;
  const int64_t residual_end =
      gemm.residual == nullptr ? 0 : gemm.channels - gemm.residual_short_by;
  // A single tile reads each weight once, so it has nothing to keep in cache.
  const bool resident =
      gemm.rows <= V::kTileRows[vectors - 1] ||
      gemm.runs * gemm.run_length * gemm.channels * 4 <= kResidentWeightBytes;
  while (channel < end) {
    const bool adds = channel < residual_end;
    const int64_t room =
        (adds && residual_end < end ? residual_end : end) - channel;
    block.weights =
        gemm.weights + channel / kFloatPanelWidth * gemm.weights_stride;
    block.bias = gemm.bias == nullptr ? nullptr : gemm.bias + channel;
    block.slopes = gemm.slopes == nullptr ? nullptr : gemm.slopes + channel;
    block.residual = adds ? gemm.residual + channel : nullptr;
    block.residual_stride = gemm.residual_stride;
    block.output = gemm.output + channel;
    block.output_stride = gemm.output_stride;
    block.next_weights = !resident && channel + 2 * width <= end
                             ? width / kFloatPanelWidth * gemm.weights_stride
                             : 0;
    if (room < width) {
      MultiplyEdge<V>(gemm, vectors, end - channel, room, block);
    } else {
      block.channels = resident && room > width ? room - room % width : width;
      MultiplyRows<V>(gemm, vectors, 0, gemm.rows, block);
    }
    channel += block.channels;
  }
}

template <typename V>
void Multiply(const FloatGemm& gemm) {
  if (gemm.rows == 0) return;
  const int64_t length = gemm.runs == 0 ? 0 : gemm.run_length;
  Block block;  // `MultiplyChannels` sets the rest.
  block.run_table = length == 0 ? nullptr : gemm.run_table;
  block.table_stride = gemm.rows;

  block.input_stride = length == 0 ? 0 : gemm.input_stride;
  block.run_begin = 4 * gemm.run_offset;
  block.fours_end = block.run_begin + 4 * (length & -4);
  block.run_end = block.run_begin + 4 * length;
  block.weights_stride = gemm.weights_stride;
  block.bounds = BoundsOf<V>(gemm.min, gemm.max);

  // Few rows leave registers for more channels.
  constexpr int kPanelVectors = kFloatPanelWidth / V::kLanes;
  int main = V::kMainVectors;
  while (main + kPanelVectors <= kMostVectors<V> &&
         V::kTileRows[main + kPanelVectors - 1] >= gemm.rows) {
    main += kPanelVectors;
  }
  const int64_t vectors = (gemm.channels + V::kLanes - 1) / V::kLanes;
  int last = static_cast<int>(vectors <= main ? vectors : vectors % main);
  // One wider tile is better than a main and a narrow one, if it is as large.
  if (vectors > main && last + main <= kMostVectors<V> &&
      V::kTileRows[last + main - 1] * (last + main) >=
          V::kTileRows[main - 1] * main) {
    last += main;
  }
  const int64_t end =
      last == 0 || last == main ? gemm.channels : (vectors - last) * V::kLanes;
  if (end > 0) MultiplyChannels<V>(gemm, main, 0, end, block);
  if (end < gemm.channels) {
    MultiplyChannels<V>(gemm, last, end, gemm.channels, block);
  }
}

template <typename V>
constexpr FloatGemmKernel MakeKernel(const char* name, Isa isa) {
  return {name,
          isa,
          V::kTileRows[V::kMainVectors - 1],
          V::kMainVectors * V::kLanes,
          Multiply<V>,
          float_dot::Dot<V>,
          float_winograd::TransformInput<V>,
          float_winograd::TransformOutput<V>};
}

}  // namespace weebill::ops::float_gemm

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_BODY_H_
