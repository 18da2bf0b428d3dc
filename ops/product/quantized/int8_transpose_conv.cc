// Output pixels whose positions agree modulo the stride, a *phase*, meet the
// same taps. So each phase of each line is a product with those taps' weights.

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/quantized/packed_weights.h"
#include "ops/product/quantized/tuned_kernels.h"

namespace weebill::ops {
namespace {

// A tap of a phase, and how many input pixels before the output's own it reads.
struct PhaseTap {
  int64_t index;  // In the filter.
  int64_t rows_back;
  int64_t columns_back;
};

struct PackedPhase {
  std::vector<PhaseTap> taps;
  PackedWeights weights;
};

// Rows of a tile are lines of the output.
struct TransposeConvGeometry {
  ConvShape shape;
  ProductTiles tiles;
  size_t rows_at;  // In scratch, after the microkernel's own.
};

// Some pixels of one phase, side by side in one line.
struct PixelRun {
  const PackedPhase& phase;
  int64_t image;
  int64_t row;  // Of the input, for the taps that go back by none.
  int64_t column;
  int64_t count;
};

class Int8TransposeConvKernel final
    : public PackedKernel<TransposeConvGeometry> {
 public:
  Int8TransposeConvKernel(const schema::TransposeConvT& attrs,
                          OutputStage stage, std::vector<PackedPhase> phases)
      : PackedKernel(std::move(stage)),
        attrs_(attrs),
        phases_(std::move(phases)) {
    for (const PackedPhase& phase : phases_)
      depth_ = std::max(depth_, GemmDepth(phase.weights.depth()));
    rows_per_call_ = RowsPerCall(depth_);
  }

  std::string_view name() const override {
    return phases_[0].weights.gemm().name;
  }

  Steps Plan(const PlanContext& in) const override {
    auto& g = in.NewGeometry<TransposeConvGeometry>();
    const ConvShape& shape = g.shape = BindShape(attrs_, in);
    g.tiles = {{.rows = shape.batch * shape.height.output,
                .channels = shape.output_channels,
                .channel_unit = shape.output_channels,
                .pixels_per_row = shape.width.output,
                .cost = GemmWork(1, shape.output_pixels(),
                                 shape.output_channels, depth_)
                            .cost},
               in.threads};
    const int64_t rows = std::min(shape.width.output, rows_per_call_);
    // The phases' microkernels differ only in whether they add pairs.
    g.rows_at =
        Int8GemmScratchFor(phases_[0].weights.gemm(), rows, depth_).bytes;
    return g.tiles.step(g.rows_at + rows * depth_);
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<TransposeConvGeometry>();
    const int64_t width = g.shape.width.output;
    g.tiles.ForEach(tiles, 1, [&](const OutputTile& tile) {
      MakeLine(in, tile.first_row);
      stage().epilogue().Apply(
          in, {tile.first_row * width, width, 0, tile.channels, tile.channels});
    });
    return absl::OkStatus();
  }

 private:
  void MakeLine(const RunContext& in, int64_t line) const {
    const ConvShape& shape = in.geometry<TransposeConvGeometry>().shape;
    const ConvAxis& width = shape.width;
    const int64_t y = line % shape.height.output + shape.height.pad;
    const PackedPhase* phases =
        &phases_[y % shape.height.stride * width.stride];
    for (int64_t start = 0; start < width.stride; ++start) {
      for (int64_t x = start; x < width.output;
           x += rows_per_call_ * width.stride) {
        const PixelRun run = {
            phases[(x + width.pad) % width.stride], line / shape.height.output,
            y / shape.height.stride, (x + width.pad) / width.stride,
            std::min((width.output - x - 1) / width.stride + 1,
                     rows_per_call_)};
        for (int64_t group = 0; group < shape.groups; ++group) {
          const SumTile tile = {
              (line * width.output + x) * shape.output_channels +
                  group * shape.group_outputs(),
              width.stride * shape.output_channels, run.count,
              shape.group_outputs(), run.image};
          run.phase.weights.group(group).Multiply(
              in, stage(), Gather(in, run, group), 0, tile, in.scratch);
        }
      }
    }
  }

  InputRows Gather(const RunContext& in, const PixelRun& run,
                   int64_t group) const {
    const auto& g = in.geometry<TransposeConvGeometry>();
    const ConvShape& shape = g.shape;
    const int64_t length = shape.group_inputs();
    const int64_t depth = GemmDepth(run.phase.weights.depth());
    int8_t* rows = static_cast<int8_t*>(in.scratch) + g.rows_at;
    std::memset(rows, stage().InputZeroPoint(in, run.image), run.count * depth);
    for (size_t t = 0; t < run.phase.taps.size(); ++t) {
      const int64_t y = run.row - run.phase.taps[t].rows_back;
      if (y < 0 || y >= shape.height.input) continue;
      const int64_t first = run.column - run.phase.taps[t].columns_back;
      const int64_t line =
          (run.image * shape.height.input + y) * shape.width.input;
      const int64_t end = std::min(first + run.count, shape.width.input);
      for (int64_t x = std::max<int64_t>(first, 0); x < end; ++x) {
        std::memcpy(rows + (x - first) * depth + t * length,
                    in.input(kProductInput).as<int8_t>() +
                        (line + x) * shape.input_channels + group * length,
                    length);
      }
    }
    return {rows, depth};
  }

  schema::TransposeConvT attrs_;
  std::vector<PackedPhase> phases_;
  int64_t depth_ = 0;  // The largest of the phases'.
  int64_t rows_per_call_ = 0;
};

std::vector<PackedPhase> SortTaps(const schema::TransposeConvT& attrs,
                                  int64_t height, int64_t width) {
  const int64_t down = attrs.height.stride();
  const int64_t across = attrs.width.stride();
  std::vector<PackedPhase> phases(down * across);
  for (int64_t index = 0; index < height * width; ++index) {
    const int64_t y = index / width * attrs.height.dilation();
    const int64_t x = index % width * attrs.width.dilation();
    phases[y % down * across + x % across].taps.push_back(
        {index, y / down, x / across});
  }
  return phases;
}

}  // namespace

KernelOr MakeInt8TransposeConv(const schema::TransposeConvT& attrs,
                               const PrepareContext& in, OutputStage stage) {
  const std::vector<int64_t> shape =
      *graph::StaticValues(in.shape(kProductWeights));
  const int64_t channels = shape[0];
  const int64_t length = shape[3];
  const Constant stored = Int8Weights(in);
  std::vector<PackedPhase> phases = SortTaps(attrs, shape[1], shape[2]);
  for (PackedPhase& phase : phases) {
    // A phase without taps gives the bias, through one weight that is zero.
    const int64_t depth = std::max<int64_t>(phase.taps.size() * length, 1);
    std::vector<int8_t> values(channels * depth, stage.weight_zero_point());
    std::string form = "taps";
    for (size_t t = 0; t < phase.taps.size(); ++t) {
      absl::StrAppend(&form, " ", phase.taps[t].index, "/", length);
      for (int64_t c = 0; c < channels; ++c) {
        std::copy_n(
            &stored
                 .as<int8_t>()[(c * shape[1] * shape[2] + phase.taps[t].index) *
                               length],
            length, &values[c * depth + t * length]);
      }
    }
    WEEBILL_ASSIGN_OR_RETURN(
        phase.weights,
        PackedWeights::Make(in, stage,
                            {values.data(), channels, depth, depth, 1},
                            attrs.groups, form));
  }
  return std::make_unique<Int8TransposeConvKernel>(attrs, std::move(stage),
                                                   std::move(phases));
}

}  // namespace weebill::ops
