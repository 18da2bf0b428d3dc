#include "ops/elementwise/prepared_epilogue.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "ops/elementwise/maps/binary_map.h"
#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/maps/unary_map.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::ops {
namespace {

using Operand = EpilogueStage::Operand;
using Stages = std::span<const EpilogueStage>;

struct BinaryStage {
  BinaryMap map;
  Operand operand;
  int input;
  bool operand_first;
  int64_t short_by;
};

using TileFunction = std::variant<UnaryMap, BinaryStage>;

bool IsResidual(const EpilogueStage& stage) {
  return stage.operand == Operand::kPerElement &&
         stage.binary == schema::BinaryFunction::kAdd &&
         stage.result.element == ElementType::kFloat32;
}

// Takes a leading PReLU or leaky ReLU, as a slope for each channel.
std::vector<float> TakeSlopes(Stages& stages, const PrepareContext& in) {
  constexpr int64_t kMostChannels = 1 << 16;
  const graph::Shape& shape = in.output_type().shape;
  if (stages.empty() || shape.empty() || !shape.back().is_static() ||
      shape.back().value() > kMostChannels) {
    return {};
  }
  const EpilogueStage& stage = stages.front();
  std::vector<float> slopes;
  if (stage.operand == Operand::kNone) {
    if (stage.unary != schema::UnaryFunction::kLeakyRelu) return {};
    slopes.assign(shape.back().value(), stage.alpha);
  } else {
    if (stage.binary != schema::BinaryFunction::kPrelu || stage.operand_first ||
        stage.operand == Operand::kPerElement) {
      return {};
    }
    const float* given =
        in.input(stage.operand_input).constant->as<float>().data();
    slopes.resize(shape.back().value());
    for (size_t i = 0; i < slopes.size(); ++i) {
      slopes[i] = given[stage.operand == Operand::kScalar ? 0 : i];
    }
  }
  stages = stages.subspan(1);
  return slopes;
}

// The stored values that `encoding` can hold.
OutputRange WholeRange(const Encoding& encoding) {
  if (!graph::IsInteger(encoding.element)) return {};
  const graph::IntegerRange range = graph::RangeOf(encoding.element);
  return {static_cast<float>(range.min), static_cast<float>(range.max)};
}

// Takes the leading stages that only clamp values of this encoding.
OutputRange TakeClamps(Stages& stages, const Encoding& encoding) {
  OutputRange range = WholeRange(encoding);
  for (; !stages.empty(); stages = stages.subspan(1)) {
    const EpilogueStage& stage = stages.front();
    if (stage.operand != Operand::kNone ||
        stage.unary != schema::UnaryFunction::kClamp ||
        !SameEncoding(stage.result, encoding)) {
      break;
    }
    const auto low =
        static_cast<float>(reference::StoredValue(stage.alpha, encoding));
    const auto high =
        static_cast<float>(reference::StoredValue(stage.beta, encoding));
    range = {std::clamp(range.min, low, high),
             std::clamp(range.max, low, high)};
  }
  return range;
}

// Takes the first stage, and any clamps that its microkernel can apply.
TileFunction TakeFunction(Stages& stages, const Encoding& source,
                          const PrepareContext& in) {
  const EpilogueStage& stage = stages.front();
  stages = stages.subspan(1);
  if (const auto* table = As<LookUp>(stage.fixed_point.get())) {
    return table->Map(in.isa());
  }
  if (stage.operand == Operand::kNone) {
    return UnaryMap(
        {.function = stage.unary, .alpha = stage.alpha, .beta = stage.beta},
        source, stage.result, in.isa());
  }
  // Not through `has_input`: the operator may have hidden its epilogue's
  // inputs.
  const graph::Value& operand = in.input(stage.operand_input);
  const Encoding& other = operand.type.encoding();
  BinaryMap map(stage.binary, stage.operand_first ? other : source,
                stage.operand_first ? source : other, stage.result, in.isa());
  if (stage.operand == Operand::kScalar && operand.constant &&
      reference::IsPerTensorInt8(source)) {
    return map.TableFor(operand.constant->data.get(), stage.operand_first);
  }
  if (map.tuned() && stage.short_by == 0) {
    const OutputRange range = TakeClamps(stages, stage.result);
    map.SetClamp(range.min, range.max);
  }
  return BinaryStage{std::move(map), stage.operand, stage.operand_input,
                     stage.operand_first, stage.short_by};
}

UnaryMap* AsTable(TileFunction& function) {
  auto* map = std::get_if<UnaryMap>(&function);
  return map != nullptr && map->is_table() ? map : nullptr;
}

// Tables in a row become one, which is `table` for those at the start, if
// given.
std::vector<TileFunction> MakeFunctions(Stages stages, const Encoding* source,
                                        const PrepareContext& in,
                                        UnaryMap* table) {
  std::vector<TileFunction> functions;
  while (!stages.empty()) {
    const Encoding* result = &stages.front().result;
    TileFunction function = TakeFunction(stages, *source, in);
    source = result;
    if (table != nullptr && AsTable(function) != nullptr) {
      table->Append(*AsTable(function));
    } else {
      table = AsTable(functions.emplace_back(std::move(function)));
    }
  }
  return functions;
}

BinaryOperand OperandFor(const BinaryStage& stage, const RunContext& in,
                         const OutputTile& tile) {
  const Tensor& operand = in.input(stage.input);
  if (stage.operand == Operand::kScalar) return {operand.data, 0, true};
  const int64_t stride = stage.operand == Operand::kPerElement
                             ? tile.row_length - stage.short_by
                             : 0;
  return {ElementAt(operand.data, *operand.encoding,
                    tile.first_row * stride + tile.first_channel),
          stride, false};
}

}  // namespace

struct PreparedEpilogue::Functions {
  static std::shared_ptr<const Functions> Of(std::vector<TileFunction> list) {
    if (list.empty()) return nullptr;
    return std::make_shared<Functions>(Functions{std::move(list)});
  }

  bool Takes(Operand operand) const {
    return std::ranges::any_of(list, [operand](const TileFunction& function) {
      const auto* stage = std::get_if<BinaryStage>(&function);
      return stage != nullptr && stage->operand == operand;
    });
  }

  std::vector<TileFunction> list;
};

absl::StatusOr<PreparedEpilogue> PreparedEpilogue::Make(
    const Epilogue& epilogue, const PrepareContext& in,
    MicrokernelStages able) {
  PreparedEpilogue prepared;
  Stages stages = epilogue.stages;
  const Encoding* source = &in.result();
  if (LeadingRescale(epilogue) != nullptr) {
    source = &stages.front().result;
    stages = stages.subspan(1);
  }
  const bool is_gemm = able == MicrokernelStages::kFloatGemm;
  if (!stages.empty() && IsResidual(stages.front()) &&
      (is_gemm || (able == MicrokernelStages::kResidualThenClamp &&
                   stages.front().short_by == 0))) {
    prepared.residual_short_by_ = stages.front().short_by;
    prepared.residual_input_ = stages.front().operand_input;
    stages = stages.subspan(1);
  }
  const OutputRange range = able == MicrokernelStages::kNone
                                ? WholeRange(*source)
                                : TakeClamps(stages, *source);
  prepared.min_ = range.min;
  prepared.max_ = range.max;
  if (is_gemm) prepared.slopes_ = TakeSlopes(stages, in);
  prepared.functions_ =
      Functions::Of(MakeFunctions(stages, source, in, nullptr));
  return prepared;
}

PreparedEpilogue PreparedEpilogue::After(UnaryMap& producer,
                                         const Epilogue& epilogue,
                                         const PrepareContext& in) {
  PreparedEpilogue prepared;
  prepared.functions_ =
      Functions::Of(MakeFunctions(epilogue.stages, &in.result(), in,
                                  producer.is_table() ? &producer : nullptr));
  return prepared;
}

bool PreparedEpilogue::reads_whole_tensors() const {
  return residual_input_ >= 0 ||
         (has_tile_functions() && functions_->Takes(Operand::kPerElement));
}

void PreparedEpilogue::ApplyToRange(const RunContext& in, int64_t begin,
                                    int64_t end) const {
  if (!has_tile_functions()) return;
  const Tensor& output = in.output();
  const int64_t row_length =
      functions_->Takes(Operand::kPerChannel) && output.rank() > 0
          ? output.shape.back()
          : end;
  while (begin < end) {
    const Block block = FirstBlock(begin, end, row_length);
    ApplyFunctions(in, {block.first_row, block.rows, block.first_column,
                        block.columns, row_length});
    begin += block.rows * block.columns;
  }
}

void PreparedEpilogue::ApplyFunctions(const RunContext& in,
                                      const OutputTile& tile) const {
  void* data = ElementAt(in.output().data, *in.output().encoding,
                         tile.first_row * tile.row_length + tile.first_channel);
  for (const TileFunction& function : functions_->list) {
    if (const auto* map = std::get_if<UnaryMap>(&function)) {
      map->Run({data, data, tile.rows, tile.channels, tile.row_length});
      continue;
    }
    const BinaryStage& stage = *std::get_if<BinaryStage>(&function);
    const int64_t channels = std::min(
        tile.channels, tile.row_length - stage.short_by - tile.first_channel);
    if (channels <= 0) continue;
    BinaryRows rows = {{data, tile.row_length, false},
                       OperandFor(stage, in, tile),
                       data,
                       tile.rows,
                       channels,
                       tile.row_length};
    if (stage.operand_first) std::swap(rows.a, rows.b);
    stage.map.Run(rows);
  }
}

}  // namespace weebill::ops
