#include "ops/fold.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ops/image/pool.h"
#include "ops/lone_node.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/transpose_conv.h"
#include "ops/reference/watch.h"
#include "ops/weight_store.h"

namespace weebill::ops {
namespace {

using graph::Graph;
using graph::Node;
using graph::Value;

size_t StaticBytes(const TensorType& type) {
  return graph::ByteSize(type.element, ElementCount(type.shape).value());
}

// Whether each output element may depend on a large part of the input.
bool MayMeetEveryPair(const Node& node) {
  return As<Conv>(node) || As<TransposeConv>(node) || As<MatMul>(node) ||
         As<Pool>(node);
}

// Counts the long loops of one fold against the module's time for folding.
class FoldClock final : public Stopper {
 public:
  explicit FoldClock(ModuleBuilder& module) : module_(module) {}

  bool MustStop(int64_t work) const override {
    constexpr int64_t kLongestFold = int64_t{1} << 30;
    spent_ += work;
    module_.SpendFoldingTime(work);
    stopped_ = spent_ > kLongestFold || module_.folding_time_left() < 0;
    return stopped_;
  }
  bool stopped() const { return stopped_; }

 private:
  ModuleBuilder& module_;
  mutable int64_t spent_ = 0;
  mutable bool stopped_ = false;
};

// Whether a fold is better than work in each run, where memory is shared,
// kernels are tuned, and a timeout applies. If so, its time is counted.
bool AdmitFold(const Node& node, size_t input_bytes, size_t output_bytes,
               ModuleBuilder& module) {
  // Widening int4 to float is folded, but not a large fill or tile.
  constexpr size_t kAlwaysFolded = size_t{1} << 20;
  if (output_bytes > kAlwaysFolded + 8 * input_bytes) return false;
  constexpr double kMostPairsOfBytes = 0x1p32;
  if (MayMeetEveryPair(node) &&
      static_cast<double>(output_bytes) * static_cast<double>(input_bytes) >
          kMostPairsOfBytes) {
    return false;
  }
  // Readers count on the arithmetic of shapes, however much there is.
  constexpr size_t kShapeSizedBytes = 2048;
  constexpr int64_t kTimePerByte = 4;
  const size_t bytes = input_bytes + output_bytes;
  if (bytes <= kShapeSizedBytes) return true;
  if (bytes * kTimePerByte > std::max<int64_t>(module.folding_time_left(), 0)) {
    return false;
  }
  module.SpendFoldingTime(static_cast<int64_t>(bytes) * kTimePerByte);
  return true;
}

// Runs one node, whose shapes are static and valid, into `outputs`.
absl::Status RunReference(const Graph& graph, const Node& node,
                          const std::vector<Constant>& outputs,
                          size_t max_bytes, const Stopper& stopper) {
  WeightStore store(max_bytes);
  // Readers transpose most weights, and every kernel moves the same bytes.
  const Isa isa = As<Transpose>(node) ? BestIsa() : Isa::kReference;
  WEEBILL_ASSIGN_OR_RETURN(
      const std::unique_ptr<Kernel> kernel,
      OpOf(node).Prepare(PrepareContext(graph, node, isa, store)));
  std::optional<LoneNode> bound = LoneNode::Bind(graph, node, *kernel, {});
  WEEBILL_ASSIGN_OR_RETURN(const Constant scratch,
                           store.New(bound->scratch_bytes(), [](void*) {}));
  return bound->Run(outputs, scratch, &stopper);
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
  if (!AdmitFold(node, input_bytes, output_bytes, module)) return std::nullopt;

  std::vector<Constant> outputs;
  for (const ValueId id : node.outputs) {
    WEEBILL_ASSIGN_OR_RETURN(
        outputs.emplace_back(),
        module.NewConstant(StaticBytes(graph.values[id].type), [](void*) {}));
  }
  const FoldClock clock(module);
  WEEBILL_RETURN_IF_ERROR(RunReference(
      graph, node, outputs, module.limits().max_folded_bytes, clock));
  if (clock.stopped()) return std::nullopt;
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
