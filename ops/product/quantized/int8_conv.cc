// Dense and grouped convolutions. Unless the images are already the rows of a
// matrix, each tile's windows are copied into such rows first.

#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/kernels/int8/arithmetic.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/quantized/packed_weights.h"
#include "ops/product/quantized/tuned_kernels.h"
#include "ops/product/window_runs.h"

namespace weebill::ops {
namespace {

// Copies runs of `kPiece` to twice as many bytes, as two pieces that may
// overlap.
template <int kPiece>
void CopyShortRuns(const void* const* runs, int64_t count, int64_t start,
                   int64_t length, int8_t* to, int64_t stride) {
  const int64_t second = length - kPiece;
  for (int64_t i = 0; i < count; ++i, to += stride) {
    const int8_t* from = static_cast<const int8_t*>(runs[i]) + start;
    std::memcpy(to, from, kPiece);
    std::memcpy(to + second, from + second, kPiece);
  }
}

void CopyLongRuns(const void* const* runs, int64_t count, int64_t start,
                  int64_t length, int8_t* to, int64_t stride) {
  for (int64_t i = 0; i < count; ++i, to += stride) {
    std::memcpy(to, static_cast<const int8_t*>(runs[i]) + start, length);
  }
}

auto RunCopier(int64_t length) {
  if (length > 64) return CopyLongRuns;
  if (length > 32) return CopyShortRuns<32>;
  if (length > 16) return CopyShortRuns<16>;
  if (length > 8) return CopyShortRuns<8>;
  if (length > 4) return CopyShortRuns<4>;
  return length > 1 ? CopyShortRuns<2> : CopyShortRuns<1>;
}

struct ConvGeometry {
  ConvShape shape;
  WindowRuns runs;
  ProductTiles tiles;
  bool gathers;
  // Where these start in scratch, which the microkernel's own begins.
  size_t rows_at;
  size_t runs_at;
};

class Int8ConvKernel final : public PackedKernel<ConvGeometry> {
 public:
  Int8ConvKernel(const schema::ConvT& attrs, OutputStage stage,
                 PackedWeights weights)
      : PackedKernel(std::move(stage)),
        attrs_(attrs),
        weights_(std::move(weights)),
        depth_(GemmDepth(weights_.depth())),
        rows_per_call_(RowsPerCall(depth_)) {}

  std::string_view name() const override { return weights_.gemm().name; }

  Steps Plan(const PlanContext& in) const override {
    auto& g = in.NewGeometry<ConvGeometry>();
    g.shape = BindShape(attrs_, in);
    const int64_t pixels = g.shape.output_pixels();
    g.tiles = {GemmWork(weights_.gemm().tile_rows, pixels,
                        g.shape.output_channels, depth_, g.shape.groups),
               in.threads};
    const int64_t rows = std::min(pixels, rows_per_call_);
    g.rows_at = Int8GemmScratchFor(weights_.gemm(), rows, depth_).bytes;
    g.gathers = !IsPointwise(g.shape) || weights_.depth() != depth_;
    if (!g.gathers) return g.tiles.step(g.rows_at);
    g.runs = {g.shape, 1};
    g.runs_at = RoundUpTo(g.rows_at + rows * depth_, kScratchAlignment);
    return g.tiles.step(g.runs_at + g.runs.ScratchBytes(rows));
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<ConvGeometry>();
    // Images with scales of their own are multiplied one by one.
    const int64_t image_pixels =
        stage().has_input_scales()
            ? g.shape.height.output * g.shape.width.output
            : g.shape.output_pixels();
    g.tiles.ForEach(tiles, rows_per_call_, [&](const OutputTile& tile) {
      ForEachBlock(tile.first_row, tile.rows, image_pixels,
                   [&](int64_t image, int64_t first, int64_t count) {
                     Convolve(in, tile, image, image * image_pixels + first,
                              count);
                   });
      stage().epilogue().Apply(in, tile);
    });
    return absl::OkStatus();
  }

 private:
  // Makes `count` pixels from `pixel` on, in the channels of `tile`.
  void Convolve(const RunContext& in, const OutputTile& tile, int64_t image,
                int64_t pixel, int64_t count) const {
    const auto& g = in.geometry<ConvGeometry>();
    const int8_t* images = in.input(kProductInput).as<int8_t>();
    auto* scratch = static_cast<int8_t*>(in.scratch);
    const void* const* runs = nullptr;
    if (g.gathers) {
      runs =
          g.runs.Gather(images, pixel, count, stage().InputZeroPoint(in, image),
                        scratch + g.runs_at);
    }
    const int64_t group_outputs = g.shape.group_outputs();
    ForEachBlock(
        tile.first_channel, tile.channels, group_outputs,
        [&](int64_t group, int64_t first, int64_t channels) {
          const int64_t start = group * g.shape.group_inputs();
          const InputRows rows =
              g.gathers
                  ? CopyWindows(g.runs, runs, count, start, scratch + g.rows_at)
                  : InputRows{images + pixel * g.shape.input_channels + start,
                              g.shape.input_channels};
          const int64_t corner =
              pixel * tile.row_length + group * group_outputs + first;
          weights_.group(group).Multiply(
              in, stage(), rows, first,
              {corner, tile.row_length, count, channels, image}, scratch);
        });
  }

  InputRows CopyWindows(const WindowRuns& layout, const void* const* runs,
                        int64_t count, int64_t start, int8_t* rows) const {
    const int64_t length = layout.run_length();
    const auto copy = RunCopier(length);
    for (int64_t run = 0; run < layout.runs(); ++run) {
      copy(runs + run * count, count, start, length, rows + run * length,
           depth_);
    }
    return {rows, depth_};
  }

  schema::ConvT attrs_;
  PackedWeights weights_;
  int64_t depth_;
  int64_t rows_per_call_;
};

}  // namespace

KernelOr MakeInt8Conv(const schema::ConvT& attrs, const PrepareContext& in,
                      OutputStage stage) {
  WEEBILL_ASSIGN_OR_RETURN(
      PackedWeights weights,
      PackedWeights::MakeWhole(in, stage, in.shape(kProductWeights)[0].value(),
                               /*channels_first=*/true, attrs.groups));
  return std::make_unique<Int8ConvKernel>(attrs, std::move(stage),
                                          std::move(weights));
}

}  // namespace weebill::ops
