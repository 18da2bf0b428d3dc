#include "ops/product/quantized/packed_weights.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ops/kernels/int8/arithmetic.h"
#include "ops/product/operands.h"
#include "ops/product/stored_weights.h"

namespace weebill::ops {
namespace {

constexpr double kInt8TermsPerNanosecond = 80;

// The input of one call should stay in the first cache, but too few rows would
// not repay the staging of the weights. Both limits suit every tile's height.
constexpr int64_t kInputsPerCall = 6 << 10;
constexpr int64_t kRowMultiple = 24;
constexpr int64_t kLeastRowsPerCall = 72;
constexpr int64_t kMostRowsPerCall = 192;
// Past this depth, scratch matters more.
constexpr int64_t kGreatDepth = 8 << 10;

}  // namespace

int64_t GemmDepth(int64_t depth) {
  return RoundUpTo(std::max<int64_t>(depth, 1), 4);
}

int64_t RowsPerCall(int64_t depth) {
  if (depth > kGreatDepth) return kRowMultiple;
  return std::clamp(
      kInputsPerCall / GemmDepth(depth) / kRowMultiple * kRowMultiple,
      kLeastRowsPerCall, kMostRowsPerCall);
}

ProductWork GemmWork(int tile_rows, int64_t rows, int64_t channels,
                     int64_t depth, int64_t groups) {
  // Reading the weights costs about as much as two more rows.
  return {
      .rows = rows,
      .channels = channels,
      .row_unit = tile_rows,
      .channel_unit = groups > 1 ? channels / groups : 2 * kInt8PanelChannels,
      .least_rows = 2 * kRowMultiple,
      .cost = ProductCost((rows + 2) * channels, depth + 4,
                          kInt8TermsPerNanosecond)};
}

void PackedMatrix::Multiply(const RunContext& in, const OutputStage& stage,
                            InputRows input, int64_t first, const SumTile& tile,
                            void* scratch) const {
  const ChannelTables own = stage.Tables(tables, channels, first);
  gemm->run({.rows = tile.rows,
             .channels = tile.channels,
             .depth = GemmDepth(depth),
             .input = input.data,
             .input_stride = input.stride,
             .weights = static_cast<const int8_t*>(weights) +
                        first / kInt8PanelChannels * panels().panel_bytes(),
             .weight_zero_point = stage.weight_zero_point(),
             .offsets = own.offsets,
             .output = stage.OutputOf(in, own, tile),
             .scratch = scratch});
  stage.Finish(in, own, tile);
}

absl::StatusOr<PackedWeights> PackedWeights::Make(const PrepareContext& in,
                                                  const OutputStage& stage,
                                                  const WeightMatrix& weights,
                                                  int64_t groups,
                                                  std::string_view form) {
  const int8_t zero_point = stage.weight_zero_point();
  const Int8GemmKernel* gemm = &ChooseInt8Gemm(in.isa(), true);
  if (gemm->adds_pairs)
    gemm = &ChooseInt8Gemm(in.isa(), PairsFit16Bits(weights, zero_point));

  const int64_t channels = weights.channels / groups;
  const auto group_at = [&](int64_t index) {
    WeightMatrix part = weights;
    part.data += index * channels * weights.channel_stride;
    part.channels = channels;
    return part;
  };
  PackedWeights packed;
  packed.first_ = {gemm, channels, weights.depth};
  const Int8Panels panels = packed.first_.panels();
  const auto pack = [&](void* block) {
    for (int64_t g = 0; g < groups; ++g) {
      panels.Pack(group_at(g), zero_point,
                  static_cast<int8_t*>(block) + g * panels.bytes());
    }
  };
  const std::string name = absl::StrCat(
      "int8 panels ", panels.group, " ", groups, "x", channels, "x",
      weights.depth, " ", int{zero_point}, " ", std::string(form));
  WEEBILL_ASSIGN_OR_RETURN(
      packed.weights_,
      in.Pack(kProductWeights, name, groups * panels.bytes(), pack));
  WEEBILL_RETURN_IF_ERROR(
      packed.FillTables(in, stage, groups, [&](int64_t group, int32_t* sums) {
        SumWeights(group_at(group), zero_point, sums);
      }));
  return packed;
}

absl::StatusOr<PackedWeights> PackedWeights::MakeWhole(const PrepareContext& in,
                                                       const OutputStage& stage,
                                                       int64_t channels,
                                                       bool channels_first,
                                                       int64_t groups) {
  const graph::Value& value = in.input(kProductWeights);
  const int64_t depth = ElementCount(value.type.shape).value() / channels;
  const int64_t own = channels / groups;
  const Int8GemmKernel& gemm = ChooseInt8Gemm(in.isa(), true);
  if (value.constant->layout != graph::Layout::kInt8Panels || !channels_first ||
      value.type.shape[0] != channels || gemm.adds_pairs ||
      gemm.depth_group != Int8Panels::kStoredGroup ||
      (groups > 1 && own % kInt8PanelChannels != 0)) {
    const Constant rows = Int8Weights(in);
    return Make(in, stage,
                {rows.as<int8_t>().data(), channels, depth,
                 channels_first ? depth : 1, channels_first ? 1 : channels},
                groups, channels_first ? "rows" : "columns");
  }
  PackedWeights packed;
  packed.first_ = {&gemm, own, depth};
  packed.weights_ = *value.constant;
  WEEBILL_RETURN_IF_ERROR(
      packed.FillTables(in, stage, groups, [&](int64_t group, int32_t* sums) {
        std::copy_n(StoredSums(value) + group * own, own, sums);
      }));
  return packed;
}

absl::Status PackedWeights::FillTables(
    const PrepareContext& in, const OutputStage& stage, int64_t groups,
    absl::FunctionRef<void(int64_t group, int32_t* sums)> sum) {
  const int64_t channels = first_.channels;
  table_bytes_ = stage.TableBytes(channels);
  const auto fill = [&](void* block) {
    for (int64_t g = 0; g < groups; ++g) {
      const ChannelTables tables = stage.Tables(
          static_cast<std::byte*>(block) + g * table_bytes_, channels);
      sum(g, tables.offsets);
      stage.Fill(tables, g * channels, channels, ConstantBias(in),
                 gemm().input_shift);
    }
  };
  WEEBILL_ASSIGN_OR_RETURN(tables_, in.NewWeights(groups * table_bytes_, fill));
  return absl::OkStatus();
}

PackedMatrix PackedWeights::group(int64_t index) const {
  PackedMatrix matrix = first_;
  matrix.weights =
      weights_.as<std::byte>().data() + index * first_.panels().bytes();
  matrix.tables = tables_.as<std::byte>().data() + index * table_bytes_;
  return matrix;
}

Constant Int8Weights(const NodeView& in) {
  Constant stored = RowMajor(in.input(kProductWeights));
  if (in.type(kProductWeights).element == ElementType::kInt8) return stored;
  std::vector<int8_t> wide(ElementCount(in.shape(kProductWeights)).value());
  for (size_t i = 0; i < wide.size(); ++i) {
    wide[i] = HalfByteAt(stored.as<int8_t>().data(), i);
  }
  return Constant::From(std::move(wide));
}

}  // namespace weebill::ops
