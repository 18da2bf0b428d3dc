// Sizing, reserving, freeing and reporting a session's memory.

#include <algorithm>

#include "engine/api/boundary.h"
#include "engine/run/inputs.h"
#include "engine/run/session.h"
#include "memory/mapped_file.h"

namespace weebill::engine {
namespace {

// The first node after which sizes depend on data, or null.
const graph::Node* FindSizeFromData(const Program& program) {
  for (size_t i = 0; i < program.nodes.size(); ++i) {
    if (!program.graph.nodes[i].binds.empty()) return &program.graph.nodes[i];
    for (const Program& subprogram : program.nodes[i].subprograms) {
      if (const graph::Node* node = FindSizeFromData(subprogram)) return node;
    }
  }
  return nullptr;
}

// Brings in the constants that are read where they lie in a mapped file.
void TouchConstants(const Program& program) {
  for (const graph::Value& value : program.graph.values) {
    if (value.constant && value.constant->data) {
      memory::ReadPages(value.constant->data.get(), value.constant->bytes);
    }
  }
  for (const ProgramNode& node : program.nodes) {
    for (const Program& subprogram : node.subprograms)
      TouchConstants(subprogram);
  }
}

// The inputs with these shapes. They keep their addresses, so that the buffers
// which hold them are left alone, but are not to be read.
absl::StatusOr<std::vector<TensorView>> WithShapes(
    const EntryPoint& entry, const Directory& directory,
    std::span<const TensorView> inputs, const InputShapes& given) {
  std::vector<std::optional<Shape>> shapes(entry.inputs.size());
  for (const auto& [name, shape] : given) {
    WEEBILL_ASSIGN_OR_RETURN(const int index, directory.Find(name));
    WEEBILL_RETURN_IF_ERROR(CheckShape(entry.inputs[index], shape));
    shapes[index] = shape;
  }
  std::vector<TensorView> views;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const TensorInfo& input = entry.inputs[i];
    if (!shapes[i]) shapes[i] = StaticShape(input);
    if (!shapes[i]) {
      return graph::Invalid(
          "input '", input.name,
          "' has a dynamic dimension, so its largest shape must be stated");
    }
    views.emplace_back(input.type, *shapes[i], inputs[i].data(), 0);
  }
  return views;
}

// A kernel may need more scratch for a smaller shape, as when more of a narrow
// image is edge. That happens at small extents, so this visits those: for each
// dynamic axis alone, and for all together.
void ForEachSmaller(
    const EntryPoint& entry, const std::vector<TensorView>& largest,
    absl::FunctionRef<void(std::span<const TensorView>)> visit) {
  constexpr int64_t kLargestTried = 512;
  constexpr int kAxesTriedAlone = 8;
  constexpr int kAllAxes = -1;
  for (int chosen = kAllAxes; chosen < kAxesTriedAlone; ++chosen) {
    for (int64_t cap = 1; cap <= kLargestTried; ++cap) {
      std::vector<TensorView> smaller;
      bool changed = false;
      int dynamic_axes = 0;
      for (size_t i = 0; i < largest.size(); ++i) {
        std::vector<int64_t> shape(largest[i].shape().begin(),
                                   largest[i].shape().end());
        for (size_t axis = 0; axis < shape.size(); ++axis) {
          if (!entry.inputs[i].shape[axis].is_dynamic()) continue;
          if ((dynamic_axes++ != chosen && chosen != kAllAxes) ||
              shape[axis] <= cap)
            continue;
          shape[axis] = cap;
          changed = true;
        }
        smaller.emplace_back(largest[i].type(), shape, largest[i].data(), 0);
      }
      if (!changed) break;
      visit(smaller);
    }
  }
}

}  // namespace

absl::Status Session::BindShapes() {
  WEEBILL_RETURN_IF_ERROR(BindEntry());
  WEEBILL_ASSIGN_OR_RETURN(const size_t bytes, entry().frame->BindAhead({}));
  return workspace_.arena.Ensure(bytes);
}

// Reserves all but the arena, and raises `arena_bytes` to what that needs.
absl::Status Session::ReserveFor(std::span<const TensorView> inputs,
                                 size_t& arena_bytes) {
  Frame& frame = *entry().frame;
  WEEBILL_RETURN_IF_ERROR(BindInputs(frame, entry_point(), inputs));
  // Outputs that come back as inputs alternate between two buffers.
  WEEBILL_ASSIGN_OR_RETURN(
      const size_t bytes,
      frame.BindAhead({.output_buffers = realtime_ || !carried_.empty() ? 2 : 1,
                       .every_subgraph = realtime_}));
  arena_bytes = std::max(arena_bytes, bytes);
  return absl::OkStatus();
}

absl::Status Session::Reserve(const InputShapes& largest) {
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<TensorView> inputs,
      WithShapes(entry_point(), model_->input_directories[selected_],
                 entry().inputs, largest));
  size_t bytes = 0;
  if (realtime_) {
    ForEachSmaller(entry_point(), inputs,
                   [&](std::span<const TensorView> smaller) {
                     ReserveFor(smaller, bytes)
                         .IgnoreError();  // The model need not admit them.
                   });
  }
  WEEBILL_RETURN_IF_ERROR(ReserveFor(inputs, bytes));
  for (CarriedInput& carried : carried_) {
    if (selected_ != carrying_entry_ ||
        (carried.start && !carried.start_is_borrowed))
      continue;
    WEEBILL_RETURN_IF_ERROR(
        carried.own_start.Reserve(UsedBytes(inputs[carried.input])));
  }
  // All entry points share the arena.
  size_t floor = bytes;
  for (const Entry& other : entries_) {
    if (&other != &entry()) floor = std::max(floor, other.reserved_arena);
  }
  WEEBILL_RETURN_IF_ERROR(workspace_.arena.Reserve(floor));
  entry().reserved_arena = bytes;
  return absl::OkStatus();
}

absl::Status Session::MakeRealtime(const ExecutorOptions& options) {
  if (options.threads != 1 || options.timeout.count() != 0) {
    return graph::Invalid(
        "a realtime executor needs one thread and no timeout");
  }
  if (const graph::Node* node = FindSizeFromData(model_->programs[selected_])) {
    return graph::Unsupported(Describe(*node),
                              " takes a size from data, so no memory can be "
                              "reserved for a realtime executor");
  }
  WEEBILL_RETURN_IF_ERROR(Reserve(options.largest_shapes));
  for (int i = 0; i < model_->variables.size(); ++i) {
    const graph::TensorType& type = model_->variables[i].type;
    if (!graph::IsStatic(type.shape)) continue;
    WEEBILL_RETURN_IF_ERROR(shared_.variables.Reserve(
        i, graph::ByteSize(type.element,
                           graph::ElementCount(type.shape).value())));
  }
  WEEBILL_RETURN_IF_ERROR(ResetState());
  TouchConstants(model_->programs[selected_]);
  shared_.buffers.frozen = true;
  return absl::OkStatus();
}

void Session::Trim() {
  workspace_.arena.Free();
  lists_.Trim();
  TrimPictures();
  for (const auto& initializer : initializers_) initializer->Trim(false);
  for (const Entry& each : entries_) {
    if (each.frame) each.frame->Trim(true);
  }
}

MemoryUsage Session::Usage() const {
  MemoryUsage usage = {.weight_bytes = model_->weight_bytes,
                       .arena_bytes = workspace_.arena.capacity(),
                       .state_bytes = shared_.variables.capacity(),
                       .growths = workspace_.arena.growths(),
                       .shrinks = workspace_.arena.shrinks()};
  for (const CarriedInput& carried : carried_) {
    usage.state_bytes +=
        carried.own_start.capacity() + carried.loaded.capacity();
  }
  for (const auto& initializer : initializers_) initializer->AddUsage(usage);
  for (const Entry& each : entries_) {
    if (each.frame) each.frame->AddUsage(usage);
    for (const memory::Buffer& picture : each.pictures) {
      usage.state_bytes += picture.capacity();
    }
  }
  lists_.AddUsage(usage);
  return usage;
}

MemoryPlan Session::Plan() const {
  MemoryPlan plan;
  entry().frame->AddPlan(plan);
  return plan;
}

}  // namespace weebill::engine
