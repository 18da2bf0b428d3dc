// MatMulNBits: floats times weights of a few bits, with a scale for each block.

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/onnx/families.h"
#include "ops/product/quantized/add_product.h"

namespace weebill::formats::onnx {
namespace {

// The weights of each column lie together, in whole blocks.
struct BlockWeights {
  int64_t blocks() const { return (depth + block_size - 1) / block_size; }
  int64_t Bytes(int64_t count) const { return (count * bits + 7) / 8; }
  // The lowest bits of a byte come first.
  int Field(const graph::Constant& packed, int64_t start, int64_t index) const {
    const int64_t bit = index * bits;
    return packed.as<uint8_t>()[start + bit / 8] >> bit % 8 & ((1 << bits) - 1);
  }

  int64_t columns;
  int64_t depth;
  int64_t bits;
  int64_t block_size;
  graph::Constant values;
  graph::Constant scales;
  // Without either, the zero point is half way up.
  std::optional<graph::Constant> packed_zero_points;
  std::optional<graph::Constant> float_zero_points;
};

absl::StatusOr<graph::Constant> BlockConstant(const LowerContext& op, int i,
                                              ElementType element,
                                              const Dim& count,
                                              std::string_view what) {
  if (op.is_constant(i) && op.element(i) == element &&
      ElementCount(op.shape(i)) == count) {
    return *op.builder().constant(op.input(i));
  }
  return Invalid(what, " are ", ToString(op.type(i)), ", but must be ",
                 count.ToString(), " constants of ",
                 graph::ElementName(element));
}

absl::StatusOr<BlockWeights> ReadBlockWeights(LowerContext& op) {
  BlockWeights w = {op.Int("N"), op.Int("K"), op.Int("bits", 4),
                    op.Int("block_size")};
  if (w.bits != 2 && w.bits != 4 && w.bits != 8) {
    return Unsupported("'bits' is ", w.bits, ", but must be 2, 4 or 8");
  }
  const auto [least, most] = std::minmax({w.columns, w.depth, w.block_size});
  if (least < 1 || most > graph::kMaxElements || w.block_size % 8 != 0) {
    return Invalid("N, K and the block size are ", w.columns, ", ", w.depth,
                   " and ", w.block_size, ", but must be from 1 to ",
                   graph::kMaxElements, ", and the last a multiple of 8");
  }
  const Dim blocks = Dim(w.columns) * w.blocks();
  WEEBILL_ASSIGN_OR_RETURN(
      w.values, BlockConstant(op, 1, ElementType::kUint8,
                              blocks * w.Bytes(w.block_size), "the weights"));
  WEEBILL_ASSIGN_OR_RETURN(w.scales, BlockConstant(op, 2, ElementType::kFloat32,
                                                   blocks, "the scales"));
  if (!op.has_input(3)) return w;
  const bool packed = op.element(3) == ElementType::kUint8;
  WEEBILL_ASSIGN_OR_RETURN(
      (packed ? w.packed_zero_points : w.float_zero_points),
      BlockConstant(op, 3, packed ? ElementType::kUint8 : ElementType::kFloat32,
                    packed ? Dim(w.columns) * w.Bytes(w.blocks()) : blocks,
                    "the zero points"));
  return w;
}

void ExpandColumn(const BlockWeights& w, int64_t column, float* reals) {
  for (int64_t block = 0; block < w.blocks(); ++block) {
    const int64_t index = column * w.blocks() + block;
    auto zero_point = static_cast<float>(1 << (w.bits - 1));
    if (w.float_zero_points)
      zero_point = w.float_zero_points->as<float>()[index];
    if (w.packed_zero_points) {
      zero_point = static_cast<float>(
          w.Field(*w.packed_zero_points, column * w.Bytes(w.blocks()), block));
    }
    const int64_t first = block * w.block_size;
    for (int64_t i = 0; i < std::min(w.block_size, w.depth - first); ++i) {
      const int stored = w.Field(w.values, index * w.Bytes(w.block_size), i);
      reals[first + i] = (static_cast<float>(stored) - zero_point) *
                         w.scales.as<float>()[index];
    }
  }
}

Term AddExpandedWeights(ops::GraphBuilder& builder, const BlockWeights& w) {
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant reals,
      builder.module().NewConstant(
          w.columns * w.depth * sizeof(float), [&](void* block) {
            for (int64_t column = 0; column < w.columns; ++column) {
              ExpandColumn(w, column,
                           static_cast<float*>(block) + column * w.depth);
            }
          }));
  return builder.AddConstant({ElementType::kFloat32, {w.columns, w.depth}},
                             std::move(reals));
}

Term AddInt4Weights(ops::GraphBuilder& builder, const BlockWeights& w) {
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant centred,
      builder.module().NewConstant(w.values.bytes, [&](void* block) {
        std::ranges::transform(w.values.as<uint8_t>(),
                               static_cast<uint8_t*>(block),
                               [](uint8_t pair) { return pair ^ 0x88; });
      }));
  const std::span scales = w.scales.as<float>();
  auto quantization = std::make_shared<graph::Quantization>(
      graph::Quantization{.scales = {scales.begin(), scales.end()},
                          .zero_points = std::vector<int32_t>(scales.size()),
                          .block_size = static_cast<int>(w.block_size)});
  return builder.AddConstant(
      {{ElementType::kInt4, std::move(quantization)}, {w.columns, w.depth}},
      std::move(centred));
}

absl::Status LowerMatMulNBits(LowerContext& op) {
  if (op.has_input(4)) return Unsupported("group indices are not supported");
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  WEEBILL_ASSIGN_OR_RETURN(const BlockWeights w, ReadBlockWeights(op));
  // At this level, the model lets its input be quantized to 8 bits.
  const bool in_integers = op.Int("accuracy_level") == 4 && w.bits == 4 &&
                           !op.has_input(3) && w.depth % w.block_size == 0 &&
                           w.block_size <= INT32_MAX;
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const ValueId weights,
                           in_integers ? AddInt4Weights(builder, w)
                                       : AddExpandedWeights(builder, w));
  return op.SetOutput(ops::AddProduct(
      builder, ops::MatMul{{.transpose_b = true}},
      {op.input(0), weights, op.input(5)}, {}, ops::DynamicRange::kAsymmetric));
}

constexpr Lowering kBlockMatMulRows[] = {
    {"com.microsoft.MatMulNBits",
     LowerMatMulNBits,
     {1, 1},
     {3, 3},
     "K! N! accuracy_level bits block_size!",
     "No group indices. Weights become float at load, except 4-bit ones in "
     "whole "
     "blocks, without zero points, at `accuracy_level` 4."},
};

}  // namespace

std::span<const Lowering> BlockMatMulLowerings() { return kBlockMatMulRows; }

}  // namespace weebill::formats::onnx
