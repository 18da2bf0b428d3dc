#include <algorithm>
#include <cstring>
#include <functional>

#include "memory/block.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/float/product_kernel.h"
#include "ops/product/operands.h"
#include "ops/product/window_runs.h"

namespace weebill::ops {
namespace {

constexpr double kDepthwiseTermsPerNanosecond = 16;
// More lines in a piece share more of their input, but are more streams than a
// hardware prefetcher follows.
constexpr int64_t kMostLines = 8;
constexpr int64_t kLeastLinesPerTile = 3;

class FloatDepthwiseConvKernel final : public FloatProductKernel {
 public:
  FloatDepthwiseConvKernel(Parts parts, const schema::ConvT& attrs,
                           const FloatWeightLayout& layout, Isa isa)
      : FloatProductKernel(std::move(parts)),
        attrs_(attrs),
        layout_(layout),
        microkernel_(ChooseFloatDepthwise(isa, layout.channels)),
        multiplier_(layout.channels / attrs.groups) {}

  std::string_view name() const override { return microkernel_.name; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<Geometry>();
    const ConvShape& shape = geometry.shape = BindShape(attrs_, in);
    const int64_t lines = shape.batch * shape.height.output;
    geometry.layout = layout_;
    geometry.most_rows = std::min(lines, kMostLines);
    geometry.tiles = ProductTiles(
        {.rows = lines,
         .channels = layout_.channels,
         .channel_unit = kFloatPanelWidth,
         .pixels_per_row = shape.width.output,
         .least_rows = kLeastLinesPerTile,
         .cost = ProductCost(shape.output_pixels() * layout_.channels,
                             layout_.depth, kDepthwiseTermsPerNanosecond)},
        in.threads);

    const int64_t pointers = geometry.most_rows * shape.height.taps;
    // Sizes that no memory holds must not wrap round to one that fits.
    const auto bytes_of = [&](int64_t count) {
      const double floats = static_cast<double>(count * shape.width.input) *
                            static_cast<double>(layout_.channels);
      return static_cast<size_t>(std::min(floats, 0x1p48)) * sizeof(float);
    };
    geometry.zeros_bytes = memory::AlignUp(bytes_of(1));
    size_t scratch = geometry.zeros_bytes + pointers * sizeof(void*);
    if (multiplier_ > 1) {
      scratch += bytes_of(std::min(pointers, shape.batch * shape.height.input));
    }
    return StepsOf(geometry, scratch);
  }

 private:
  // The scratch holds a line of zeros, the pointers to lines, and any copies.
  struct Geometry : Pieces {
    ConvShape shape;
    size_t zeros_bytes = 0;
  };

  void Compute(const RunContext& in, const OutputTile& piece) const override {
    const auto& geometry = in.geometry<Geometry>();
    const ConvShape& shape = geometry.shape;
    const ConvAxis& width = shape.width;
    const int64_t line_floats = width.input * shape.input_channels;
    auto* lines = reinterpret_cast<const void**>(
        static_cast<std::byte*>(in.scratch) + geometry.zeros_bytes);
    const int64_t count = piece.rows * shape.height.taps;
    GatherLines(shape, in.input(kProductInput).data,
                line_floats * sizeof(float), piece.first_row, piece.rows,
                lines);
    if (multiplier_ > 1) RepeatChannels(lines, count, line_floats);
    if (std::find(lines, lines + count, nullptr) != lines + count) {
      std::memset(in.scratch, 0, geometry.zeros_bytes);
      std::replace<const void**, const void*>(lines, lines + count, nullptr,
                                              in.scratch);
    }
    const int64_t output_stride = width.output * layout_.channels;
    microkernel_.convolve(
        {.lines = piece.rows,
         .input_lines = lines,
         .filter_height = shape.height.taps,
         .input_width = width.input,
         .output_width = width.output,
         .filter_width = width.taps,
         .stride = width.stride,
         .dilation = width.dilation,
         .pad = width.pad,
         .channels = layout_.channels,
         .first_channel = piece.first_channel,
         .end_channel = piece.first_channel + piece.channels,
         .weights = weights().packed(in),
         .bias = weights().bias(in, 0),
         .output = in.output().as<float>() + piece.first_row * output_stride,
         .output_stride = output_stride,
         .min = epilogue().min(),
         .max = epilogue().max(),
         .zeros = in.scratch});
  }

  void ApplyEpilogue(const RunContext& in,
                     const OutputTile& piece) const override {
    const int64_t width = in.geometry<Geometry>().shape.width.output;
    OutputTile pixels = piece;
    pixels.first_row *= width;
    pixels.rows *= width;
    epilogue().Apply(in, pixels);
  }

  // Points `lines` at copies that have an input channel for each output
  // channel. The copies follow the pointers, and each line is copied once.
  void RepeatChannels(const void** lines, int64_t count,
                      int64_t line_floats) const {
    auto* const first_copy = reinterpret_cast<float*>(lines + count);
    float* copy = first_copy;
    for (int64_t i = 0; i < count && line_floats > 0; ++i) {
      const auto* line = static_cast<const float*>(lines[i]);
      const bool is_copy =
          !std::less<>()(line, first_copy) && std::less<>()(line, copy);
      if (line == nullptr || is_copy) continue;
      std::replace(lines + i, lines + count, static_cast<const void*>(line),
                   static_cast<const void*>(copy));
      for (int64_t j = 0; j < line_floats; ++j) {
        copy = std::fill_n(copy, multiplier_, line[j]);
      }
    }
  }

  schema::ConvT attrs_;
  FloatWeightLayout layout_;
  const FloatDepthwiseKernel& microkernel_;
  int64_t multiplier_;
};

}  // namespace

KernelOr PrepareFloatDepthwise(const Conv& conv, const PrepareContext& in) {
  FloatWeightLayout layout = ConvWeightLayout(in, /*groups=*/1, 1);
  layout.form = FloatWeightLayout::Form::kColumns;
  WEEBILL_ASSIGN_OR_RETURN(
      auto parts, FloatProductKernel::Parts::Make(
                      in, conv.epilogue, FloatWeights::Make(in, layout),
                      MicrokernelStages::kClamp));
  return std::make_unique<FloatDepthwiseConvKernel>(
      std::move(parts), conv.attrs, layout, in.isa());
}

}  // namespace weebill::ops
