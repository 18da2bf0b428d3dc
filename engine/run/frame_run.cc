// Running bound segments: kernels, variables and control flow.

#include <algorithm>

#include "engine/compile/describe.h"
#include "engine/profile/profiler.h"
#include "engine/run/arena_fence.h"
#include "engine/run/frame.h"
#include "ops/control/dim_values.h"
#include "ops/control/variable.h"
#include "ops/left_out.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::engine {
namespace {

absl::StatusOr<bool> IsTrue(const ops::Tensor& condition) {
  if (condition.size() == 1) return *condition.as<uint8_t>() != 0;
  return graph::Invalid("the condition has the shape ",
                        graph::ToString(condition.shape),
                        ", but must be one bool");
}

}  // namespace

inline absl::Status Frame::RunNode(int index, std::byte* scratch) {
  const NodeState& node = nodes_[index];
  if (node.brief == nullptr) return RunByKind(index, scratch);
  const Interrupt& interrupt = workspace_.shared.interrupt;
  absl::Status status = node.brief->Run(
      {node.bound, 0, scratch + node.steps.shared_scratch, scratch, &interrupt},
      {0, node.steps.steps[0].tiles});
  if (!status.ok()) return status;
  return interrupt.Check(node.steps.steps[0].cost, workspace_.unclocked_cost);
}

absl::Status Frame::Run() {
  SortInputAddresses();
  const int64_t cost_before = workspace_.shareable_cost;
  for (int s = 0; s < segments_.size(); ++s) {
    WEEBILL_RETURN_IF_ERROR(BindSegment(s));
    WEEBILL_RETURN_IF_ERROR(PlaceSegment(s));
    const Segment& segment = program_.segments[s];
    const SegmentState& state = segments_[s];
    workspace_.shareable_cost += state.shareable_cost;
    const size_t* scratch_offsets =
        state.block_offsets.data() + segment.arena_storages.size();
    if (workspace_.observer && s > 0) Observe(segment.first_node - 1);
    for (int i = segment.first_node; i < segment.end_node; ++i) {
      if (!nodes_[i].idle) {
        std::byte* const scratch =
            state.arena + scratch_offsets[i - segment.first_node];
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
        const size_t block =
            segment.arena_storages.size() + i - segment.first_node;
        const ArenaFence fence(
            {state.arena,
             program_.nodes[i].ends_segment() ? 0 : state.arena_bytes},
            nodes_[i].bound, {scratch, state.block_bytes[block]});
#endif
        const absl::Status status =
            workspace_.profiler ? ProfileNode(i, scratch) : RunNode(i, scratch);
        if (!status.ok()) [[unlikely]] {
          return graph::WithContext(status, Describe(program_.graph.nodes[i]));
        }
      }
      if (workspace_.observer && !program_.nodes[i].ends_segment()) Observe(i);
    }
  }
  last_shareable_cost_ = workspace_.shareable_cost - cost_before;
  return absl::OkStatus();
}

absl::Status Frame::RunByKind(int index, std::byte* scratch) {
  const graph::Node& node = program_.graph.nodes[index];
  const ops::BoundNode& bound = nodes_[index].bound;
  VariableStore& variables = workspace_.shared.variables;
  switch (program_.nodes[index].kind) {
    case ProgramNode::Kind::kKernel:
      return RunKernel(index, scratch);
    case ProgramNode::Kind::kReadVariable:
      variables.Read(ops::As<ops::ReadVariable>(node)->variable,
                     bound.output());
      break;
    case ProgramNode::Kind::kAssignVariable:
      return variables.Set(ops::As<ops::AssignVariable>(node)->variable,
                           std::span(bound.input(0).as<const std::byte>(),
                                     bound.input(0).bytes()));
    case ProgramNode::Kind::kReadDims:
      return RunReadDims(index);
    case ProgramNode::Kind::kIf:
      if constexpr (!ops::Keeps("If")) return ops::LeftOut("If");
      return RunIf(index);
    case ProgramNode::Kind::kWhile:
      if constexpr (!ops::Keeps("While")) return ops::LeftOut("While");
      return RunWhile(index);
    case ProgramNode::Kind::kView:
      break;
  }
  return absl::OkStatus();
}

absl::Status Frame::ProfileNode(int index, std::byte* scratch) {
  return workspace_.profiler->TimeNode(
      program_.nodes[index].listed_as, program_.graph.nodes[index],
      nodes_[index].bound, [&] { return RunNode(index, scratch); });
}

absl::Status Frame::RunKernel(int index, std::byte* scratch) {
  const ops::Kernel& kernel = *program_.nodes[index].kernel;
  const NodeState& node = nodes_[index];
  std::byte* const thread_scratch = scratch + node.steps.shared_scratch;
  for (int s = 0; s < node.steps.count; ++s) {
    const ops::Step& step = node.steps.steps[s];
    const int64_t cost = std::max<int64_t>(step.cost, 0);
    // A long step runs in slices, between which it can be stopped.
    const int64_t slice =
        cost <= ops::kLongestTileCost
            ? step.tiles
            : std::max<int64_t>(step.tiles / (cost / ops::kLongestTileCost),
                                node.bound.threads);
    for (int64_t first = 0; first < step.tiles; first += slice) {
      const int64_t slice_cost = std::min(cost, ops::kLongestTileCost);
      WEEBILL_RETURN_IF_ERROR(workspace_.scheduler.RunStep(
          std::min(slice, step.tiles - first), slice_cost,
          [&](int thread, int64_t begin, int64_t end) {
            return kernel.Run(
                {node.bound, s, thread_scratch + thread * node.thread_scratch,
                 scratch, &workspace_.shared.interrupt},
                {first + begin, first + end});
          }));
      WEEBILL_RETURN_IF_ERROR(workspace_.shared.interrupt.Check(
          slice_cost, workspace_.unclocked_cost));
    }
  }
  return absl::OkStatus();
}

absl::Status Frame::RunReadDims(int index) {
  const graph::Node& node = program_.graph.nodes[index];
  for (int i = 0; i < node.binds.size(); ++i) {
    const ops::Tensor& sizes = nodes_[index].bound.input(0);
    const int64_t value =
        ops::reference::LoadInteger(sizes.data, sizes.element(), i);
    if (ops::As<ops::ReadDims>(node)->may_be_negative) {
      workspace_.symbols[node.binds[i]] = value;
    } else {
      WEEBILL_RETURN_IF_ERROR(BindExtent(node.binds[i], value));
    }
  }
  return absl::OkStatus();
}

absl::Status Frame::RunIf(int index) {
  const ops::BoundNode& bound = nodes_[index].bound;
  WEEBILL_ASSIGN_OR_RETURN(const bool condition, IsTrue(bound.input(0)));
  Frame& branch = *nodes_[index].subframes[condition ? 0 : 1];
  for (int i = 1; i < bound.input_count(); ++i) {
    WEEBILL_RETURN_IF_ERROR(
        branch.SetInput(i - 1, bound.input(i).data, bound.input(i).shape));
  }
  WEEBILL_RETURN_IF_ERROR(branch.Run());
  for (int i = 0; i < bound.outputs.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(TakeResult(index, i, branch.output(i)));
  }
  return absl::OkStatus();
}

absl::Status Frame::RunWhile(int index) {
  const ops::BoundNode& bound = nodes_[index].bound;
  Frame& condition = *nodes_[index].subframes[0];
  Frame& body = *nodes_[index].subframes[1];
  const int carried = static_cast<int>(bound.outputs.size());
  for (bool first = true;; first = false) {
    const auto value = [&](int i) -> const ops::Tensor& {
      return first || i >= carried ? bound.input(i) : body.output(i);
    };
    for (int i = 0; i < (first ? bound.input_count() : carried); ++i) {
      for (Frame* frame : {&condition, &body}) {
        WEEBILL_RETURN_IF_ERROR(
            frame->SetInput(i, value(i).data, value(i).shape));
      }
    }
    WEEBILL_RETURN_IF_ERROR(
        workspace_.shared.interrupt.Check(0, workspace_.unclocked_cost));
    WEEBILL_RETURN_IF_ERROR(condition.Run());
    WEEBILL_ASSIGN_OR_RETURN(const bool again, IsTrue(condition.output(0)));
    if (!again) {
      for (int i = 0; i < carried; ++i) {
        WEEBILL_RETURN_IF_ERROR(TakeResult(index, i, value(i)));
      }
      return absl::OkStatus();
    }
    WEEBILL_RETURN_IF_ERROR(body.Run());
  }
}

absl::Status Frame::TakeResult(int index, int result,
                               const ops::Tensor& tensor) {
  const graph::Node& node = program_.graph.nodes[index];
  const ValueId id = node.outputs[result];
  storage_data_[program_.values[id].storage] = tensor.as<std::byte>();
  return BindSymbols(id, tensor.shape, node.binds);
}

void Frame::Observe(int node) const {
  for (const ValueId id : program_.graph.nodes[node].outputs) {
    const ops::Tensor& tensor = tensors_[id];
    workspace_.observer(DescribeValue(program_.graph.values[id]),
                        ViewOf(tensor));
  }
}

}  // namespace weebill::engine
