#include "ops/reduce/fold_kernel.h"

#include <algorithm>
#include <string>
#include <utility>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/prepared_epilogue.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/reduce/reduce.h"

namespace weebill::ops {
namespace {

using enum schema::ReduceFunction;

// Up to this many rows are reduced in one step; more if they have one channel.
constexpr int64_t kMostDirectRows = 64;
constexpr int64_t kMostDirectRowsOfOne = 2048;
// Channels in a tile of the last step.
constexpr int64_t kChannelBlock = 256;
// Narrow rows are taken several at a time, until they are a multiple of this.
// It is the same for every ISA, so that sums have one order.
constexpr int64_t kWideChannels = 64;
// A band is about this many bytes, so that walking down it stays in cache.
constexpr int64_t kBandBytes = 16 * 1024;
constexpr int64_t kLeastBandRows = 16;
constexpr int64_t kMostBandRows = 256;

bool Sums(schema::ReduceFunction function) {
  return function == kSum || function == kMean;
}

// A long reduction takes two steps. The first reduces each band of rows, which
// threads share, to a few partial rows, and the last reduces those.
struct Geometry {
  int64_t outer;
  int64_t rows;
  int64_t channels;
  int64_t blocks;  // Of channels.
  float factor;

  int64_t bands = 0;      // None for a single step.
  int64_t group = 1;      // Rows that count as one wide row.
  int64_t band_rows = 0;  // Wide ones.
  int64_t partial_rows = 0;
};

void PlanBands(Geometry& g, int64_t element_size) {
  while (g.group * g.channels % kWideChannels != 0 &&
         g.group * g.channels < kChannelBlock &&
         2 * g.group * kLeastBandRows <= g.rows) {
    g.group *= 2;
  }
  const int64_t most_rows =
      std::clamp(kBandBytes / (g.group * g.channels * element_size),
                 kLeastBandRows, kMostBandRows);
  g.bands = DivideRoundingUp(g.rows / g.group, most_rows);
  g.band_rows = DivideRoundingUp(g.rows / g.group, g.bands);
  g.partial_rows = g.bands * g.group + g.rows % g.group;
}

class FoldKernel final : public Kernel {
 public:
  FoldKernel(schema::ReduceFunction function, int first_axis, int last_axis,
             PreparedEpilogue epilogue, const PrepareContext& in)
      : function_(function),
        first_axis_(first_axis),
        last_axis_(last_axis),
        epilogue_(std::move(epilogue)),
        result_(in.result()),
        partial_(in.type(0)),
        direct_(DirectFold(function, in)),
        to_partial_(direct_),
        from_partial_(direct_) {
    const FoldKernels& kernels = ChooseRow(FoldKernelTable(), in.isa());
    name_ = absl::StrCat("reduce ", kernels.name);
    if (direct_ == kernels.sum_int8) {
      partial_ = {ElementType::kFloat32};
      to_partial_ = kernels.sum_int8_to_float;
      from_partial_ = kernels.sum_float_to_int8;
    }
  }

  std::string_view name() const override { return name_; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    const Tensor& input = in.input(0);
    const reference::AroundAxes shape(input.shape, first_axis_, last_axis_);
    auto& g = in.NewGeometry<Geometry>();
    g.outer = shape.outer;
    g.rows = shape.extent;
    g.channels = shape.inner;
    g.blocks = DivideRoundingUp(g.channels, kChannelBlock);
    g.factor = reference::SumFactor(*input.encoding, result_,
                                    function_ == kMean ? g.rows : 1);
    Step last = {.tiles = g.outer * g.blocks,
                 .cost = input.size() / 16 + g.outer * 4};
    if (g.rows <= (g.channels == 1 ? kMostDirectRowsOfOne : kMostDirectRows))
      return last;

    PlanBands(g, ElementSize(input.element()));
    const int64_t partials = g.outer * g.partial_rows * g.channels;
    Steps steps = Step{.tiles = g.outer * g.bands, .cost = last.cost};
    last.cost = partials / 16;
    steps.Add(last);
    steps.shared_scratch = partials * ElementSize(partial_.element);
    return steps;
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<Geometry>();
    if (g.bands > 0 && in.step == 0) {
      for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
        FoldBand(in, tile / g.bands, tile % g.bands);
      }
      return absl::OkStatus();
    }
    if (g.blocks == 1) {
      Finish(in, {tiles.begin, tiles.end - tiles.begin, 0, g.channels});
      return absl::OkStatus();
    }
    for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
      const int64_t channel = tile % g.blocks * kChannelBlock;
      Finish(in, {tile / g.blocks, 1, channel,
                  std::min(kChannelBlock, g.channels - channel)});
    }
    return absl::OkStatus();
  }

 private:
  void FoldBand(const RunContext& in, int64_t outer, int64_t band) const {
    const auto& g = in.geometry<Geometry>();
    const auto fold = [&](int64_t row, int64_t partial_row, int64_t group,
                          int64_t count) {
      const Tensor& input = in.input(0);
      to_partial_({.input = ElementAt(input.data, *input.encoding,
                                      (outer * g.rows + row) * g.channels),
                   .output = ElementAt(
                       in.shared_scratch, partial_,
                       (outer * g.partial_rows + partial_row) * g.channels),
                   .channels = group * g.channels,
                   .columns = {count, group * g.channels},
                   .range = partial_.quantized() ? OutputRange{-128, 127}
                                                 : OutputRange{}});
    };
    const int64_t first = band * g.band_rows;
    fold(first * g.group, band * g.group, g.group,
         std::min(g.band_rows, g.rows / g.group - first));
    // The rows that make no whole group join the partial rows as they are.
    const int64_t loose = g.rows % g.group;
    if (band + 1 == g.bands && loose != 0)
      fold(g.rows - loose, g.bands * g.group, loose, 1);
  }

  // Gives a block of the output, seen as [outer, channels].
  void Finish(const RunContext& in, const Block& block) const {
    const auto& g = in.geometry<Geometry>();
    const Tensor& input = in.input(0);
    const bool direct = g.bands == 0;
    const int64_t rows = direct ? g.rows : g.partial_rows;
    const int64_t source =
        rows == 0 ? 0
                  : block.first_row * rows * g.channels + block.first_column;
    const int64_t begin = block.first_row * g.channels + block.first_column;
    (direct ? direct_ : from_partial_)(
        {.input = direct ? ElementAt(input.data, *input.encoding, source)
                         : ElementAt(in.shared_scratch, partial_, source),
         .output = ElementAt(in.output().data, result_, begin),
         .channels = block.columns,
         .windows = {block.rows, rows * g.channels},
         .output_stride = g.channels,
         .columns = {rows, g.channels},
         .offset = static_cast<float>(-g.rows * input.encoding->zero_point()),
         .factor = g.factor,
         .range = {epilogue_.min(), epilogue_.max(), result_.zero_point()}});
    epilogue_.ApplyToRange(in, begin, begin + block.rows * block.columns);
  }

  schema::ReduceFunction function_;
  int first_axis_;
  int last_axis_;
  PreparedEpilogue epilogue_;
  Encoding result_;
  Encoding partial_;
  FoldMicrokernel direct_;
  FoldMicrokernel to_partial_;
  FoldMicrokernel from_partial_;
  std::string name_;
};

}  // namespace

bool CanFold(schema::ReduceFunction function, const PrepareContext& in) {
  const Encoding& input = in.type(0);
  if (in.wants_reference() || input.element != in.result().element)
    return false;
  if (input.element != ElementType::kFloat32 &&
      !reference::IsPerTensorInt8(input))
    return false;
  if (function == kMinimum || function == kMaximum)
    return SameEncoding(input, in.result());
  return Sums(function);
}

FoldMicrokernel DirectFold(schema::ReduceFunction function,
                           const PrepareContext& in) {
  const FoldKernels& kernels = ChooseRow(FoldKernelTable(), in.isa());
  const bool int8 = in.type(0).quantized();
  if (Sums(function)) return int8 ? kernels.sum_int8 : kernels.sum;
  if (function == kMaximum)
    return int8 ? kernels.maximum_int8 : kernels.maximum;
  return int8 ? kernels.minimum_int8 : kernels.minimum;
}

KernelOr MakeFoldKernel(schema::ReduceFunction function, int first_axis,
                        int last_axis, const Epilogue& epilogue,
                        const PrepareContext& in) {
  WEEBILL_ASSIGN_OR_RETURN(
      PreparedEpilogue prepared,
      PreparedEpilogue::Make(epilogue, in, MicrokernelStages::kClamp));
  return std::make_unique<FoldKernel>(function, first_axis, last_axis,
                                      std::move(prepared), in);
}

}  // namespace weebill::ops
