#include <utility>

#include "ops/product/quantized/matmul_kernel.h"

namespace weebill::ops {
namespace {

class Int8MatMulBase : public QuantizedMatMulKernel {
 public:
  Int8MatMulBase(const schema::MatMulT& attrs, OutputStage stage,
                 const Int8GemmKernel& gemm)
      : QuantizedMatMulKernel(attrs, std::move(stage)), gemm_(gemm) {}

  std::string_view name() const final { return gemm_.name; }

 protected:
  const Int8GemmKernel& gemm() const { return gemm_; }

 private:
  int tile_rows() const final { return gemm_.tile_rows; }
  size_t ScratchBytes(int64_t rows, int64_t padded_depth) const final {
    return Int8GemmScratchFor(gemm_, rows, padded_depth).bytes;
  }

  const Int8GemmKernel& gemm_;
};

class Int8MatMulKernel final : public Int8MatMulBase {
 public:
  Int8MatMulKernel(const schema::MatMulT& attrs, OutputStage stage,
                   PackedWeights weights)
      : Int8MatMulBase(attrs, std::move(stage), weights.gemm()),
        weights_(std::move(weights)) {}

 private:
  void Multiply(const RunContext& in, InputRows rows, int64_t /*b*/,
                int64_t first, const SumTile& tile) const override {
    weights_.group(0).Multiply(in, stage(), rows, first, tile, in.scratch);
  }

  PackedWeights weights_;
};

// Its first step packs the right operand into shared scratch, with one matrix
// to a tile.
class Int8BatchMatMulKernel final : public Int8MatMulBase {
 public:
  using Int8MatMulBase::Int8MatMulBase;

  bool ReadsInput(int /*input*/) const override { return true; }

  Steps Plan(const PlanContext& in) const override {
    MatMulGeometry& g = NewGeometry(in);
    Steps steps = Step{.tiles = g.shape.b_matrices,
                       .cost = in.input(kProductWeights).size() / 8};
    steps.Add(PlanProduct(in, g));
    steps.shared_scratch = g.shape.b_matrices * MatrixBytes(g);
    return steps;
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    if (in.step == 1) return Int8MatMulBase::Run(in, tiles);
    for (int64_t b = tiles.begin; b < tiles.end; ++b) Pack(in, b);
    return absl::OkStatus();
  }

 private:
  Int8Panels PanelsOf(const MatMulGeometry& g) const {
    return {g.shape.columns, g.depth, gemm().depth_group};
  }
  size_t MatrixBytes(const MatMulGeometry& g) const {
    return PanelsOf(g).bytes() + stage().TableBytes(g.shape.columns);
  }
  // The panels, and then their tables.
  int8_t* BlockOf(const RunContext& in, int64_t b) const {
    return static_cast<int8_t*>(in.shared_scratch) +
           b * MatrixBytes(in.geometry<MatMulGeometry>());
  }

  void Pack(const RunContext& in, int64_t b) const {
    const auto& g = in.geometry<MatMulGeometry>();
    const MatMulShape& shape = g.shape;
    const WeightMatrix weights = {
        in.input(kProductWeights).as<int8_t>() +
            b * shape.depth * shape.columns,
        shape.columns, shape.depth,
        shape.depth == 0 ? 0 : shape.b_column_stride(), shape.b_depth_stride()};
    int8_t* block = BlockOf(in, b);
    const ChannelTables tables =
        stage().Tables(block + PanelsOf(g).bytes(), shape.columns);
    PanelsOf(g).Pack(weights, stage().weight_zero_point(), block);
    SumWeights(weights, stage().weight_zero_point(), tables.offsets);
    stage().Fill(
        tables, 0, shape.columns,
        in.has_input(kProductBias) ? in.input(kProductBias).data : nullptr,
        gemm().input_shift);
  }

  void Multiply(const RunContext& in, InputRows rows, int64_t b, int64_t first,
                const SumTile& tile) const override {
    const auto& g = in.geometry<MatMulGeometry>();
    const int8_t* block = BlockOf(in, b);
    const PackedMatrix matrix = {&gemm(), g.shape.columns, g.depth, block,
                                 block + PanelsOf(g).bytes()};
    matrix.Multiply(in, stage(), rows, first, tile, in.scratch);
  }
};

}  // namespace

KernelOr MakeInt8MatMul(const schema::MatMulT& attrs, const PrepareContext& in,
                        OutputStage stage) {
  WEEBILL_ASSIGN_OR_RETURN(
      PackedWeights weights,
      PackedWeights::MakeWhole(in, stage,
                               RightOperand(in, attrs.transpose_b).channels,
                               attrs.transpose_b));
  return std::make_unique<Int8MatMulKernel>(attrs, std::move(stage),
                                            std::move(weights));
}

KernelOr MakeInt8BatchMatMul(const schema::MatMulT& attrs,
                             const PrepareContext& in, OutputStage stage) {
  return std::make_unique<Int8BatchMatMulKernel>(
      attrs, std::move(stage),
      ChooseInt8Gemm(in.isa(), /*pairs_fit_16_bits=*/false));
}

}  // namespace weebill::ops
