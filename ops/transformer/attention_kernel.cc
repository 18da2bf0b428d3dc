// A thread packs one head's keys and values, and then takes its queries a block
// at a time, so only a few rows of scores ever exist.

#include "ops/transformer/attention_kernel.h"

#include <algorithm>
#include <limits>
#include <string>

#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/kernels/transformer/attention.h"
#include "ops/reference/watch.h"

namespace weebill::ops {
namespace {

using reference::AttentionOperands;
using reference::AttentionShape;

// The rows of scores that exist at once. Whole tiles for every microkernel.
constexpr int64_t kQueryBlock = 48;
// The keys in one product with the values, so that a panel stays in cache.
constexpr int64_t kKeyBlock = 256;
// Fewer queries than this do not repay packing.
constexpr int64_t kFewestQueriesToPack = 4;
constexpr int64_t kAttentionTilesPerThread = 3;

int64_t InWholePanels(int64_t count) {
  return FloatPanelCount(count) * kFloatPanelWidth;
}

// The scratch holds the scores, and then what is packed.
struct AttentionGeometry {
  AttentionShape shape;
  bool packs;
  int64_t blocks;  // Of queries, in a head.
  int64_t parts;   // The tiles in a head.
  int64_t score_stride;
  int64_t packed_keys;  // Offsets, in floats.
  int64_t packed_values;
};

// Some rows of one head.
struct QueryRows {
  int64_t batch;
  int64_t head;
  int64_t first;
  int64_t count;
};

// One call of `Run`.
class AttentionRun {
 public:
  AttentionRun(const schema::AttentionT& attrs, const FloatGemmKernel& gemm,
               const AttentionKernels& kernels, const RunContext& in)
      : attrs_(attrs),
        gemm_(gemm),
        kernels_(kernels),
        geometry_(in.geometry<AttentionGeometry>()),
        shape_(geometry_.shape),
        operands_(AttentionOperandsOf(in)),
        scratch_(static_cast<float*>(in.scratch)) {}

  // A tile's blocks are spread out, since causal ones differ in cost.
  void Tile(int64_t tile) {
    const int64_t matrix = tile / geometry_.parts;
    QueryRows rows = {matrix / shape_.heads, matrix % shape_.heads};
    Select(rows.batch, rows.head);
    for (int64_t block = tile % geometry_.parts; block < geometry_.blocks;
         block += geometry_.parts) {
      rows.first = block * kQueryBlock;
      rows.count = std::min(kQueryBlock, shape_.queries - rows.first);
      Attend(rows);
    }
  }

 private:
  // Finds a head's keys and values, and packs them unless the last had the
  // same.
  void Select(int64_t batch, int64_t head) {
    const float* keys = operands_.key + shape_.key.IndexOf(batch, head, 0);
    const float* values =
        operands_.value + shape_.value.IndexOf(batch, head, 0);
    if (geometry_.packs && keys != keys_) {
      PackFloatPanels(
          {keys, shape_.keys, shape_.depth, shape_.key.row_stride, 1},
          scratch_ + geometry_.packed_keys, shape_.depth * kFloatPanelWidth);
    }
    if (geometry_.packs && values != values_) {
      PackFloatPanels(
          {values, shape_.value_depth, shape_.keys, 1, shape_.value.row_stride},
          scratch_ + geometry_.packed_values, shape_.keys * kFloatPanelWidth);
    }
    keys_ = keys;
    values_ = values;
  }

  void Attend(const QueryRows& rows) const {
    const int64_t visible = shape_.visible + rows.first;
    const int64_t keys =
        std::clamp<int64_t>(visible + rows.count - 1, 1, shape_.keys);
    MultiplyByKeys(rows, keys);
    float factors[kQueryBlock];
    kernels_.exponentiate({.scores = scratch_,
                           .stride = geometry_.score_stride,
                           .rows = rows.count,
                           .keys = keys,
                           .scale = attrs_.scale,
                           .mask = OperandOf(operands_.mask, shape_.mask, rows),
                           .bias = OperandOf(operands_.bias, shape_.bias, rows),
                           .masked_score = attrs_.masked_score,
                           .bias_before_mask = attrs_.bias_before_mask,
                           .nan_to_zero = attrs_.nan_to_zero,
                           .visible = visible,
                           .factors = factors});
    float* output = operands_.output +
                    shape_.output.IndexOf(rows.batch, rows.head, rows.first);
    MultiplyByValues(rows.count, keys, output);
    kernels_.scale_rows(output, shape_.output.row_stride, rows.count,
                        shape_.value_depth, factors);
  }

  template <typename T>
  static ScoreOperand<T> OperandOf(const T* data,
                                   const reference::HeadLayout& layout,
                                   const QueryRows& rows) {
    if (data == nullptr) return {};
    return {data + layout.IndexOf(rows.batch, rows.head, rows.first),
            layout.row_stride, layout.column_stride};
  }

  static FloatGemm Product(int64_t rows, int64_t channels, int64_t depth,
                           const float* input, int64_t input_stride) {
    return {.rows = rows,
            .channels = channels,
            .runs = 1,
            .run_length = depth,
            .input = input,
            .input_stride = input_stride,
            .min = -std::numeric_limits<float>::infinity(),
            .max = std::numeric_limits<float>::infinity()};
  }

  void MultiplyByKeys(const QueryRows& rows, int64_t keys) const {
    const float* queries =
        operands_.query +
        shape_.query.IndexOf(rows.batch, rows.head, rows.first);
    if (geometry_.packs) {
      FloatGemm product = Product(rows.count, keys, shape_.depth, queries,
                                  shape_.query.row_stride);
      product.weights = scratch_ + geometry_.packed_keys;
      product.weights_stride = shape_.depth * kFloatPanelWidth;
      product.output = scratch_;
      product.output_stride = geometry_.score_stride;
      gemm_.multiply(product);
      return;
    }
    // The keys are the rows, and one query is the only channel.
    FloatGemm product =
        Product(keys, 1, shape_.depth, keys_, shape_.key.row_stride);
    product.output_stride = 1;
    for (int64_t row = 0; row < rows.count; ++row) {
      product.weights = queries + row * shape_.query.row_stride;
      product.output = scratch_ + row * geometry_.score_stride;
      gemm_.dot(product);
    }
  }

  void MultiplyByValues(int64_t rows, int64_t keys, float* output) const {
    const int64_t stride = shape_.output.row_stride;
    if (!geometry_.packs) {
      for (int64_t row = 0; row < rows; ++row) {
        kernels_.weighted_sum(scratch_ + row * geometry_.score_stride, values_,
                              shape_.value.row_stride, keys, shape_.value_depth,
                              output + row * stride);
      }
      return;
    }
    for (int64_t first = 0; first < keys; first += kKeyBlock) {
      FloatGemm product =
          Product(rows, shape_.value_depth, std::min(kKeyBlock, keys - first),
                  scratch_ + first, geometry_.score_stride);
      product.weights =
          scratch_ + geometry_.packed_values + first * kFloatPanelWidth;
      product.weights_stride = shape_.keys * kFloatPanelWidth;
      product.residual = first == 0 ? nullptr : output;
      product.residual_stride = stride;
      product.output = output;
      product.output_stride = stride;
      gemm_.multiply(product);
    }
  }

  const schema::AttentionT& attrs_;
  const FloatGemmKernel& gemm_;
  const AttentionKernels& kernels_;
  const AttentionGeometry& geometry_;
  const AttentionShape& shape_;
  AttentionOperands operands_;
  float* scratch_;
  const float* keys_ = nullptr;
  const float* values_ = nullptr;
};

class TiledAttentionKernel final : public Kernel {
 public:
  TiledAttentionKernel(const schema::AttentionT& attrs, Isa isa)
      : attrs_(attrs),
        gemm_(ChooseRow(FloatGemmKernels(), isa)),
        kernels_(ChooseRow(AttentionKernelTable(), isa)),
        name_(absl::StrCat("attention ", kernels_.name)) {}

  std::string_view name() const override { return name_; }
  size_t geometry_bytes() const override { return sizeof(AttentionGeometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<AttentionGeometry>();
    const AttentionShape& shape = geometry.shape = BindAttention(attrs_, in);
    if (shape.keys == 0) return Step{};
    const int64_t matrices = shape.batch * shape.heads;
    // Each head also reads its keys and values once, which costs a few rows.
    const auto cost = static_cast<int64_t>(std::min(
        static_cast<double>(matrices * (shape.queries + 6)) *
            static_cast<double>(shape.keys) *
            static_cast<double>(shape.depth + shape.value_depth + 24) / 40,
        1e15));
    const int64_t wanted = std::max<int64_t>(
        in.threads == 1 ? 1 : in.threads * kAttentionTilesPerThread,
        cost / kLongestTileCost);
    geometry.packs = shape.queries >= kFewestQueriesToPack;
    geometry.blocks = (shape.queries + kQueryBlock - 1) / kQueryBlock;
    geometry.parts = std::min(geometry.blocks, (wanted - 1) / matrices + 1);
    // An odd number of cache lines, so that rows do not evict each other.
    geometry.score_stride = InWholePanels(shape.keys) | kFloatPanelWidth;
    geometry.packed_keys =
        std::min(shape.queries, kQueryBlock) * geometry.score_stride;
    geometry.packed_values =
        geometry.packed_keys + InWholePanels(shape.keys) * shape.depth;
    const int64_t floats =
        geometry.packs ? geometry.packed_values +
                             InWholePanels(shape.value_depth) * shape.keys
                       : geometry.packed_keys;
    return Step{.tiles = matrices * geometry.parts,
                .cost = cost,
                .scratch_per_thread = floats * sizeof(float)};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    WEEBILL_RETURN_IF_ERROR(CheckAttentionStrides(in));
    if (in.geometry<AttentionGeometry>().shape.keys == 0) {
      std::fill_n(in.output().as<float>(), in.output().size(), 0.0F);
      return absl::OkStatus();
    }
    AttentionRun run(attrs_, gemm_, kernels_, in);
    for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) run.Tile(tile);
    return absl::OkStatus();
  }

 private:
  schema::AttentionT attrs_;
  const FloatGemmKernel& gemm_;
  const AttentionKernels& kernels_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Kernel> MakeAttentionKernel(const schema::AttentionT& attrs,
                                            Isa isa) {
  return std::make_unique<TiledAttentionKernel>(attrs, isa);
}

}  // namespace weebill::ops
