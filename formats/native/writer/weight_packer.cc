#include "formats/native/writer/weight_packer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ops/elementwise/unary.h"
#include "ops/graph_builder.h"
#include "ops/movement/gather.h"
#include "ops/product/matmul.h"
#include "ops/product/stored_weights.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::native {
namespace {

using graph::Layout;
using graph::Value;

// Smaller constants save little, and are often not weights.
constexpr int64_t kLeastNarrowedElements = 256;
constexpr float kLargestHalf = 65504;

graph::ValueId AppendValue(graph::Graph& graph, Value value) {
  graph.values.push_back(std::move(value));
  return static_cast<graph::ValueId>(graph.values.size()) - 1;
}

graph::TensorType TransposedType(graph::TensorType type) {
  std::swap(type.shape[0], type.shape[1]);
  if (type.quantized() && !type.quantization->per_tensor()) {
    graph::Quantization moved = *type.quantization;
    moved.axis = 0;
    type.quantization = std::make_shared<graph::Quantization>(std::move(moved));
  }
  return type;
}

// Panels have their channels first, so a product may have to be told that its
// right operand is now transposed. Returns whether it was.
bool TransposeOperand(graph::Node& node) {
  const auto* product = ops::As<ops::MatMul>(node);
  if (product == nullptr || product->attrs.transpose_b) return false;
  ops::MatMul changed = *product;
  changed.attrs.transpose_b = true;
  node.op = ops::MakeOp(std::move(changed));
  return true;
}

}  // namespace

absl::Status WeightPacker::Rewrite(graph::Graph& graph) {
  std::map<std::tuple<graph::ValueId, bool, Layout>, graph::ValueId> made;
  for (graph::Node& node : graph.nodes) {
    for (int i = 0; i < node.inputs.size(); ++i) {
      const graph::ValueId id = node.inputs[i];
      if (id == graph::kNoValue || !graph.values[id].constant) continue;
      const Layout layout = ops::BestLayout(graph, node, i);
      const bool transposed =
          layout != Layout::kRowMajor && TransposeOperand(node);
      if (layout == graph.values[id].constant->layout && !transposed) continue;
      const auto [found, is_new] = made.try_emplace({id, transposed, layout});
      if (is_new) {
        WEEBILL_ASSIGN_OR_RETURN(Value value,
                                 Repack(graph.values[id], transposed, layout));
        found->second = AppendValue(graph, std::move(value));
      }
      node.inputs[i] = found->second;
    }
  }
  return narrow_ ? NarrowTables(graph) : absl::OkStatus();
}

absl::StatusOr<Value> WeightPacker::Repack(const Value& value, bool transposed,
                                           Layout layout) {
  Value result = {value.name,
                  transposed ? TransposedType(value.type) : value.type,
                  ops::RowMajor(value)};
  if (layout == Layout::kRowMajor) return result;
  const graph::Constant rows = *result.constant;
  WEEBILL_ASSIGN_OR_RETURN(
      result.constant,
      store_.New(*ops::StoredBytes(result.type, layout), [&](void* target) {
        ops::PackToStore(result.type, rows.data.get(), transposed, layout,
                         target);
      }));
  result.constant->layout = layout;
  return result;
}

absl::Status WeightPacker::NarrowTables(graph::Graph& graph) {
  for (graph::Node& old : std::exchange(graph.nodes, {})) {
    graph::Node& node = graph.nodes.emplace_back(std::move(old));
    if (!ops::As<ops::Gather>(node) || !graph.values[node.inputs[0]].constant) {
      continue;
    }
    Value table = graph.values[node.inputs[0]];
    WEEBILL_ASSIGN_OR_RETURN(table.constant, Narrow(table));
    if (!table.constant) continue;
    const graph::ValueId wide = node.outputs[0];
    Value rows = {graph.values[wide].name + "#float16",
                  graph.values[wide].type};
    table.type.element = rows.type.element = graph::ElementType::kFloat16;
    node.inputs[0] = AppendValue(graph, std::move(table));
    node.outputs[0] = AppendValue(graph, std::move(rows));
    node.result.reset();
    graph::Node widen = ops::MakeNode(
        ops::MakeOp(ops::Unary{{.function = schema::UnaryFunction::kConvert}}),
        node.outputs, {.result = graph.values[wide].type.encoding()});
    widen.name = node.name;
    widen.outputs = {wide};
    graph.nodes.push_back(std::move(widen));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<graph::Constant>> WeightPacker::Narrow(
    const Value& value) {
  const int64_t count = graph::ElementCount(value.type.shape).value();
  if (!narrow_ || value.type.element != graph::ElementType::kFloat32 ||
      value.type.rank() < 2 || count < kLeastNarrowedElements) {
    return std::nullopt;
  }
  const std::span numbers = value.constant->as<float>();
  const auto fits = [](float x) { return std::abs(x) <= kLargestHalf; };
  if (!std::ranges::all_of(numbers, fits)) return std::nullopt;
  const auto fill = [&](void* target) {
    auto* half = static_cast<uint16_t*>(target);
    for (const float number : numbers) {
      *half = ops::reference::DoubleToHalf(number);
      largest_error_ = std::max<double>(
          largest_error_,
          std::abs(number - ops::reference::HalfToFloat(*half++)));
    }
    narrowed_count_ += count;
  };
  return store_.Pack(*value.constant, "float16",
                     numbers.size() * sizeof(uint16_t), fill);
}

}  // namespace weebill::formats::native
