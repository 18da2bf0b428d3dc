// Dense and grouped convolution, as matrix products over the windows' runs.

#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/float/product_kernel.h"
#include "ops/product/operands.h"
#include "ops/product/window_runs.h"

namespace weebill::ops {
namespace {

class FloatConvKernel final : public FloatProductKernel {
 public:
  FloatConvKernel(Parts parts, const schema::ConvT& attrs,
                  const FloatWeightLayout& layout)
      : FloatProductKernel(std::move(parts)), attrs_(attrs), layout_(layout) {}

  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    const ConvShape shape = BindShape(attrs_, in);
    auto& geometry = in.NewGeometry<Geometry>();
    geometry.layout = layout_;
    SplitGemm(geometry, shape.output_pixels(), layout_.depth, shape.groups,
              in.threads);
    geometry.pointwise = IsPointwise(shape);
    if (geometry.pointwise) return StepsOf(geometry, 0);
    geometry.windows = WindowRuns(shape, sizeof(float));
    return StepsOf(geometry, geometry.windows.ScratchBytes(std::min(
                                 geometry.most_rows, shape.output_pixels())));
  }

 private:
  struct Geometry : Pieces {
    bool pointwise = false;
    WindowRuns windows;
  };

  void Compute(const RunContext& in, const OutputTile& piece) const override {
    const auto& geometry = in.geometry<Geometry>();
    const Tensor& images = in.input(kProductInput);
    FloatGemm gemm = {};
    if (geometry.pointwise) {
      gemm.runs = 1;
      gemm.run_length = layout_.depth;
      gemm.input_stride = images.shape[3];
      gemm.input = images.as<float>() + piece.first_row * gemm.input_stride;
    } else {
      gemm.runs = geometry.windows.runs();
      gemm.run_length = geometry.windows.run_length();
      gemm.run_table = geometry.windows.Gather(
          images.data, piece.first_row, piece.rows, /*fill=*/0, in.scratch);
    }
    MultiplyGroups(in, gemm, piece);
  }

  schema::ConvT attrs_;
  FloatWeightLayout layout_;
};

}  // namespace

KernelOr PrepareFloatConv(const Conv& conv, const PrepareContext& in) {
  const Shape& filters = in.shape(kProductWeights);
  const int groups = conv.attrs.groups;
  // That kernel makes whole lines, and cannot be stopped within one.
  constexpr int64_t kMostDepthwiseTaps = 1 << 13;
  if (groups > 1 && filters[3] == 1 &&
      filters[1].value() * filters[2].value() <= kMostDepthwiseTaps) {
    return PrepareFloatDepthwise(conv, in);
  }
  if (SuitsWinograd(conv, in)) return PrepareFloatWinograd(conv, in);

  const WindowRuns windows({.width = {.taps = filters[2].value(),
                                      .dilation = conv.attrs.width.dilation()},
                            .input_channels = filters[3].value() * groups,
                            .groups = groups},
                           sizeof(float));
  const FloatWeightLayout layout =
      ConvWeightLayout(in, groups, windows.run_length());
  WEEBILL_ASSIGN_OR_RETURN(
      auto parts, FloatProductKernel::Parts::Make(
                      in, conv.epilogue, FloatWeights::Make(in, layout)));
  return std::make_unique<FloatConvKernel>(std::move(parts), conv.attrs,
                                           layout);
}

}  // namespace weebill::ops
