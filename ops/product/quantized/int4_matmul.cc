#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/int4_gemm.h"
#include "ops/product/quantized/matmul_kernel.h"
#include "ops/product/stored_weights.h"

namespace weebill::ops {
namespace {

struct Int4Weights {
  Int4Panels panels;
  int64_t blocks = 1;
  Constant values;
  Constant tables;
  Constant block_scales;  // Empty unless the scales are in blocks.
};

class Int4MatMulKernel final : public QuantizedMatMulKernel {
 public:
  Int4MatMulKernel(const schema::MatMulT& attrs, OutputStage stage,
                   const Int4GemmKernel& gemm, Int4Weights weights)
      : QuantizedMatMulKernel(attrs, std::move(stage)),
        gemm_(gemm),
        weights_(std::move(weights)) {}

  std::string_view name() const override { return gemm_.name; }

 private:
  int tile_rows() const override { return gemm_.tile_rows; }
  int64_t PaddedDepth(int64_t depth) const override {
    return RoundUpTo(depth, 8);
  }
  size_t ScratchBytes(int64_t rows, int64_t /*padded_depth*/) const override {
    return rows * weights_.blocks * sizeof(int32_t);
  }

  void Multiply(const RunContext& in, InputRows rows, int64_t /*b*/,
                int64_t first, const SumTile& tile) const override {
    const ChannelTables tables = stage().Tables(
        weights_.tables.data.get(), weights_.panels.channels, first);
    const std::span scales = weights_.block_scales.as<float>();
    gemm_.run(
        {.rows = tile.rows,
         .channels = tile.channels,
         .blocks = weights_.blocks,
         .block_depth = PaddedDepth(weights_.panels.depth) / weights_.blocks,
         .input = rows.data,
         .input_stride = rows.stride,
         .weights = weights_.values.as<int8_t>().data() +
                    first / kInt8PanelChannels * weights_.panels.panel_bytes(),
         .block_scales =
             scales.empty() ? nullptr : &scales[first * weights_.blocks],
         .offsets = tables.offsets,
         .output = stage().OutputOf(in, tables, tile),
         .scratch = static_cast<int32_t*>(in.scratch)});
    stage().Finish(in, tables, tile);
  }

  const Int4GemmKernel& gemm_;
  Int4Weights weights_;
};

absl::StatusOr<Constant> PackBlockScales(const PrepareContext& in,
                                         int64_t channels, int64_t blocks) {
  constexpr int64_t kWidth = kInt8PanelChannels;
  const std::vector<float>& scales =
      in.type(kProductWeights).quantization->scales;
  return in.NewWeights(
      RoundUpTo(channels, kWidth) * blocks * sizeof(float), [&](void* block) {
        for (int64_t i = 0; i < channels * blocks; ++i) {
          const int64_t channel = i / blocks;
          static_cast<float*>(
              block)[(channel / kWidth * blocks + i % blocks) * kWidth +
                     channel % kWidth] = scales[i];
        }
      });
}

}  // namespace

KernelOr MakeInt4MatMul(const schema::MatMulT& attrs, const PrepareContext& in,
                        OutputStage stage) {
  const graph::Value& value = in.input(kProductWeights);
  WeightMatrix matrix = RightOperand(in, attrs.transpose_b);
  const bool is_stored = value.constant->layout == graph::Layout::kInt4Panels &&
                         attrs.transpose_b && value.type.rank() == 2;
  const Constant source = is_stored ? *value.constant : RowMajor(value);
  matrix.data = source.as<int8_t>().data();
  const graph::Quantization* quantization =
      in.type(kProductWeights).quantization.get();
  const bool in_blocks =
      quantization != nullptr && quantization->block_size != 0;
  Int4Weights weights = {.panels = {matrix.channels, matrix.depth}};
  if (in_blocks) {
    weights.blocks = matrix.depth / quantization->block_size;
    WEEBILL_ASSIGN_OR_RETURN(
        weights.block_scales,
        PackBlockScales(in, matrix.channels, weights.blocks));
  }
  const auto pack = [&](void* block) {
    weights.panels.Pack(matrix, static_cast<int8_t*>(block));
  };
  const auto sum = [&](int32_t* sums) {
    if (!is_stored) return SumInt4Weights(matrix, value.type, sums);
    std::copy_n(StoredSums(value), matrix.channels, sums);
  };
  const auto fill_tables = [&](void* block) {
    const ChannelTables tables = stage.Tables(block, matrix.channels);
    if (!in_blocks) sum(tables.offsets);
    stage.Fill(tables, 0, matrix.channels, ConstantBias(in), /*input_shift=*/0);
    if (in_blocks) sum(tables.weight_sums);
  };
  const std::string form =
      absl::StrCat("int4 panels ", matrix.channels, "x", matrix.depth,
                   attrs.transpose_b ? " rows" : " columns");
  WEEBILL_ASSIGN_OR_RETURN(
      weights.values,
      is_stored ? source
                : in.Pack(kProductWeights, form, weights.panels.bytes(), pack));
  WEEBILL_ASSIGN_OR_RETURN(
      weights.tables,
      in.NewWeights(stage.TableBytes(matrix.channels), fill_tables));
  return std::make_unique<Int4MatMulKernel>(
      attrs, std::move(stage), ChooseRow(Int4GemmKernels(), in.isa()),
      std::move(weights));
}

}  // namespace weebill::ops
