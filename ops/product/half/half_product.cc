#include "ops/product/half/half_product.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "memory/block.h"
#include "ops/elementwise/prepared_epilogue.h"
#include "ops/kernels/half/half_gemm.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/half/half_weights.h"
#include "ops/product/operands.h"
#include "ops/product/tiling.h"
#include "ops/product/window_runs.h"

namespace weebill::ops {
namespace {

constexpr double kHalfTermsPerNanosecond = 56;
// With fewer rows, the time goes on reading the weights.
constexpr int64_t kHalfMemoryBoundRows = 6;
// The rows that are converted, and then multiplied by every panel.
constexpr int64_t kHalfPieceRows = 64;

// Compares the work on one row, in units of one vector multiply-add. A
// Cortex-A76 does two of those in a cycle, and converts four numbers in two.
bool HalfPays(const HalfMatrix& matrix, int64_t runs) {
  constexpr int64_t kCostToStartRun = 8;
  constexpr double kLeastGain = 1.15;
  const int64_t depth = PaddedHalfDepth(matrix.depth);
  const int64_t blocks = (depth + kHalfBlockDepth - 1) / kHalfBlockDepth;
  const int64_t narrowing = matrix.depth + runs * kCostToStartRun;
  const int64_t widening = blocks * kHalfPanelWidth;
  const int64_t in_half = narrowing + matrix.panels() * (2 * depth + widening);
  const int64_t in_float = (matrix.channels + 3) / 4 * matrix.depth;
  return static_cast<double>(in_float) >=
         kLeastGain * static_cast<double>(in_half);
}

bool HasConstantWeights(const PrepareContext& in) {
  return !in.wants_reference() && in.constant(kProductWeights) != nullptr &&
         HasWeights(in);
}

HalfMatrix MatrixOfFilters(const PrepareContext& in) {
  const Shape& shape = in.shape(kProductWeights);
  return {shape[0].value(), (shape[1] * shape[2] * shape[3]).value(), true};
}

HalfMatrix MatrixOfOperand(const MatMul& product, const PrepareContext& in) {
  const Shape& shape = in.shape(kProductWeights);
  const bool transposed = product.attrs.transpose_b;
  return {shape[shape.size() - (transposed ? 2 : 1)].value(),
          shape[shape.size() - (transposed ? 1 : 2)].value(), transposed};
}

// Converts the input of each piece of the output into scratch, a window in each
// row, and multiplies that.
class HalfProductKernel final : public Kernel {
 public:
  struct Parts {
    const HalfGemmKernel* gemm;
    HalfMatrix matrix;
    std::optional<schema::ConvT> conv;
    Constant weights;
    PreparedEpilogue epilogue;
  };

  static KernelOr Make(Parts parts, const Epilogue& epilogue,
                       const PrepareContext& in) {
    WEEBILL_ASSIGN_OR_RETURN(parts.weights,
                             PackHalfWeights(in, *parts.gemm, parts.matrix));
    WEEBILL_ASSIGN_OR_RETURN(
        parts.epilogue,
        PreparedEpilogue::Make(epilogue, in,
                               MicrokernelStages::kResidualThenClamp));
    return std::make_unique<HalfProductKernel>(std::move(parts));
  }

  explicit HalfProductKernel(Parts parts) : parts_(std::move(parts)) {}

  std::string_view name() const override { return parts_.gemm->name; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }
  bool ReadsInput(int input) const override { return input != kProductWeights; }

  Aliasing aliasing() const override {
    // Each element of a residual is read before its place is written.
    const int residual = parts_.epilogue.residual_input();
    if (residual < 0) return {};
    return {.in_place_inputs = {residual}};
  }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<Geometry>();
    const auto [channels, depth, channels_first] = parts_.matrix;
    const int64_t rows = ElementCount(in.output().shape) / channels;
    geometry.tiles = ProductTiles(
        {.rows = rows,
         .channels = channels,
         .row_unit = parts_.gemm->rows,
         .channel_unit = kHalfPanelWidth,
         .least_rows = kHalfPieceRows / 2,
         .cost = ProductCost(std::max(rows, kHalfMemoryBoundRows) * channels,
                             depth, kHalfTermsPerNanosecond)},
        in.threads);
    const int64_t piece_rows = std::min(rows, kHalfPieceRows);
    geometry.halves_bytes =
        memory::AlignUp(piece_rows * PaddedHalfDepth(depth) * sizeof(Half));
    size_t scratch = geometry.halves_bytes;
    if (parts_.conv) {
      const ConvShape shape = BindShape(*parts_.conv, in);
      if (!IsPointwise(shape)) {
        scratch += geometry.windows.emplace(shape, sizeof(float))
                       .ScratchBytes(piece_rows);
      }
    }
    return geometry.tiles.step(scratch);
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& geometry = in.geometry<Geometry>();
    geometry.tiles.ForEach(tiles, kHalfPieceRows, [&](const OutputTile& piece) {
      NarrowInput(in, piece);
      Multiply(in, piece);
      parts_.epilogue.Apply(in, piece);
    });
    return absl::OkStatus();
  }

 private:
  struct Geometry {
    ProductTiles tiles;
    // Scratch has the converted rows, and then what `windows` needs.
    size_t halves_bytes = 0;
    std::optional<WindowRuns> windows;  // None for a plain matrix.
  };

  void NarrowInput(const RunContext& in, const OutputTile& piece) const {
    const auto& geometry = in.geometry<Geometry>();
    const Tensor& input = in.input(kProductInput);
    HalfNarrowing narrowing = {.rows = piece.rows,
                               .runs = 1,
                               .run_length = parts_.matrix.depth,
                               .output = static_cast<Half*>(in.scratch)};
    if (geometry.windows) {
      narrowing.runs = geometry.windows->runs();
      narrowing.run_length = geometry.windows->run_length();
      narrowing.run_table = geometry.windows->Gather(
          input.data, piece.first_row, piece.rows, /*fill=*/0,
          static_cast<std::byte*>(in.scratch) + geometry.halves_bytes);
    } else {
      narrowing.input =
          input.as<float>() + piece.first_row * parts_.matrix.depth;
    }
    parts_.gemm->narrow(narrowing);
  }

  void Multiply(const RunContext& in, const OutputTile& piece) const {
    const int64_t depth = PaddedHalfDepth(parts_.matrix.depth);
    const int64_t offset =
        piece.first_row * piece.row_length + piece.first_channel;
    HalfGemm gemm = {.rows = piece.rows,
                     .channels = piece.channels,
                     .depth = depth,
                     .input = static_cast<const Half*>(in.scratch),
                     .weights = parts_.weights.as<Half>().data() +
                                piece.first_channel * depth,
                     .output = in.output().as<float>() + offset,
                     .output_stride = piece.row_length,
                     .min = parts_.epilogue.min(),
                     .max = parts_.epilogue.max()};
    if (in.has_input(kProductBias)) {
      gemm.bias = in.input(kProductBias).as<float>() + piece.first_channel;
    }
    if (const int residual = parts_.epilogue.residual_input(); residual >= 0) {
      gemm.residual = in.input(residual).as<float>() + offset;
    }
    parts_.gemm->multiply(gemm);
  }

  Parts parts_;
};

}  // namespace

bool SuitsHalf(const Conv& conv, const PrepareContext& in) {
  // Winograd saves about as much, and rounds less.
  if (conv.half_gemm == nullptr || !HasConstantWeights(in) ||
      conv.attrs.groups != 1 || SuitsWinograd(conv, in)) {
    return false;
  }
  const Shape& filters = in.shape(kProductWeights);
  const int64_t runs =
      filters[1].value() *
      (conv.attrs.width.dilation() == 1 ? 1 : filters[2].value());
  return HalfPays(MatrixOfFilters(in), runs) && WeightsFitHalf(in);
}

bool SuitsHalf(const MatMul& product, const PrepareContext& in) {
  if (product.half_gemm == nullptr || !HasConstantWeights(in) ||
      product.attrs.transpose_a) {
    return false;
  }
  const HalfMatrix matrix = MatrixOfOperand(product, in);
  const bool is_one_matrix = graph::ElementCount(in.shape(kProductWeights)) ==
                             matrix.channels * matrix.depth;
  return is_one_matrix && HalfPays(matrix, /*runs=*/1) && WeightsFitHalf(in);
}

KernelOr PrepareHalf(const Conv& conv, const PrepareContext& in) {
  return HalfProductKernel::Make(
      {conv.half_gemm, MatrixOfFilters(in), conv.attrs}, conv.epilogue, in);
}

KernelOr PrepareHalf(const MatMul& product, const PrepareContext& in) {
  return HalfProductKernel::Make(
      {product.half_gemm, MatrixOfOperand(product, in)}, product.epilogue, in);
}

}  // namespace weebill::ops
