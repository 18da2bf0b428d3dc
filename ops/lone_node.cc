#include "ops/lone_node.h"

#include <algorithm>

#include "memory/block.h"

namespace weebill::ops {
namespace {

bool EvaluateAll(const graph::Dims& dims, std::span<const int64_t> symbols,
                 std::vector<int64_t>& values) {
  for (const graph::Dim& dim : dims) {
    const std::optional<int64_t> value = dim.Evaluate(symbols);
    if (!value) return false;
    values.push_back(*value);
  }
  return true;
}

void* Writable(const graph::Constant& block) {
  return const_cast<void*>(block.data.get());
}

}  // namespace

size_t ScratchBytes(const Steps& steps) {
  size_t own = 0;
  for (int i = 0; i < steps.count; ++i)
    own = std::max(own, steps.steps[i].scratch_per_thread);
  return memory::AlignUp(steps.shared_scratch) + own;
}

absl::Status RunSteps(const Kernel& kernel, const BoundNode& node,
                      const Steps& steps, void* scratch,
                      const Stopper* stopper) {
  std::byte* own =
      static_cast<std::byte*>(scratch) + memory::AlignUp(steps.shared_scratch);
  for (int i = 0; i < steps.count; ++i) {
    const int64_t tiles = steps.steps[i].tiles;
    if (tiles > 0)
      WEEBILL_RETURN_IF_ERROR(
          kernel.Run({node, i, own, scratch, stopper}, {0, tiles}));
  }
  return absl::OkStatus();
}

std::optional<LoneNode> LoneNode::Bind(const graph::Graph& graph,
                                       const graph::Node& node,
                                       const Kernel& kernel,
                                       std::span<const int64_t> symbols) {
  graph::ValueIds ids = node.inputs;
  ids.insert(ids.end(), node.outputs.begin(), node.outputs.end());
  LoneNode lone(kernel);
  lone.extents_.resize(ids.size());
  lone.tensors_.resize(ids.size());
  lone.arguments_.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == graph::kNoValue) continue;
    const graph::Value& value = graph.values[ids[i]];
    if (!EvaluateAll(value.type.shape, symbols, lone.extents_[i]) ||
        !graph::WithinLimits(lone.extents_[i])) {
      return std::nullopt;
    }
    lone.tensors_[i] = {value.constant ? Writable(*value.constant) : nullptr,
                        lone.extents_[i], &value.type};
    lone.arguments_[i] = &lone.tensors_[i];
  }
  if (!EvaluateAll(node.dims, symbols, lone.dims_)) return std::nullopt;
  lone.geometry_.resize(kernel.geometry_bytes() / sizeof(Line) + 1);
  const std::span arguments = lone.arguments_;
  lone.bound_ = {arguments.first(node.inputs.size()),
                 arguments.last(node.outputs.size()), lone.dims_,
                 lone.geometry_.data()};
  if (std::ranges::any_of(lone.bound_.outputs,
                          [](const Tensor* out) { return out->size() > 0; })) {
    lone.steps_ = kernel.Plan({lone.bound_});
  }
  return lone;
}

absl::Status LoneNode::Run(const std::vector<graph::Constant>& outputs,
                           const graph::Constant& scratch,
                           const Stopper* stopper) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    tensors_[bound_.inputs.size() + i].data = Writable(outputs[i]);
  }
  return RunSteps(kernel_, bound_, steps_, Writable(scratch), stopper);
}

}  // namespace weebill::ops
