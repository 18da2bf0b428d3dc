// Output pixels that lie a stride apart are reached by the same taps, so they
// form a plain convolution with a smaller filter. The weights are packed with
// the taps of each such phase together, and no product is wasted on zeros.

#include <algorithm>
#include <span>
#include <vector>

#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/float/product_kernel.h"
#include "ops/product/operands.h"

namespace weebill::ops {
namespace {

// A position's remainders by the strides, before padding.
using Phase = std::pair<int64_t, int64_t>;

struct Tap {
  Phase phase;
  // How many input pixels back from the phase's first tap it reads.
  int64_t up;
  int64_t left;
  int64_t index;  // In the filter.
};

std::vector<Tap> TapsByPhase(const schema::TransposeConvT& attrs,
                             int64_t height, int64_t width) {
  std::vector<Tap> taps;
  for (int64_t i = 0; i < height * width; ++i) {
    const int64_t y = i / width * attrs.height.dilation();
    const int64_t x = i % width * attrs.width.dilation();
    taps.push_back({{y % attrs.height.stride(), x % attrs.width.stride()},
                    y / attrs.height.stride(),
                    x / attrs.width.stride(),
                    i});
  }
  std::ranges::sort(
      taps, {}, [](const Tap& tap) { return std::pair(tap.phase, tap.index); });
  return taps;
}

class FloatTransposeConvKernel final : public FloatProductKernel {
 public:
  FloatTransposeConvKernel(Parts parts, const schema::TransposeConvT& attrs,
                           const FloatWeightLayout& layout,
                           std::vector<Tap> taps)
      : FloatProductKernel(std::move(parts)),
        attrs_(attrs),
        layout_(layout),
        taps_(std::move(taps)),
        // No phase has more taps than the first.
        most_taps_(std::ssize(TapsOf({0, 0}))) {}

  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<Geometry>();
    const ConvShape& shape = geometry.shape = BindShape(attrs_, in);
    geometry.layout = layout_;
    SplitGemm(geometry, shape.output_pixels(),
              most_taps_ * shape.group_inputs(), shape.groups, in.threads);
    geometry.table_size =
        most_taps_ * std::min(geometry.most_rows, shape.width.output);
    geometry.most_rows *= shape.width.stride;
    return StepsOf(geometry, geometry.table_size * sizeof(void*) +
                                 shape.input_channels * sizeof(float));
  }

 private:
  // The scratch holds the table of runs, and then one pixel of zeros.
  struct Geometry : Pieces {
    ConvShape shape;
    int64_t table_size = 0;
  };

  std::span<const Tap> TapsOf(const Phase& phase) const {
    return std::ranges::equal_range(taps_, phase, {}, &Tap::phase);
  }

  static float* ZerosOf(const RunContext& in) {
    return reinterpret_cast<float*>(static_cast<const void**>(in.scratch) +
                                    in.geometry<Geometry>().table_size);
  }

  void Compute(const RunContext& in, const OutputTile& piece) const override {
    const ConvShape& shape = in.geometry<Geometry>().shape;
    const int64_t stride = shape.width.stride;
    std::fill_n(ZerosOf(in), shape.input_channels, 0.0f);
    ForEachBlock(piece.first_row, piece.rows, shape.width.output,
                 [&](int64_t line, int64_t x, int64_t count) {
                   for (int64_t i = 0; i < std::min(count, stride); ++i) {
                     OutputTile part = piece;
                     part.first_row = line * shape.width.output + x + i;
                     part.rows = (count - i + stride - 1) / stride;
                     ComputePhase(in, line, x + i, part);
                   }
                 });
  }

  // Computes the pixels of an output line that lie whole strides on from `x`.
  void ComputePhase(const RunContext& in, int64_t line, int64_t x,
                    const OutputTile& part) const {
    const ConvShape& shape = in.geometry<Geometry>().shape;
    const ConvAxis& height = shape.height;
    const ConvAxis& width = shape.width;
    const int64_t padded_y = line % height.output + height.pad;
    const int64_t padded_x = x + width.pad;
    const std::span<const Tap> taps =
        TapsOf({padded_y % height.stride, padded_x % width.stride});

    const float* images = in.input(kProductInput).as<float>();
    const float* zeros = ZerosOf(in);
    const int64_t first_line = line / height.output * height.input;
    auto* const table = static_cast<const void**>(in.scratch);
    const void** entry = table;
    for (const Tap& tap : taps) {
      const int64_t row = padded_y / height.stride - tap.up;
      const int64_t columns = row >= 0 && row < height.input ? width.input : 0;
      const int64_t first = padded_x / width.stride - tap.left;
      for (int64_t column = first; column < first + part.rows; ++column) {
        *entry++ = column < 0 || column >= columns
                       ? zeros
                       : images + ((first_line + row) * columns + column) *
                                      shape.input_channels;
      }
    }
    FloatGemm gemm = {.runs = std::ssize(taps),
                      .run_length = shape.group_inputs(),
                      .run_table = table};
    MultiplyGroups(in, gemm, part,
                   (taps.data() - taps_.data()) * gemm.run_length,
                   width.stride);
  }

  schema::TransposeConvT attrs_;
  FloatWeightLayout layout_;
  std::vector<Tap> taps_;
  int64_t most_taps_;
};

}  // namespace

KernelOr PrepareFloatTransposeConv(const TransposeConv& conv,
                                   const PrepareContext& in) {
  const Shape& filters = in.shape(kProductWeights);
  std::vector<Tap> taps =
      TapsByPhase(conv.attrs, filters[1].value(), filters[2].value());
  std::vector<int64_t> order(taps.size());
  std::ranges::transform(taps, order.begin(), &Tap::index);
  const FloatWeightLayout layout =
      ConvWeightLayout(in, conv.attrs.groups, filters[3].value());
  WEEBILL_ASSIGN_OR_RETURN(
      auto parts,
      FloatProductKernel::Parts::Make(
          in, conv.epilogue, FloatWeights::Make(in, layout, std::move(order))));
  return std::make_unique<FloatTransposeConvKernel>(
      std::move(parts), conv.attrs, layout, std::move(taps));
}

}  // namespace weebill::ops
