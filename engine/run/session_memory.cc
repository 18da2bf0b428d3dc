// Sizing, reserving, freeing and reporting a session's memory.

#include <algorithm>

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

// Views without memory, with a shape for each input.
absl::StatusOr<std::vector<TensorView>> ShapesOnly(const EntryPoint& entry,
                                                   const InputShapes& given) {
  std::vector<std::optional<Shape>> shapes(entry.inputs.size());
  for (const auto& [name, shape] : given) {
    WEEBILL_ASSIGN_OR_RETURN(const int index,
                             FindTensor(entry.inputs, name, "input"));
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
    views.emplace_back(input.type, *shapes[i], nullptr, 0);
  }
  return views;
}

}  // namespace

absl::Status Session::BindShapes() {
  WEEBILL_RETURN_IF_ERROR(BindEntry());
  WEEBILL_ASSIGN_OR_RETURN(const size_t bytes, entry().frame->BindAhead(0));
  return workspace_.arena.Ensure(bytes);
}

absl::Status Session::Reserve(const InputShapes& largest) {
  WEEBILL_ASSIGN_OR_RETURN(std::vector<TensorView> inputs,
                           ShapesOnly(entry_point(), largest));
  // With their present addresses, so that buffers which hold inputs are kept.
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = {inputs[i].type(), inputs[i].shape(), entry().inputs[i].data(),
                 0};
  }
  Frame& frame = *entry().frame;
  WEEBILL_RETURN_IF_ERROR(BindInputs(frame, entry_point(), inputs));
  // Outputs that come back as inputs alternate between two buffers.
  const int output_buffers = realtime_ || !carried_.empty() ? 2 : 1;
  WEEBILL_ASSIGN_OR_RETURN(const size_t bytes, frame.BindAhead(output_buffers));
  return workspace_.arena.Reserve(bytes);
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
  if (realtime_) return;
  workspace_.arena.Free();
  lists_.Trim();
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
    usage.state_bytes += carried.zeros.capacity() + carried.loaded.capacity();
  }
  for (const auto& initializer : initializers_)
    initializer->AddUsage(usage, false);
  for (const Entry& each : entries_) {
    if (each.frame) each.frame->AddUsage(usage, true);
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
