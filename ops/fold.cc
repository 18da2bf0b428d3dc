#include "ops/fold.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "memory/block.h"
#include "ops/weight_store.h"

namespace weebill::ops {
namespace {

using graph::Graph;
using graph::Node;
using graph::Value;

size_t StaticBytes(const TensorType& type) {
  return graph::ByteSize(type.element, ElementCount(type.shape).value());
}

// Runs one node, on static shapes, into `outputs`.
absl::Status RunReference(const Graph& graph, const Node& node,
                          const std::vector<Constant>& outputs,
                          size_t max_bytes) {
  const size_t count = node.inputs.size() + outputs.size();
  std::vector<std::vector<int64_t>> extents(count);
  std::vector<Tensor> tensors(count);
  std::vector<const Tensor*> pointers(count);
  for (size_t i = 0; i < count; ++i) {
    const bool is_input = i < node.inputs.size();
    const size_t index = is_input ? i : i - node.inputs.size();
    const ValueId id = is_input ? node.inputs[index] : node.outputs[index];
    if (id == kNoValue) continue;
    const Value& value = graph.values[id];
    const Constant& data = is_input ? *value.constant : outputs[index];
    extents[i] = *StaticValues(value.type.shape);
    tensors[i] = {const_cast<void*>(data.data.get()), extents[i], &value.type};
    pointers[i] = &tensors[i];
  }

  WeightStore store(max_bytes);
  const auto new_block = [&](size_t bytes) -> absl::StatusOr<Constant> {
    return store.New(bytes, [](void*) {});
  };
  const auto writable = [](const Constant& block) {
    return const_cast<void*>(block.data.get());
  };
  WEEBILL_ASSIGN_OR_RETURN(
      const std::unique_ptr<Kernel> kernel,
      OpOf(node).Prepare(PrepareContext(graph, node, Isa::kReference, store)));
  WEEBILL_ASSIGN_OR_RETURN(const Constant geometry,
                           new_block(kernel->geometry_bytes()));
  const std::vector<int64_t> dims = *StaticValues(node.dims);
  const BoundNode bound = {std::span(pointers).first(node.inputs.size()),
                           std::span(pointers).last(outputs.size()), dims,
                           writable(geometry)};
  const Steps steps = kernel->Plan({bound});
  WEEBILL_ASSIGN_OR_RETURN(const Constant shared,
                           new_block(steps.shared_scratch));
  for (int i = 0; i < steps.count; ++i) {
    const Step& step = steps.steps[i];
    if (step.tiles == 0) continue;
    WEEBILL_ASSIGN_OR_RETURN(const Constant scratch,
                             new_block(step.scratch_per_thread));
    WEEBILL_RETURN_IF_ERROR(kernel->Run(
        {bound, i, writable(scratch), writable(shared)}, {0, step.tiles}));
  }
  return absl::OkStatus();
}

// Runs an operator that only moves elements on the positions of its inputs'
// elements in one list, which shows where each of them ends up.
std::optional<Dims> MoveDims(const Graph& graph, const Node& node,
                             ModuleBuilder& module) {
  Graph stand_in;
  Node probe = MakeNode(nullptr, {}, {.dims = node.dims});
  probe.op = node.op;
  Dims pool;
  for (int i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoValue) {
      probe.inputs.push_back(kNoValue);
      continue;
    }
    Value value = graph.values[node.inputs[i]];
    if (i < OpOf(node).moved_inputs()) {
      const std::optional<Dims> elements = KnownElements(value);
      if (!elements) return std::nullopt;
      std::vector<int32_t> positions(elements->size() + 1);  // Never null.
      std::iota(positions.begin(), positions.end(), pool.size());
      pool.insert(pool.end(), elements->begin(), elements->end());
      value = {.type = {ElementType::kInt32, value.type.shape},
               .constant = Constant::From(std::move(positions))};
    }
    probe.inputs.push_back(static_cast<ValueId>(stand_in.values.size()));
    stand_in.values.push_back(std::move(value));
  }
  probe.outputs = {static_cast<ValueId>(stand_in.values.size())};
  stand_in.values.push_back(
      {.type = {ElementType::kInt32,
                graph.values[node.outputs[0]].type.shape}});

  // An error here is the real node's too, which reports it when it runs.
  const auto moved = FoldConstants(stand_in, probe, module);
  if (!moved.ok() || !moved->has_value()) return std::nullopt;
  Dims result;
  for (const int32_t position : (**moved)[0].as<int32_t>()) {
    if (position >= pool.size()) return std::nullopt;
    result.push_back(pool[position]);
  }
  return result;
}

}  // namespace

absl::StatusOr<std::optional<std::vector<Constant>>> FoldConstants(
    const Graph& graph, const Node& node, ModuleBuilder& module) {
  if (OpOf(node).run_by_engine() || !IsStatic(node.dims)) return std::nullopt;
  size_t input_bytes = 0;
  for (const ValueId id : node.inputs) {
    if (id == kNoValue) continue;
    if (!graph.values[id].constant) return std::nullopt;
    input_bytes += StaticBytes(graph.values[id].type);
  }
  size_t output_bytes = 0;
  for (const ValueId id : node.outputs) {
    if (!IsStatic(graph.values[id].type.shape)) return std::nullopt;
    output_bytes += StaticBytes(graph.values[id].type);
  }
  // Widening int4 to float is folded. A large fill or tile is left to the run,
  // where its memory is shared.
  constexpr size_t kAlwaysFolded = size_t{1} << 20;
  if (output_bytes > kAlwaysFolded + 8 * input_bytes) return std::nullopt;

  std::vector<Constant> outputs;
  for (const ValueId id : node.outputs) {
    WEEBILL_ASSIGN_OR_RETURN(
        outputs.emplace_back(),
        module.NewConstant(StaticBytes(graph.values[id].type), [](void*) {}));
  }
  if (output_bytes > 0) {
    WEEBILL_RETURN_IF_ERROR(
        RunReference(graph, node, outputs, module.limits().max_folded_bytes));
  }
  return outputs;
}

std::optional<Dims> FoldDims(const Graph& graph, const Node& node,
                             ModuleBuilder& module) {
  if (node.outputs.size() != 1) return std::nullopt;
  const TensorType& type = graph.values[node.outputs[0]].type;
  const Dim count = ElementCount(type.shape);
  const bool holds_dims = type.element == ElementType::kInt32 ||
                          type.element == ElementType::kInt64 ||
                          type.element == ElementType::kBool;
  if (!holds_dims || type.quantized() || !count.is_static() ||
      count.value() > graph::kMaxSymbolicElements) {
    return std::nullopt;
  }
  std::optional<Dims> elements = OpOf(node).moved_inputs() > 0
                                     ? MoveDims(graph, node, module)
                                     : OpOf(node).Evaluate({graph, node});
  const bool usable = elements && elements->size() == count.value() &&
                      std::all_of(elements->begin(), elements->end(),
                                  [](const Dim& dim) { return dim.valid(); });
  return usable ? elements : std::nullopt;
}

}  // namespace weebill::ops
