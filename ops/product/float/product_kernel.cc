#include "ops/product/float/product_kernel.h"

#include <algorithm>

#include "ops/product/operands.h"

namespace weebill::ops {
namespace {

constexpr double kTermsPerNanosecond = 32;
// With fewer rows, the time goes on reading the weights.
constexpr int64_t kMemoryBoundRows = 6;

// Small weights stay in the first cache, beside a piece's input and output.
// Larger ones are read again for each piece, so pieces grow to suit the second.
constexpr int64_t kSmallWeights = 4 << 10;
struct PieceSize {
  int64_t floats;
  int64_t least_rows;
};
constexpr PieceSize kWithSmallWeights = {5 << 10, 24};
constexpr PieceSize kWithLargeWeights = {40 << 10, 96};
constexpr int64_t kMostPieceRows = 480;
constexpr int64_t kPieceRowUnit = 24;  // Whole tiles of 4, 6 and 8 rows.

}  // namespace

absl::StatusOr<FloatProductKernel::Parts> FloatProductKernel::Parts::Make(
    const PrepareContext& in, const Epilogue& epilogue,
    absl::StatusOr<FloatWeights> weights, MicrokernelStages able) {
  Parts parts = {.gemm = &ChooseRow(FloatGemmKernels(), in.isa())};
  WEEBILL_ASSIGN_OR_RETURN(parts.weights, std::move(weights));
  WEEBILL_ASSIGN_OR_RETURN(parts.epilogue,
                           PreparedEpilogue::Make(epilogue, in, able));
  return parts;
}

absl::Status FloatProductKernel::Run(const RunContext& in,
                                     TileRange tiles) const {
  const auto& pieces = in.geometry<Pieces>();
  if (weights().IsPackingStep(in)) {
    weights().RunPackingStep(in, pieces.layout, tiles);
    return absl::OkStatus();
  }
  pieces.tiles.ForEach(tiles, pieces.most_rows, [&](const OutputTile& piece) {
    Compute(in, piece);
    ApplyEpilogue(in, piece);
  });
  return absl::OkStatus();
}

Aliasing FloatProductKernel::aliasing() const {
  // Each element of a residual is read just before its place is written.
  const int residual = epilogue().residual_input();
  if (residual < 0) return {};
  return {.in_place_inputs = {residual}};
}

void FloatProductKernel::SplitGemm(Pieces& pieces, int64_t rows, int64_t depth,
                                   int64_t groups, int threads) const {
  const int64_t channels = groups * pieces.layout.channels;
  const PieceSize& size =
      depth * channels <= kSmallWeights ? kWithSmallWeights : kWithLargeWeights;
  pieces.most_rows = std::clamp(size.floats / (groups * depth + channels),
                                size.least_rows, kMostPieceRows) /
                     kPieceRowUnit * kPieceRowUnit;

  ProductWork work = {
      .rows = rows,
      .channels = channels,
      .row_unit = 4,
      .channel_unit = rows == 1 ? 4 * kFloatPanelWidth : parts_.gemm->channels,
      .least_rows = size.least_rows / 2,
      .cost = ProductCost(std::max(rows, kMemoryBoundRows) * channels, depth,
                          kTermsPerNanosecond)};
  if (groups > 1) work.channel_unit = pieces.layout.channels;
  pieces.tiles = ProductTiles(work, threads);
}

void FloatProductKernel::Multiply(const RunContext& in, FloatGemm& gemm,
                                  const OutputTile& part,
                                  const WeightsCorner& corner,
                                  int64_t row_step) const {
  const FloatWeightLayout& layout = in.geometry<Pieces>().layout;
  const int64_t offset = part.first_row * part.row_length + part.first_channel;
  gemm.rows = part.rows;
  gemm.channels = part.channels;
  gemm.weights = weights().packed(in) +
                 layout.OffsetOf(corner.matrix, corner.channel, corner.index);
  gemm.weights_stride = layout.stride();
  gemm.bias = weights().bias(in, part.first_channel);
  if (const int index = epilogue().residual_input(); index >= 0) {
    const int64_t length = part.row_length - epilogue().residual_short_by();
    const int64_t count = std::min(length - part.first_channel, part.channels);
    gemm.residual = count <= 0
                        ? nullptr
                        : in.input(index).as<float>() +
                              part.first_row * length + part.first_channel;
    gemm.residual_stride = row_step * length;
    gemm.residual_short_by = part.channels - count;
  }
  gemm.slopes = epilogue().slopes(part.first_channel);
  gemm.output = in.output().as<float>() + offset;
  gemm.output_stride = row_step * part.row_length;
  gemm.min = epilogue().min();
  gemm.max = epilogue().max();
  const bool in_panels = layout.form == FloatWeightLayout::Form::kPanels;
  (in_panels ? parts_.gemm->multiply : parts_.gemm->dot)(gemm);
}

void FloatProductKernel::MultiplyGroups(const RunContext& in, FloatGemm& gemm,
                                        const OutputTile& part, int64_t index,
                                        int64_t row_step) const {
  const int64_t outputs = in.geometry<Pieces>().layout.channels;
  ForEachBlock(part.first_channel, part.channels, outputs,
               [&](int64_t group, int64_t first, int64_t count) {
                 OutputTile columns = part;
                 columns.first_channel = group * outputs + first;
                 columns.channels = count;
                 gemm.run_offset = group * gemm.run_length;
                 Multiply(in, gemm, columns, {group, first, index}, row_step);
               });
}

FloatWeightLayout ConvWeightLayout(const PrepareContext& in, int64_t groups,
                                   int64_t run_length) {
  const Shape& shape = in.shape(kProductWeights);
  const int64_t channels = shape[0].value() / groups;
  return {.form = FloatWeightLayout::GemmForm(channels, run_length),
          .matrices = groups,
          .channels = channels,
          .depth = shape[1].value() * shape[2].value() * shape[3].value()};
}

}  // namespace weebill::ops
