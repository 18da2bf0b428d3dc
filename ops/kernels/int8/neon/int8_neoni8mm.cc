// smmla multiplies two rows by two channels, eight deep. So panels are eight
// deep, and the input is staged with each pair of rows interleaved.

#include <cstdint>

#include "ops/kernels/int8/loops/gemm.h"
#include "ops/kernels/int8/neon/neon.h"
#include "ops/kernels/int8/table_rows.h"

namespace weebill::ops {
namespace {

struct I8mmGemm : Neon, GemmDefaults {
  static constexpr int kRows = 6;
  static constexpr int kVectors = 4;
  static constexpr int kDepthGroup = 8;
  static constexpr int kStagedInputBytes = 1;

  template <typename Vector>
  static Vector LowHalves(Vector a, Vector b) {
    return reinterpret_cast<Vector>(vzip1q_s64(reinterpret_cast<int64x2_t>(a),
                                               reinterpret_cast<int64x2_t>(b)));
  }
  template <typename Vector>
  static Vector HighHalves(Vector a, Vector b) {
    return reinterpret_cast<Vector>(vzip2q_s64(reinterpret_cast<int64x2_t>(a),
                                               reinterpret_cast<int64x2_t>(b)));
  }

  static void StagePair(const int8_t* first, const int8_t* second,
                        int64_t depth, int8_t* to) {
    int64_t k = 0;
    for (; k + 16 <= depth; k += 16, to += 32) {
      const int8x16_t a = vld1q_s8(first + k);
      const int8x16_t b = vld1q_s8(second + k);
      vst1q_s8(to, LowHalves(a, b));
      vst1q_s8(to + 16, HighHalves(a, b));
    }
    if (k + 8 <= depth) {
      vst1q_s8(to, vcombine_s8(vld1_s8(first + k), vld1_s8(second + k)));
      k += 8;
      to += 16;
    }
    if (k < depth) {
      StoreAs<uint64_t>(to, LoadAs<uint32_t>(first + k));
      StoreAs<uint64_t>(to + 8, LoadAs<uint32_t>(second + k));
    }
  }

  static void StageInput(const Int8Gemm& gemm, GemmOperands& operands) {
    auto* staged = static_cast<int8_t*>(gemm.scratch);
    operands.input = staged;
    operands.input_stride = RoundUpTo(gemm.depth, 8);
    for (int64_t row = 0; row < gemm.rows; row += 2) {
      StagePair(
          gemm.input + row * gemm.input_stride,
          gemm.input + Smaller(row + 1, gemm.rows - 1) * gemm.input_stride,
          gemm.depth, staged + row * operands.input_stride);
    }
  }

  // Tiles start on even rows, since only the last is one row tall.
  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    constexpr int kPairs = (kTileRows + 1) / 2;
    constexpr int kColumns = 2 * kTileVectors;
    Sums squares[kPairs][kColumns];
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < kPairs * kColumns; ++i) {
      const Sums offsets = sums[0][i % kColumns / 2];
      squares[i / kColumns][i % kColumns] = i % 2 == 0
                                                ? LowHalves(offsets, offsets)
                                                : HighHalves(offsets, offsets);
    }

    const int8_t* weights = in.weights;
    for (int64_t k = 0; k < 2 * in.input_stride; k += 16, weights += 128) {
      WEEBILL_INT8_UNROLL
      for (int i = 0; i < kPairs * kColumns; ++i) {
        const int pair = i % kPairs;
        const int column = i / kPairs;
        squares[pair][column] =
            vmmlaq_s32(squares[pair][column],
                       vld1q_s8(in.input + 2 * pair * in.input_stride + k),
                       vld1q_s8(weights + column * 16));
      }
    }

    WEEBILL_INT8_UNROLL
    for (int i = 0; i < kTileRows * kTileVectors; ++i) {
      const int r = i / kTileVectors;
      const int v = i % kTileVectors;
      const Sums left = squares[r / 2][2 * v];
      const Sums right = squares[r / 2][2 * v + 1];
      sums[r][v] =
          r % 2 == 0 ? LowHalves(left, right) : HighHalves(left, right);
    }
  }
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmNeonI8mm =
    GemmRow<I8mmGemm>("int8 gemm 6x16 neon-i8mm", Isa::kNeonI8mm);

}  // namespace weebill::ops
