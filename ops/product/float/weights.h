#ifndef WEEBILL_OPS_PRODUCT_FLOAT_WEIGHTS_H_
#define WEEBILL_OPS_PRODUCT_FLOAT_WEIGHTS_H_

#include <cstdint>
#include <vector>

#include "ops/kernels/product/float_layouts.h"
#include "ops/operator.h"

namespace weebill::ops {

// How a product's weights arrive, and how its microkernel wants them. They are
// one matrix for each group or batch entry.
struct FloatWeightLayout {
  enum class Form {
    kPanels,   // For `FloatGemmKernel::multiply`.
    kRows,     // [channels, depth], for `FloatGemmKernel::dot`.
    kColumns,  // [depth, channels], for depthwise kernels.
  };

  // The better of the first two, for inputs that come in runs of this length.
  static Form GemmForm(int64_t channels, int64_t run_length);

  // As `FloatGemm::weights_stride`.
  int64_t stride() const;
  // Where a packed weight lies. In panels, `channel` must be the first of one.
  int64_t OffsetOf(int64_t matrix, int64_t channel, int64_t index) const;
  size_t bytes() const { return OffsetOf(matrices, 0, 0) * sizeof(float); }

  Form form = Form::kPanels;
  int64_t matrices = 1;
  int64_t channels = 0;
  int64_t depth = 0;
  // Whether the source is [channels, depth], or else [depth, channels].
  bool channels_first = true;
};

// A float product's weights and bias. Constant weights are packed once, and
// others by a step of their own, into the node's shared scratch.
class FloatWeights {
 public:
  // `layout` matters only for constant weights. If `tap_order` is given, the
  // depth is that many equal parts, and they are packed in this order.
  static absl::StatusOr<FloatWeights> Make(const PrepareContext& in,
                                           const FloatWeightLayout& layout,
                                           std::vector<int64_t> tap_order = {});

  // For constant 3x3 filters, which become the layout's matrices of panels.
  static absl::StatusOr<FloatWeights> ForWinograd(
      const PrepareContext& in, const FloatWeightLayout& layout);

  bool ReadsInput(int input) const;

  // The packing step, if one is needed, and then `product`.
  Steps PlanBefore(const Step& product, const FloatWeightLayout& layout) const;
  bool IsPackingStep(const RunContext& in) const {
    return !constant_ && in.step == 0;
  }
  void RunPackingStep(const RunContext& in, const FloatWeightLayout& layout,
                      TileRange tiles) const;

  const float* packed(const RunContext& in) const {
    return static_cast<const float*>(constant_ ? packed_.data.get()
                                               : in.shared_scratch);
  }
  // From `channel` on, or null if there is none.
  const float* bias(const RunContext& in, int64_t channel) const;

 private:
  absl::Status CopyBias(const PrepareContext& in);
  void Pack(const float* source, const FloatWeightLayout& layout,
            TileRange tiles, float* target) const;

  std::vector<int64_t> tap_order_;
  bool constant_ = false;
  Constant packed_;
  // A copy, so that the pages of the model's file can be dropped.
  Constant bias_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_FLOAT_WEIGHTS_H_
