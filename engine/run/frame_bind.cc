// From the values of symbols to shapes, steps, offsets and addresses.

#include <algorithm>
#include <utility>

#include "engine/run/frame.h"
#include "graph/check.h"
#include "graph/polynomial.h"

namespace weebill::engine {
namespace {

using scheduler::Scheduler;

// Waking helpers, and waiting for them to leave, costs some microseconds.
constexpr int64_t kLeastThreadedCost = 20'000;

}  // namespace

absl::Status Frame::SetInput(int input, const void* data,
                             graph::Extents shape) {
  const ValueId id = program_.graph.inputs[input];
  if (std::exchange(input_data_[input], data) != data) inputs_moved_ = true;
  storage_data_[program_.values[id].storage] =
      static_cast<std::byte*>(const_cast<void*>(data));
  return BindSymbols(id, shape, program_.graph.input_symbols);
}

absl::Status Frame::BindSymbols(ValueId id, graph::Extents shape,
                                std::span<const graph::SymbolId> own) {
  if (own.empty()) return absl::OkStatus();
  const graph::Shape& dims = program_.graph.values[id].type.shape;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis].is_static()) continue;
    const std::optional<graph::SymbolId> symbol = dims[axis].AsSymbol();
    if (symbol && std::binary_search(own.begin(), own.end(), *symbol)) {
      WEEBILL_RETURN_IF_ERROR(BindExtent(*symbol, shape[axis]));
    }
  }
  return absl::OkStatus();
}

absl::Status Frame::BindExtent(graph::SymbolId symbol, int64_t extent) {
  // Proofs at load took it to be in this range.
  if (extent < 0 || extent > graph::kMaxSymbolicExtent) {
    return graph::Invalid("a dynamic size is ", extent,
                          ", but must be from 0 to ",
                          graph::kMaxSymbolicExtent);
  }
  workspace_.symbols[symbol] = extent;
  return absl::OkStatus();
}

bool Frame::WorthThreads() const {
  // What lies past the first segment is known only from the last run.
  const int64_t cost = segments_.size() == 1
                           ? segments_[0].shareable_cost
                           : last_shareable_cost_.value_or(kLeastThreadedCost);
  return std::max(cost, segments_[0].shareable_cost) >= kLeastThreadedCost;
}

absl::Status Frame::BindSegment(int index) {
  const Segment& segment = program_.segments[index];
  SegmentState& state = segments_[index];
  for (size_t i = 0; i < state.symbols.size(); ++i) {
    const int64_t value = workspace_.symbols[segment.symbols[i]];
    if (std::exchange(state.symbols[i], value) != value) state.bound = false;
  }
  if (state.bound) return absl::OkStatus();

  WEEBILL_RETURN_IF_ERROR(EvaluateShapes(segment));
  size_t block = 0;
  for (const int storage : segment.arena_storages) {
    state.block_bytes[block++] = ValueBytes(program_.storages[storage].value);
  }
  state.shareable_cost = 0;
  for (int i = segment.first_node; i < segment.end_node; ++i) {
    state.block_bytes[block++] = PlanNode(i, state);
  }
  state.arena_bytes =
      segment.plan.Place(state.block_bytes, state.block_offsets);
  WEEBILL_RETURN_IF_ERROR(CheckRoom(segment, state.arena_bytes));
  state.arena = nullptr;
  state.bound = true;
  return absl::OkStatus();
}

absl::Status Frame::EvaluateShapes(const Segment& segment) {
  for (const graph::Check& check : segment.checks) {
    WEEBILL_RETURN_IF_ERROR(RunCheck(check, workspace_.symbols));
  }
  for (const Segment::Expression& expression : segment.expressions) {
    const std::optional<int64_t> value =
        expression.dim.Evaluate(workspace_.symbols);
    if (!value) return graph::Overflows(expression.dim);
    for (const int target : expression.targets) numbers_[target] = *value;
  }
  for (const ValueId id : segment.dynamic_shapes) {
    const graph::Extents shape = tensors_[id].shape;
    if (!graph::WithinLimits(shape)) {
      return graph::Invalid("tensor '", program_.graph.values[id].name,
                            "' would have the shape ", graph::ToString(shape),
                            ", with a negative extent or too many elements");
    }
    numbers_[program_.values[id].element_count] = graph::ElementCount(shape);
  }
  return absl::OkStatus();
}

// Refuses at once what would otherwise fill the memory limit buffer by buffer.
absl::Status Frame::CheckRoom(const Segment& segment,
                              size_t arena_bytes) const {
  const size_t limit = workspace_.shared.buffers.max_bytes;
  size_t bytes = arena_bytes;
  for (const int index : segment.buffered_storages) {
    const Storage& storage = program_.storages[index];
    if (storage.kind != Storage::Kind::kOutput ||
        caller_outputs_[storage.output].data() == nullptr) {
      bytes += ValueBytes(storage.value);
    }
    if (bytes > limit) break;
  }
  if (bytes <= limit) return absl::OkStatus();
  return graph::TooLarge("a run needs ", bytes,
                         " bytes or more, but the memory limit is ", limit);
}

// Returns the bytes of scratch that the node needs.
size_t Frame::PlanNode(int index, SegmentState& state) {
  const ProgramNode& prepared = program_.nodes[index];
  NodeState& node = nodes_[index];
  if (prepared.kind != ProgramNode::Kind::kKernel) {
    node.idle = prepared.kind == ProgramNode::Kind::kView;
    return 0;
  }
  const graph::ValueIds& outputs = program_.graph.nodes[index].outputs;
  node.idle = std::all_of(outputs.begin(), outputs.end(), [&](ValueId id) {
    return numbers_[program_.values[id].element_count] == 0;
  });
  if (node.idle) return 0;

  node.steps = prepared.kernel->Plan(node.bound);
  // Far past any memory limit, and small enough that the sums below are safe.
  constexpr size_t kHugeScratch = size_t{1} << 52;
  size_t thread_scratch = 0;
  size_t threads = 1;
  for (const ops::Step& step :
       std::span(node.steps.steps).first(node.steps.count)) {
    thread_scratch = std::max(thread_scratch, step.scratch_per_thread);
    if (Scheduler::WorthSharing(step.tiles, step.cost)) {
      threads = node.bound.threads;
      state.shareable_cost += std::min<int64_t>(step.cost, INT32_MAX);
    }
  }
  const ops::Step& first = node.steps.steps[0];
  const bool is_brief = node.steps.count == 1 && first.tiles > 0 &&
                        first.cost >= 0 &&
                        first.cost < Scheduler::kLeastSharedCost;
  node.brief = is_brief ? prepared.kernel.get() : nullptr;
  node.thread_scratch = memory::AlignUp(std::min(thread_scratch, kHugeScratch));
  node.steps.shared_scratch =
      memory::AlignUp(std::min(node.steps.shared_scratch, kHugeScratch));
  return node.steps.shared_scratch + threads * node.thread_scratch;
}

absl::Status Frame::PlaceSegment(int index) {
  const Segment& segment = program_.segments[index];
  SegmentState& state = segments_[index];
  WEEBILL_RETURN_IF_ERROR(workspace_.arena.Ensure(state.arena_bytes));
  if (state.arena != workspace_.arena.data()) {
    state.arena = workspace_.arena.data();
    for (size_t i = 0; i < segment.arena_storages.size(); ++i) {
      storage_data_[segment.arena_storages[i]] =
          state.arena + state.block_offsets[i];
    }
    for (const ValueId id : segment.arena_values) {
      PointInto(id, storage_data_[program_.values[id].storage]);
    }
  }
  for (const int storage : segment.buffered_storages) {
    WEEBILL_ASSIGN_OR_RETURN(storage_data_[storage], AcquireBuffer(storage));
  }
  for (const ValueId id : segment.other_values) {
    PointInto(id, storage_data_[program_.values[id].storage]);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::byte*> Frame::AcquireBuffer(int index) {
  const Storage& storage = program_.storages[index];
  const size_t bytes = ValueBytes(storage.value);
  if (storage.kind != Storage::Kind::kOutput)
    return pools_[index].Acquire(bytes, {}, !is_subgraph_);
  const std::span<std::byte> given = caller_outputs_[storage.output];
  if (given.data() == nullptr) {
    // A loop's stack grows where it lies, or each turn would copy all of it.
    if (is_subgraph_ && storage.extended_input >= 0 &&
        ValueBytes(storage.prefix) ==
            ValueBytes(program_.graph.inputs[storage.extended_input]) &&
        pools_[index].TryExtend(input_data_[storage.extended_input], bytes)) {
      return storage_data_[program_.values[storage.prefix].storage];
    }
    return pools_[index].Acquire(bytes, sorted_input_data_, !is_subgraph_);
  }
  if (given.size() < bytes) {
    return graph::Invalid("output ", storage.output, " needs ", bytes,
                          " bytes, but the memory given for it has ",
                          given.size());
  }
  return given.data();
}

void Frame::PointInto(ValueId id, std::byte* storage) {
  // An empty view's offset may lie anywhere.
  const ProgramValue& value = program_.values[id];
  const bool empty = numbers_[value.element_count] == 0;
  tensors_[id].data = storage + (empty ? 0 : numbers_[value.offset]);
}

}  // namespace weebill::engine
