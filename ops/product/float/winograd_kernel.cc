// Dense 3x3 convolution at stride 1, by Winograd's method. Patches of 2x2 need
// 4/9 of the multiplications and 16/9 of the weights, and those of 4x4 a
// quarter and four times. It subtracts inputs from each other, so an infinite
// one gives NaN.

#include <algorithm>
#include <limits>
#include <string>

#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/float/product_kernel.h"
#include "ops/product/operands.h"
#include "ops/product/window_runs.h"

namespace weebill::ops {
namespace {

// Larger filters cost too much memory, and on smaller images the time goes on
// reading them.
constexpr int64_t kMostChannelPairs = 256 * 256;
constexpr int64_t kLeastExtent = 6;
// The same for large patches.
constexpr int64_t kMostChannelPairsForFour = 128 * 128;
constexpr int64_t kLeastExtentForFour = 14;
constexpr int64_t kPatchesPerPiece = 24;
// A piece's matrices are this far apart, beyond their size, so that they do not
// all fall in the same sets of the cache.
constexpr int64_t kMatrixGap = kFloatPanelWidth;

// Its rows are patches.
class FloatWinogradKernel final : public FloatProductKernel {
 public:
  FloatWinogradKernel(Parts parts, const schema::ConvT& attrs,
                      const FloatWeightLayout& layout, int side)
      : FloatProductKernel(std::move(parts)),
        attrs_(attrs),
        layout_(layout),
        side_(side),
        name_(absl::StrCat("winograd ", side, "x", side, " ",
                           gemm_kernel().name)) {}

  std::string_view name() const override { return name_; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<Geometry>();
    ConvShape patches = BindShape(attrs_, in);
    geometry.height = patches.height.output;
    geometry.width = patches.width.output;
    for (ConvAxis* axis : {&patches.height, &patches.width}) {
      *axis = {axis->input, (axis->output + side_ - 1) / side_,
               side_ + 2,   side_,
               1,           axis->pad};
    }
    geometry.windows = WindowRuns(patches, sizeof(float));
    geometry.layout = layout_;
    SplitGemm(geometry, patches.output_pixels(),
              layout_.matrices * layout_.depth, /*groups=*/1, in.threads);
    const int64_t rows = std::min(kPatchesPerPiece, patches.output_pixels());
    geometry.most_rows = rows;
    geometry.input_stride = rows * layout_.depth + kMatrixGap;
    geometry.sum_stride = rows * layout_.channels + kMatrixGap;
    // The gathered runs are done with by the time that the sums replace them.
    const size_t bytes = layout_.matrices * sizeof(float);
    return StepsOf(geometry,
                   bytes * geometry.input_stride +
                       std::max<size_t>(bytes * geometry.sum_stride,
                                        geometry.windows.ScratchBytes(rows)));
  }

 private:
  struct Geometry : Pieces {
    WindowRuns windows;
    int64_t height = 0;  // Of the output.
    int64_t width = 0;
    int64_t input_stride = 0;  // From matrix to matrix.
    int64_t sum_stride = 0;
  };

  // Calls `visit(patches before, first pixel, height, width)` on each of the
  // piece's runs of patches that lie side by side.
  template <typename Visit>
  void ForEachBand(const Geometry& geometry, const OutputTile& piece,
                   Visit visit) const {
    const int64_t bands = (geometry.height + side_ - 1) / side_;
    int64_t done = 0;
    ForEachBlock(
        piece.first_row, piece.rows, (geometry.width + side_ - 1) / side_,
        [&](int64_t band, int64_t first, int64_t count) {
          const int64_t y = band % bands * side_;
          const int64_t line = band / bands * geometry.height + y;
          visit(done, line * geometry.width + side_ * first,
                std::min<int64_t>(geometry.height - y, side_),
                std::min(geometry.width - side_ * first, side_ * count));
          done += count;
        });
  }

  void Compute(const RunContext& in, const OutputTile& piece) const override {
    const auto& geometry = in.geometry<Geometry>();
    auto* inputs = static_cast<float*>(in.scratch);
    float* sums = inputs + layout_.matrices * geometry.input_stride;
    gemm_kernel().winograd_input(
        {side_, piece.rows, layout_.depth,
         geometry.windows.Gather(in.input(kProductInput).data, piece.first_row,
                                 piece.rows, /*fill=*/0, sums),
         inputs, geometry.input_stride});
    MultiplyMatrices(in, piece, inputs, sums);

    const int residual = epilogue().residual_input();
    ForEachBand(
        geometry, piece,
        [&](int64_t done, int64_t pixel, int64_t height, int64_t width) {
          const int64_t offset = pixel * layout_.channels + piece.first_channel;
          gemm_kernel().winograd_output(
              {.side = side_,
               .height = height,
               .width = width,
               .channels = piece.channels,
               .matrices = sums + done * piece.channels,
               .matrix_stride = geometry.sum_stride,
               .bias = weights().bias(in, piece.first_channel),
               .residual = residual < 0
                               ? nullptr
                               : in.input(residual).as<float>() + offset,
               .output = in.output().as<float>() + offset,
               .pixel_stride = layout_.channels,
               .line_stride = geometry.width * layout_.channels,
               .min = epilogue().min(),
               .max = epilogue().max()});
        });
  }

  void MultiplyMatrices(const RunContext& in, const OutputTile& piece,
                        const float* inputs, float* sums) const {
    const auto& geometry = in.geometry<Geometry>();

    const float* panels =
        weights().packed(in) + layout_.OffsetOf(0, piece.first_channel, 0);
    FloatGemm gemm = {.rows = piece.rows,
                      .channels = piece.channels,
                      .runs = 1,
                      .run_length = layout_.depth,
                      .input_stride = layout_.depth,
                      .weights_stride = layout_.stride(),
                      .output_stride = piece.channels,
                      .min = -std::numeric_limits<float>::infinity(),
                      .max = std::numeric_limits<float>::infinity()};
    for (int i = 0; i < layout_.matrices; ++i) {
      gemm.input = inputs + i * geometry.input_stride;
      gemm.weights = panels + i * layout_.channels * layout_.depth;

      gemm.output = sums + i * geometry.sum_stride;
      gemm_kernel().multiply(gemm);
    }
  }

  void ApplyEpilogue(const RunContext& in,
                     const OutputTile& piece) const override {
    if (!epilogue().has_tile_functions()) return;
    const auto& geometry = in.geometry<Geometry>();
    ForEachBand(geometry, piece,
                [&](int64_t, int64_t pixel, int64_t height, int64_t width) {
                  for (int64_t y = 0; y < height; ++y) {
                    epilogue().Apply(in, {pixel + y * geometry.width, width,
                                          piece.first_channel, piece.channels,
                                          piece.row_length});
                  }
                });
  }

  schema::ConvT attrs_;
  FloatWeightLayout layout_;
  int side_;
  std::string name_;
};

}  // namespace

bool SuitsWinograd(const Conv& conv, const PrepareContext& in) {
  const Shape& filters = in.shape(kProductWeights);
  const auto suits = [&](const schema::Window& window, int axis) {
    const Dim& extent = in.output_type().shape[axis];
    return filters[axis] == 3 && window.stride() == 1 &&
           window.dilation() == 1 &&
           (!extent.is_static() || extent.value() >= kLeastExtent);
  };
  const int64_t outputs = filters[0].value();
  const int64_t inputs = filters[3].value();
  return conv.attrs.groups == 1 && !conv.attrs.local_error &&
         in.constant(kProductWeights) != nullptr &&
         suits(conv.attrs.height, 1) && suits(conv.attrs.width, 2) &&
         outputs % kFloatPanelWidth == 0 && inputs % kFloatPanelWidth == 0 &&
         outputs * inputs <= kMostChannelPairs;
}

KernelOr PrepareFloatWinograd(const Conv& conv, const PrepareContext& in) {
  const Shape& filters = in.shape(kProductWeights);
  const auto is_large = [&](int axis) {
    const Dim& extent = in.output_type().shape[axis];
    return !extent.is_static() || extent.value() >= kLeastExtentForFour;
  };
  const int side = is_large(1) && is_large(2) &&
                           filters[0].value() * filters[3].value() <=
                               kMostChannelPairsForFour
                       ? 4
                       : 2;
  const FloatWeightLayout layout = {.matrices = WinogradMatrices(side),
                                    .channels = filters[0].value(),
                                    .depth = filters[3].value()};
  WEEBILL_ASSIGN_OR_RETURN(
      auto parts, FloatProductKernel::Parts::Make(
                      in, conv.epilogue, FloatWeights::ForWinograd(in, layout),
                      MicrokernelStages::kResidualThenClamp));
  return std::make_unique<FloatWinogradKernel>(std::move(parts), conv.attrs,
                                               layout, side);
}

}  // namespace weebill::ops
