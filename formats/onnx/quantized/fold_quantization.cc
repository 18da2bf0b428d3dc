#include "formats/onnx/quantized/fold_quantization.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/onnx/quantized/linear.h"
#include "formats/onnx/quantized/rebuild.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/image/pool.h"
#include "ops/image/resize.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/softmax.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::onnx {
namespace {

using graph::Node;

bool SetIntegers(Rebuild& rebuild, const Node& node, const Term& integers) {
  if (!integers.ok()) return false;
  rebuild.counterpart(node.outputs[0]).integers = *integers;
  return true;
}

bool FoldDequantize(Rebuild& rebuild, const Node& node) {
  return (ops::As<PendingDequantize>(node) ||
          Converts(rebuild.old(), node, ElementType::kInt8,
                   ElementType::kFloat32)) &&
         SetIntegers(rebuild, node, rebuild.Get(node.inputs[0]));
}

bool FoldQuantize(Rebuild& rebuild, const Node& node) {
  if (!Converts(rebuild.old(), node, ElementType::kFloat32,
                ElementType::kInt8)) {
    return false;
  }
  const ValueId reals = node.inputs[0];
  const ValueId integers = rebuild.IntegersOf(reals);
  const Term rounded = rebuild.math().Convert(
      integers == kNoValue ? rebuild.Get(reals) : integers,
      rebuild.type(node.outputs[0]));
  if (!SetIntegers(rebuild, node, rounded)) return false;
  // Other users would only do the same again.
  if (rebuild.fate(reals).target)
    rebuild.counterpart(reals).integers = *rounded;
  return true;
}

// A change of type that keeps the bytes, or moves them between int8 and uint8.
bool FoldRetyping(Rebuild& rebuild, const Node& node) {
  if (!ops::As<ops::Reshape>(node) && !ops::As<ops::Unary>(node)) return false;
  const TensorType& from = rebuild.type(node.inputs[0]);
  const TensorType& to = rebuild.type(node.outputs[0]);
  if (!HoldsBytes(from) || !HoldsBytes(to) || from.shape != to.shape) {
    return false;
  }
  const auto offset = [](const TensorType& type) {
    return type.zero_point() - graph::RangeOf(type.element).min;
  };
  const bool keeps_bytes =
      ops::As<ops::Reshape>(node)
          ? from.element == to.element
          : Converts(rebuild.old(), node, from.element, to.element) &&
                from.scale() == to.scale() && offset(from) == offset(to);
  if (!keeps_bytes) return false;
  const ValueId integers = rebuild.counterpart(node.inputs[0]).integers;
  return SetIntegers(
      rebuild, node,
      integers == kNoValue ? rebuild.Get(node.inputs[0]) : integers);
}

// Elements are moved or picked while they are still integers.
bool FoldPicking(Rebuild& rebuild, const Node& node) {
  const int picked = PickedInputs(rebuild.old(), node);
  const auto integers_of = [&](ValueId id) {
    return rebuild.counterpart(id).integers;
  };
  if (std::none_of(node.inputs.begin(), node.inputs.begin() + picked,
                   [&](ValueId id) { return integers_of(id) != kNoValue; })) {
    return false;
  }
  ValueIds inputs = node.inputs;
  if (ops::As<ops::Pad>(node)) {
    // Bytes that are only retyped may have another zero.
    if (HoldsBytes(rebuild.type(inputs[0]))) return false;
    inputs.resize(1);
  }
  // What is joined must share one encoding.
  const std::optional<Encoding> common =
      picked > 1 ? rebuild.fate(node.outputs[0]).target : std::nullopt;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const bool has_integers = i < picked && integers_of(inputs[i]) != kNoValue;
    if (i < picked && !has_integers && !common) return false;
    Term input = has_integers ? integers_of(inputs[i]) : rebuild.Get(inputs[i]);
    if (i < picked && common) input = rebuild.math().Convert(input, *common);
    if (!input.ok()) return false;
    inputs[i] = *input;
  }
  const Term moved = rebuild.AddLike(node, std::move(inputs));
  // A join may give its parts' scales to an axis, which suits only weights.
  if (moved.ok() && picked > 1 && !rebuild.builder().constant(*moved) &&
      !ops::reference::IsReal(rebuild.builder().type(*moved))) {
    return false;
  }
  return SetIntegers(rebuild, node, moved);
}

// Rows of a table with many scales, which are picked with them.
Term GatherWithScales(Rebuild& rebuild, const Node& node, ValueId table) {
  ops::GraphBuilder& builder = rebuild.builder();
  const graph::Quantization grid = *builder.type(table).quantization;
  WEEBILL_ASSIGN_OR_RETURN(const ValueId indices, rebuild.Get(node.inputs[1]));
  const auto pick = [&](const Term& rows) {
    return rows.ok() ? rebuild.AddLike(node, {*rows, indices}) : rows;
  };
  const auto aligned = [&](const std::vector<float>& numbers) {
    Shape shape = MakeDims({1, 1});
    shape[grid.axis] = std::ssize(numbers);
    const Term all =
        AddCounted(builder, {ElementType::kFloat32, std::move(shape)}, numbers);
    return grid.axis == 0 ? pick(all) : all;
  };
  const Arithmetic math = rebuild.math();
  const Term stored =
      math.Cast(pick(AddStoredAs(builder, table, {ElementType::kInt8})),
                ElementType::kFloat32);
  const Term steps =
      math.Apply(schema::BinaryFunction::kSubtract, stored,
                 aligned({grid.zero_points.begin(), grid.zero_points.end()}));
  return math.Apply(schema::BinaryFunction::kMultiply, steps,
                    aligned(grid.scales));
}

bool FoldTableLookup(Rebuild& rebuild, const Node& node) {
  const auto* gather = ops::As<ops::Gather>(node);
  const ValueId table = gather ? rebuild.IntegersOf(node.inputs[0]) : kNoValue;
  if (table == kNoValue || gather->attrs.axis != 0 ||
      rebuild.builder().rank(table) != 2 ||
      rebuild.builder().type(table).quantization->per_tensor() ||
      rebuild.type(node.inputs[1]).rank() == 0) {
    return false;
  }
  const Term rows = GatherWithScales(rebuild, node, table);
  rebuild.counterpart(node.outputs[0]).value = rows.value_or(kNoValue);
  return rows.ok();
}

// An operand as int8 with one scale. Any single number is one step of some
// scale.
Term IntegerOperand(Rebuild& rebuild, ValueId id) {
  if (rebuild.IntegersOf(id) != kNoValue) return rebuild.IntegersOf(id);
  const graph::Value& operand = rebuild.value(id);
  if (!operand.constant || operand.type.element != ElementType::kFloat32 ||
      ElementCount(operand.type.shape) != 1) {
    return kNoValue;
  }
  const float number = operand.constant->as<float>()[0];
  const int sign = (number > 0) - (number < 0);
  return rebuild.builder().AddConstant(
      {graph::PerTensor(ElementType::kInt8, number == 0 ? 1 : std::abs(number),
                        0),
       operand.type.shape},
      graph::Constant::From(std::vector{static_cast<int8_t>(sign)}));
}

// Exporters often leave a clamp that the grid's own ends already make.
bool ClampsNothing(const Node& node, const Encoding& grid) {
  const auto* unary = ops::As<ops::Unary>(node);
  return unary != nullptr &&
         unary->attrs.function == schema::UnaryFunction::kClamp &&
         ops::reference::StoredValue(unary->attrs.alpha, grid) <= INT8_MIN &&
         ops::reference::StoredValue(unary->attrs.beta, grid) >= INT8_MAX;
}

// Arithmetic from integers to integers.
bool FoldFunction(Rebuild& rebuild, const Node& node) {
  if (!ops::As<ops::Unary>(node) && !ops::As<ops::Binary>(node) &&
      !ops::As<ops::Reduce>(node) && !ops::As<ops::Softmax>(node) &&
      !ops::As<ops::Pool>(node) && !ops::As<ops::Resize>(node)) {
    return false;
  }
  const std::optional<Encoding>& target = rebuild.fate(node.outputs[0]).target;
  if (!target) return false;
  ValueIds inputs;
  for (const ValueId id : node.inputs) {
    inputs.push_back(IntegerOperand(rebuild, id).value_or(kNoValue));
    if (inputs.back() == kNoValue) return false;
  }
  if (ClampsNothing(node, *target)) {
    return SetIntegers(rebuild, node,
                       rebuild.math().Convert(inputs[0], *target));
  }
  return SetIntegers(rebuild, node,
                     rebuild.AddLike(node, std::move(inputs), target));
}

constexpr FoldRule kFoldRules[] = {
    FoldDequantize, FoldQuantize,    FoldRetyping,
    FoldPicking,    FoldTableLookup, FoldProduct,
    FoldScaledSums, FoldProductBias, FoldFunction};

absl::Status FoldNode(Rebuild& rebuild, const Node& node) {
  for (const FoldRule rule : kFoldRules) {
    rebuild.builder().set_scope(node.name);
    if (rule(rebuild, node)) return absl::OkStatus();
  }
  return rebuild.Copy(node);
}

absl::StatusOr<graph::Graph> Folded(const graph::Graph& old,
                                    ops::ModuleBuilder& module) {
  Rebuild rebuild(old, module);
  for (const ValueId id : old.inputs) {
    WEEBILL_ASSIGN_OR_RETURN(
        rebuild.counterpart(id).value,
        rebuild.builder().AddInput(old.values[id].name, old.values[id].type));
  }
  for (const Node& node : old.nodes) {
    if (absl::Status status = FoldNode(rebuild, node); !status.ok()) {
      return graph::WithContext(status, Describe(node));
    }
  }
  ValueIds outputs;
  for (const ValueId id : old.outputs) {
    WEEBILL_ASSIGN_OR_RETURN(outputs.emplace_back(), rebuild.Get(id));
  }
  graph::Graph folded = std::move(rebuild.builder()).Finish(std::move(outputs));
  folded.input_symbols = old.input_symbols;
  folded.checks = old.checks;
  for (ValueId id = 0; id < std::ssize(old.values); ++id) {
    const ValueId now = rebuild.counterpart(id).value;
    if (now != kNoValue && old.values[id].symbolic) {
      folded.values[now].symbolic = old.values[id].symbolic;
    }
  }
  return folded;
}

}  // namespace

absl::Status FoldQuantization(graph::Graph& graph, ops::ModuleBuilder& module) {
  for (Node& node : graph.nodes) {
    for (graph::Graph& subgraph : node.subgraphs) {
      WEEBILL_RETURN_IF_ERROR(FoldQuantization(subgraph, module));
    }
  }
  if (std::ranges::any_of(graph.values, [](const graph::Value& value) {
        return value.type.quantized();
      })) {
    WEEBILL_ASSIGN_OR_RETURN(graph, Folded(graph, module));
  }
  return absl::OkStatus();
}

}  // namespace weebill::formats::onnx
