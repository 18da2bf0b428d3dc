#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/depthwise.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/quantized/packed_weights.h"
#include "ops/product/quantized/tuned_kernels.h"
#include "ops/product/window_runs.h"

namespace weebill::ops {
namespace {

constexpr double kInt8DepthwiseTermsPerNanosecond = 40;
// An epilogue follows after about this many outputs, while they are in cache.
constexpr int64_t kOutputsPerTile = 16 << 10;
constexpr int64_t kMostLinesPerTile = 16;

// Rows of a tile are lines of the output.
struct DepthwiseGeometry {
  ConvShape shape;
  ProductTiles tiles;
  int64_t lines_per_tile;
  // Where these start in scratch, which the microkernel's own begins.
  size_t lines_at;
  size_t repeated_at;
};

class Int8DepthwiseConvKernel final : public PackedKernel<DepthwiseGeometry> {
 public:
  Int8DepthwiseConvKernel(const schema::ConvT& attrs, OutputStage stage,
                          const Int8DepthwiseKernel& microkernel,
                          DepthwiseTaps taps, Constant weights, Constant tables)
      : PackedKernel(std::move(stage)),
        attrs_(attrs),
        microkernel_(microkernel),
        taps_(std::move(taps)),
        weights_(std::move(weights)),
        tables_(std::move(tables)) {}

  std::string_view name() const override { return microkernel_.name; }

  Steps Plan(const PlanContext& in) const override {
    auto& g = in.NewGeometry<DepthwiseGeometry>();
    const ConvShape& shape = g.shape = BindShape(attrs_, in);
    const int64_t channels = shape.output_channels;
    g.tiles = {
        {.rows = shape.batch * shape.height.output,
         .channels = channels,
         .channel_unit = channels,
         .pixels_per_row = shape.width.output,
         .cost = ProductCost(shape.output_pixels() * channels, shape.taps(),
                             kInt8DepthwiseTermsPerNanosecond)},
        in.threads};
    g.lines_per_tile =
        std::clamp<int64_t>(kOutputsPerTile / (shape.width.output * channels),
                            1, kMostLinesPerTile);
    g.lines_at = RoundUpTo(taps_.scratch_bytes(), kScratchAlignment);
    g.repeated_at =
        g.lines_at + g.lines_per_tile * shape.height.taps * sizeof(void*);
    const int64_t repeated_lines =
        channels > shape.input_channels ? shape.height.taps : 0;
    // A size that no memory holds must not wrap round to one that fits.
    const double repeated = static_cast<double>(repeated_lines * channels) *
                            static_cast<double>(shape.width.input);
    return g.tiles.step(g.repeated_at +
                        static_cast<int64_t>(std::min(repeated, 0x1p48)));
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<DepthwiseGeometry>();
    const ConvShape& shape = g.shape;
    const int64_t width = shape.width.output;
    auto* lines = reinterpret_cast<const void**>(
        static_cast<int8_t*>(in.scratch) + g.lines_at);
    g.tiles.ForEach(tiles, g.lines_per_tile, [&](const OutputTile& tile) {
      GatherLines(shape, in.input(kProductInput).data,
                  shape.width.input * shape.input_channels, tile.first_row,
                  tile.rows, lines);
      for (int64_t i = 0; i < tile.rows; ++i) {
        MakeLine(in, tile.first_row + i, lines + i * shape.height.taps);
      }
      stage().epilogue().Apply(in, {tile.first_row * width, tile.rows * width,
                                    0, tile.channels, tile.channels});
    });
    return absl::OkStatus();
  }

 private:
  // With several outputs for each input channel, points `lines` at copies in
  // which each channel is repeated that often.
  static void RepeatChannels(const ConvShape& shape, const void** lines,
                             int8_t* copies) {
    const int64_t repeats = shape.group_outputs();
    for (int64_t row = 0; row < shape.height.taps; ++row) {
      const auto* line = static_cast<const int8_t*>(lines[row]);
      if (line == nullptr) continue;
      lines[row] = copies;
      for (int64_t i = 0; i < shape.width.input * shape.input_channels; ++i) {
        copies = std::fill_n(copies, repeats, line[i]);
      }
    }
  }

  void MakeLine(const RunContext& in, int64_t line,
                const void** sources) const {
    const auto& g = in.geometry<DepthwiseGeometry>();
    const ConvShape& shape = g.shape;
    const int64_t channels = shape.output_channels;
    if (channels > shape.input_channels) {
      RepeatChannels(shape, sources,
                     static_cast<int8_t*>(in.scratch) + g.repeated_at);
    }
    const int64_t image =
        stage().has_input_scales() ? line / shape.height.output : 0;
    const SumTile tile = {line * shape.width.output * channels, channels,
                          shape.width.output, channels, image};
    const ChannelTables tables = stage().Tables(tables_.data.get(), channels);
    microkernel_.run({.channels = channels,
                      .rows = sources,
                      .input_width = shape.width.input,
                      .first_column = -shape.width.pad,
                      .padding = stage().InputZeroPoint(in, image),
                      .output_width = shape.width.output,
                      .schedule = taps_.schedule(),
                      .weights = weights_.as<int8_t>().data(),
                      .offsets = tables.offsets,
                      .output = stage().OutputOf(in, tables, tile),
                      .scratch = in.scratch});
    stage().Finish(in, tables, tile);
  }

  schema::ConvT attrs_;
  const Int8DepthwiseKernel& microkernel_;
  DepthwiseTaps taps_;
  Constant weights_;
  Constant tables_;
};

}  // namespace

KernelOr MakeInt8Depthwise(const schema::ConvT& attrs, const PrepareContext& in,
                           OutputStage stage) {
  const Shape& shape = in.shape(kProductWeights);
  const int64_t channels = shape[0].value();
  const DepthwiseWindow window = {static_cast<int>(shape[1].value()),
                                  static_cast<int>(shape[2].value()),
                                  attrs.width.stride(), attrs.width.dilation()};
  const int64_t size = window.height * window.width;
  const Constant stored = Int8Weights(in);
  const std::span values = stored.as<int8_t>().first(channels * size);
  const int zero_point = stage.weight_zero_point();
  const auto [least, most] = std::ranges::minmax(values);
  const Int8DepthwiseKernel& microkernel = ChooseInt8Depthwise(
      in.isa(), least - zero_point >= -128 && most - zero_point <= 127);

  DepthwiseTaps taps(microkernel, window);
  const std::string form =
      absl::StrCat(microkernel.name, " ", channels, "x", window.height, "x",
                   window.width, " ", zero_point);
  const auto pack = [&](void* block) {
    taps.Pack(values.data(), channels, zero_point, static_cast<int8_t*>(block));
  };
  const auto fill_tables = [&](void* block) {
    const ChannelTables tables = stage.Tables(block, channels);
    SumWeights({values.data(), channels, size, size, 1}, zero_point,
               tables.offsets);
    stage.Fill(tables, 0, channels, ConstantBias(in), microkernel.input_shift);
  };
  WEEBILL_ASSIGN_OR_RETURN(
      Constant weights,
      in.Pack(kProductWeights, form, taps.PackedBytes(channels), pack));
  WEEBILL_ASSIGN_OR_RETURN(
      Constant tables, in.NewWeights(stage.TableBytes(channels), fill_tables));
  return std::make_unique<Int8DepthwiseConvKernel>(
      attrs, std::move(stage), microkernel, std::move(taps), std::move(weights),
      std::move(tables));
}

}  // namespace weebill::ops
