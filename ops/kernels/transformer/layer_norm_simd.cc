#include "ops/kernels/reduce/combiners.h"
#include "ops/kernels/transformer/for_each_vector.h"
#include "ops/kernels/transformer/layer_norm.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

// The sums of x - center and of its square, in every lane.
struct Moments {
  Floats first;
  Floats second;
};

HWY_INLINE Moments MomentsAbout(Floats center, const float* row,
                                int64_t count) {
  Moments total = {Splat(0), Splat(0)};
  int64_t i = 0;
  for (; i + kQuadLanes <= count; i += kQuadLanes) {
    const Quad quad = LoadQuadLess(row + i, center);
    const auto& [a, b, c, d] = quad.v;
    total.first = total.first + ((a + b) + (c + d));
    total.second =
        total.second + (hn::MulAdd(a, a, b * b) + hn::MulAdd(c, c, d * d));
  }
  for (; i < count; i += kLanes) {
    const Floats x =
        FillAfter(LoadUpTo(row + i, count - i) - center, count - i, 0);
    total = {total.first + x, hn::MulAdd(x, x, total.second)};
  }
  return {Sum::OfLanes(total.first), Sum::OfLanes(total.second)};
}

void Normalize(const LayerNormRows& rows) {
  const int64_t count = rows.columns;
  const float* const scale = rows.scale;
  const float* const bias = rows.bias;
  const Floats share = Splat(1 / static_cast<float>(count));
  for (int64_t first = 0; first < rows.rows * count; first += count) {
    const float* in = rows.input + first;
    float* out = rows.output + first;
    if (rows.residual != nullptr) {
      const float* residual = rows.residual + first;
      ForEachVector(count, [&](int64_t i, int64_t left) {
        StoreUpTo(LoadUpTo(in + i, left) + LoadUpTo(residual + i, left),
                  out + i, left);
      });
      in = out;
    }
    // A large mean is rounded by as much as the row varies, so what is left of
    // it is measured again.
    const Floats mean = rows.rms ? Splat(0) : FoldRow<Sum>(in, count) * share;
    const Moments moments = MomentsAbout(mean, in, count);
    const Floats rest = rows.rms ? Splat(0) : moments.first * share;
    const Floats variance =
        AtLeast(hn::NegMulAdd(rest, rest, moments.second * share), Splat(0));
    const Floats factor = Splat(1) / hn::Sqrt(variance + Splat(rows.epsilon));
    ForEachVector(count, [&](int64_t i, int64_t left) {
      Floats y = (LoadUpTo(in + i, left) - mean - rest) * factor;
      if (scale != nullptr) y = y * LoadUpTo(scale + i, left);
      if (bias != nullptr) y = y + LoadUpTo(bias + i, left);
      StoreUpTo(y, out + i, left);
    });
  }
}

}  // namespace

extern constinit const LayerNormKernels kLayerNormKernels = {kIsaName, kIsa,
                                                             Normalize};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
