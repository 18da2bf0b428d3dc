#include "ops/kernels/reduce/combiners.h"
#include "ops/kernels/reduce/sum_exp.h"
#include "ops/kernels/transformer/attention.h"
#include "ops/kernels/transformer/for_each_vector.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

// Replaces each score by `change(score, index, lanes)`, and gives the largest.
template <typename Change>
HWY_INLINE Floats ChangeScores(float* scores, int64_t count, Change change) {
  Floats largest = Splat(-kInfinity);
  ForEachVector(count, [&](int64_t i, int64_t left) {
    const Floats score = change(LoadUpTo(scores + i, left), i, left);
    StoreUpTo(score, scores + i, left);
    largest = hn::Max(FillAfter(score, left, -kInfinity), largest);
  });
  return largest;
}

HWY_INLINE Floats AddBias(float* scores, int64_t count, Floats scale,
                          const float* bias, bool repeats) {
  return ChangeScores(scores, count, [=](Floats x, int64_t i, int64_t left) {
    return hn::MulAdd(x, scale,
                      repeats ? Splat(*bias) : LoadUpTo(bias + i, left));
  });
}

HWY_INLINE Floats ApplyMask(float* scores, int64_t count, Floats scale,
                            const uint8_t* mask, bool repeats, Floats masked) {
  return ChangeScores(scores, count, [=](Floats x, int64_t i, int64_t left) {
    const Ints keep = repeats ? SplatInt(*mask) : LoadIntsUpTo(mask + i, left);
    return hn::IfThenElse(hn::RebindMask(FloatTag(), keep == SplatInt(0)),
                          masked, x * scale);
  });
}

// Applies the scale, the mask and the bias, and gives the largest score.
HWY_INLINE float FinishScores(const ScoreRows& rows, int64_t row,
                              int64_t count) {
  static constexpr float kNoBias = 0;
  float* scores = rows.scores + row * rows.stride;
  const bool masks = rows.mask.data != nullptr;
  const bool adds = rows.bias.data != nullptr;
  Floats scale = Splat(rows.scale);
  Floats largest = Splat(0);
  for (const bool bias_turn : {rows.bias_before_mask, !rows.bias_before_mask}) {
    if (bias_turn && (adds || !masks)) {
      largest =
          AddBias(scores, count, scale,
                  adds ? rows.bias.data + row * rows.bias.row_stride : &kNoBias,
                  !adds || rows.bias.key_stride == 0);
      scale = Splat(1);
    } else if (!bias_turn && masks) {
      largest = ApplyMask(scores, count, scale,
                          rows.mask.data + row * rows.mask.row_stride,
                          rows.mask.key_stride == 0, Splat(rows.masked_score));
      scale = Splat(1);
    }
  }
  return hn::GetLane(Largest::OfLanes(largest));
}

HWY_INLINE int64_t VisibleKeys(const ScoreRows& rows, int64_t row) {
  const int64_t end = rows.visible + row;
  if (end < 0) return 0;
  return end < rows.keys ? end : rows.keys;
}

void Exponentiate(const ScoreRows& rows) {
  // Two loops, so that a short row need not wait for its own maximum.
  for (int64_t row = 0; row < rows.rows; ++row) {
    rows.factors[row] = FinishScores(rows, row, VisibleKeys(rows, row));
  }
  for (int64_t row = 0; row < rows.rows; ++row) {
    float* scores = rows.scores + row * rows.stride;
    int64_t count = VisibleKeys(rows, row);
    const float sum = hn::GetLane(SumExp<true>(
        scores, scores, count, Splat(rows.factors[row]), Splat(1)));
    const bool zeroes = rows.nan_to_zero && !(sum > 0);
    rows.factors[row] = zeroes ? 0 : 1 / sum;
    if (zeroes) count = 0;
    ForEachVector(rows.keys - count, [&](int64_t i, int64_t left) {
      StoreUpTo(Splat(0), scores + count + i, left);
    });
  }
}

void ScaleRows(float* matrix, int64_t stride, int64_t rows, int64_t columns,
               const float* factors) {
  for (int64_t row = 0; row < rows; ++row) {
    float* values = matrix + row * stride;
    const Floats factor = Splat(factors[row]);
    ForEachVector(columns, [&](int64_t i, int64_t left) {
      StoreUpTo(LoadUpTo(values + i, left) * factor, values + i, left);
    });
  }
}

void WeightedSum(const float* weights, const float* matrix, int64_t stride,
                 int64_t rows, int64_t columns, float* output) {
  int64_t first = 0;
  for (; first + kQuadLanes <= columns; first += kQuadLanes) {
    Quad sums = SplatQuad(0);
    for (int64_t row = 0; row < rows; ++row) {
      const Quad values = LoadQuad(matrix + row * stride + first);
      const Floats weight = Splat(weights[row]);
      WEEBILL_UNROLL
      for (int v = 0; v < 4; ++v) {
        sums.v[v] = hn::MulAdd(values.v[v], weight, sums.v[v]);
      }
    }
    WEEBILL_UNROLL
    for (int64_t v = 0; v < 4; ++v)
      Store(sums.v[v], output + first + v * kLanes);
  }
  ForEachVector(columns - first, [&](int64_t i, int64_t left) {
    Floats sum = Splat(0);
    for (int64_t row = 0; row < rows; ++row) {
      sum = hn::MulAdd(LoadUpTo(matrix + row * stride + first + i, left),
                       Splat(weights[row]), sum);
    }
    StoreUpTo(sum, output + first + i, left);
  });
}

}  // namespace

extern constinit const AttentionKernels kAttentionKernels = {
    kIsaName, kIsa, Exponentiate, ScaleRows, WeightedSum};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
