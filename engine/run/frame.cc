// A frame's tables, and the memory that it holds.

#include "engine/run/frame.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "memory/planner.h"
#include "ops/control/variable.h"

namespace weebill::engine {

static_assert(ops::kScratchAlignment == memory::Block::kAlignment);

Frame::Frame(const Program& program, Workspace& workspace, bool is_subgraph)
    : program_(program),
      workspace_(workspace),
      is_subgraph_(is_subgraph),
      numbers_(program.numbers),
      tensors_(program.values.size()),
      nodes_(program.nodes.size()),
      input_data_(program.graph.inputs.size()),
      sorted_input_data_(input_data_),
      caller_outputs_(program.graph.outputs.size()) {
  for (size_t id = 0; id < tensors_.size(); ++id) {
    const graph::Value& value = program.graph.values[id];
    const NumberRange extents = program.values[id].extents;
    tensors_[id] = {
        value.constant ? const_cast<void*>(value.constant->data.get())
                       : nullptr,
        std::span(numbers_).subspan(extents.start, extents.count), &value.type};
  }
  for (const Storage& storage : program.storages) {
    storage_data_.push_back(tensors_[storage.value].as<std::byte>());
    pools_.emplace_back(workspace.shared.buffers);
  }

  size_t argument_count = 0;
  size_t geometry_bytes = ops::kScratchAlignment;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const graph::Node& node = program.graph.nodes[i];
    argument_count += node.inputs.size() + node.outputs.size();
    if (const auto& kernel = program.nodes[i].kernel) {
      geometry_bytes += memory::AlignUp(kernel->geometry_bytes());
    }
  }
  arguments_.reserve(argument_count);
  geometry_.resize(geometry_bytes);
  const auto address = reinterpret_cast<uintptr_t>(geometry_.data());
  size_t geometry_at = memory::AlignUp(address) - address;
  for (int i = 0; i < nodes_.size(); ++i) InitNode(i, geometry_at);

  for (const Segment& segment : program.segments) {
    const size_t blocks =
        segment.arena_storages.size() + segment.end_node - segment.first_node;
    segments_.push_back(
        {.symbols = std::vector<int64_t>(segment.symbols.size()),
         .block_bytes = std::vector<size_t>(blocks),
         .block_offsets = std::vector<size_t>(blocks)});
  }
}

Frame::~Frame() = default;

void Frame::InitNode(int index, size_t& geometry_at) {
  const graph::Node& node = program_.graph.nodes[index];
  const ProgramNode& prepared = program_.nodes[index];
  const auto append = [&](const graph::ValueIds& ids) {
    for (const ValueId id : ids) {
      arguments_.push_back(id == kNoValue ? nullptr : &tensors_[id]);
    }
    return std::span(arguments_).last(ids.size());
  };
  ops::PlanContext& bound = nodes_[index].bound;
  bound.inputs = append(node.inputs);
  bound.outputs = append(node.outputs);
  bound.dims =
      std::span(numbers_).subspan(prepared.dims.start, prepared.dims.count);
  bound.geometry_storage = geometry_.data() + geometry_at;
  bound.threads = workspace_.scheduler.threads();
  if (prepared.kernel) {
    geometry_at += memory::AlignUp(prepared.kernel->geometry_bytes());
  }
  for (const Program& subprogram : prepared.subprograms) {
    subframes_.push_back(std::make_unique<Frame>(subprogram, workspace_, true));
    nodes_[index].subframes.push_back(subframes_.back().get());
  }
}

size_t Frame::ValueBytes(ValueId id) const {
  return graph::ByteSize(tensors_[id].element(),
                         numbers_[program_.values[id].element_count]);
}

void Frame::SortInputAddresses() {
  if (!std::exchange(inputs_moved_, false)) return;
  std::ranges::copy(input_data_, sorted_input_data_.begin());
  std::ranges::sort(sorted_input_data_);
}

void Frame::Settle() {
  for (const auto& subframe : subframes_) subframe->Settle();
  if (!is_subgraph_) return workspace_.arena.Settle();
  for (const Segment& segment : program_.segments) {
    for (const int storage : segment.buffered_storages)
      pools_[storage].Settle();
  }
}

absl::StatusOr<size_t> Frame::BindAhead(Ahead ahead) {
  SortInputAddresses();
  const int output_buffers = ahead.output_buffers;
  size_t arena_bytes = 0;
  for (int s = 0; s < segments_.size(); ++s) {
    WEEBILL_RETURN_IF_ERROR(BindSegment(s));
    arena_bytes = std::max(arena_bytes, segments_[s].arena_bytes);
    const Segment& segment = program_.segments[s];
    for (const int index : segment.buffered_storages) {
      const Storage& storage = program_.storages[index];
      const int count = storage.kind == Storage::Kind::kOutput
                            ? output_buffers
                            : std::min(output_buffers, 1);
      WEEBILL_RETURN_IF_ERROR(pools_[index].Reserve(ValueBytes(storage.value),
                                                    count, sorted_input_data_));
    }
    for (int i = segment.first_node; i < segment.end_node; ++i) {
      const graph::Node& node = program_.graph.nodes[i];
      if (!node.binds.empty()) return arena_bytes;
      const auto* assign = ops::As<ops::AssignVariable>(node);
      if (assign != nullptr && output_buffers > 0) {
        WEEBILL_RETURN_IF_ERROR(workspace_.shared.variables.Reserve(
            assign->variable, ValueBytes(node.inputs[0])));
      }
      for (Frame* subframe : nodes_[i].subframes) {
        // A loop's results alternate between two buffers.
        const absl::StatusOr<size_t> bytes = subframe->BindAhead(
            {output_buffers > 0 ? 2 : 0, ahead.every_subgraph});
        if (!bytes.ok() && (ahead.every_subgraph ||
                            !absl::IsInvalidArgument(bytes.status()))) {
          return graph::WithContext(bytes.status(), Describe(node));
        }
        arena_bytes = std::max(arena_bytes, bytes.value_or(0));
      }
    }
  }
  return arena_bytes;
}

void Frame::Trim(bool keep_outputs) {
  SortInputAddresses();
  for (size_t i = 0; i < pools_.size(); ++i) {
    const bool is_output = program_.storages[i].kind == Storage::Kind::kOutput;
    if (is_output && keep_outputs) {
      pools_[i].Trim(true, sorted_input_data_);
    } else {
      pools_[i].Trim(false, {});
    }
  }
  for (const auto& subframe : subframes_) subframe->Trim(false);
}

void Frame::AddUsage(MemoryUsage& usage) const {
  for (size_t i = 0; i < pools_.size(); ++i) {
    const bool is_output =
        !is_subgraph_ && program_.storages[i].kind == Storage::Kind::kOutput;
    (is_output ? usage.output_bytes : usage.crossing_bytes) +=
        pools_[i].capacity();
  }
  for (const auto& subframe : subframes_) subframe->AddUsage(usage);
}

void Frame::AddPlan(MemoryPlan& plan) const {
  for (size_t s = 0; s < segments_.size(); ++s) {
    const Segment& segment = program_.segments[s];
    const SegmentState& state = segments_[s];
    if (!state.bound) continue;
    std::vector<memory::Lifetime> lifetimes;
    const auto add = [&](size_t block, const std::string& name, int first,
                         int last, bool is_scratch) {
      const size_t bytes = state.block_bytes[block];
      if (bytes == 0) return;
      lifetimes.push_back({bytes, first, last});
      plan.unshared_bytes += memory::AlignUp(bytes);
      plan.blocks.push_back({name, state.block_offsets[block], bytes,
                             program_.nodes[first].listed_as,
                             program_.nodes[last].listed_as, is_scratch});
    };
    size_t block = 0;
    for (const int index : segment.arena_storages) {
      const Storage& storage = program_.storages[index];
      add(block++, program_.graph.values[storage.value].name,
          storage.first_node, storage.last_node, false);
    }
    for (int i = segment.first_node; i < segment.end_node; ++i) {
      add(block++, program_.graph.nodes[i].name, i, i, true);
      for (const Frame* subframe : nodes_[i].subframes) subframe->AddPlan(plan);
    }
    plan.arena_bytes = std::max(plan.arena_bytes, state.arena_bytes);
    plan.live_bytes =
        std::max(plan.live_bytes, memory::PeakLiveBytes(lifetimes));
  }
}

}  // namespace weebill::engine
