#include "ops/product/half/half_weights.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/kernels/product/float_layouts.h"
#include "ops/product/operands.h"
#include "ops/product/stored_weights.h"

namespace weebill::ops {

bool WeightsFitHalf(const PrepareContext& in) {
  constexpr float kLeastNormalHalf = 0x1p-14F;
  constexpr float kLargestHalf = 65504;
  bool any_normal = false;
  bool all_finite = true;
  for (const float weight : in.constant(kProductWeights)->as<float>()) {
    any_normal |= std::abs(weight) >= kLeastNormalHalf;
    all_finite &= std::abs(weight) <= kLargestHalf;
  }
  return any_normal && all_finite;
}

absl::StatusOr<Constant> PackHalfWeights(const PrepareContext& in,
                                         const HalfGemmKernel& kernel,
                                         const HalfMatrix& matrix) {
  static_assert(kHalfPanelWidth == kFloatPanelWidth);
  const int64_t panel_size = PaddedHalfDepth(matrix.depth) * kHalfPanelWidth;
  const auto fill = [&](void* target) {
    const Constant rows = RowMajor(in.input(kProductWeights));
    const float* source = rows.as<float>().data();
    const int64_t channel_stride = matrix.channels_first ? matrix.depth : 1;
    const int64_t depth_stride = matrix.channels_first ? 1 : matrix.channels;
    std::vector<float> panel(panel_size);
    for (int64_t i = 0; i < matrix.panels(); ++i) {
      const int64_t first = i * kHalfPanelWidth;
      const int64_t count =
          std::min<int64_t>(matrix.channels - first, kHalfPanelWidth);
      PackFloatPanels({source + first * channel_stride, count, matrix.depth,
                       channel_stride, depth_stride},
                      panel.data(), panel_size);
      kernel.narrow({.rows = 1,
                     .runs = 1,
                     .run_length = panel_size,
                     .input = panel.data(),
                     .output = static_cast<Half*>(target) + i * panel_size});
    }
  };
  return in.Pack(kProductWeights, matrix.channels_first ? "half" : "half t",
                 matrix.panels() * panel_size * sizeof(Half), fill);
}

}  // namespace weebill::ops
