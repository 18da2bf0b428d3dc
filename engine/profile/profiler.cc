#include "engine/profile/profiler.h"

#include <span>
#include <utility>

#include "engine/compile/describe.h"
#include "engine/profile/multiply_adds.h"

namespace weebill::engine {
namespace {

void FillInSizes(std::span<const ops::Tensor* const> tensors,
                 std::vector<TensorInfo>& infos) {
  auto info = infos.begin();
  for (const ops::Tensor* tensor : tensors) {
    if (tensor == nullptr) continue;
    for (size_t axis = 0; axis < info->shape.size(); ++axis) {
      info->shape[axis].size = tensor->shape[axis];
    }
    ++info;
  }
}

}  // namespace

Profiler::Profiler(const Program& program, int threads, size_t max_events)
    : profile_{.threads = threads}, max_events_(max_events) {
  for (NodeInfo& node : DescribeNodes(program)) {
    profile_.nodes.push_back({std::move(node)});
  }
  sources_.resize(profile_.nodes.size());
  // Written once now, so that no run takes a page fault for it.
  profile_.events.resize(max_events);
  profile_.events.clear();
  origin_ = Clock::now();
}

Profiler::Timed Profiler::Time(int index, Work work) {
  // Its place is taken first, so that no event is kept without those around it.
  ProfileEvent* event = nullptr;
  if (profile_.events.size() < max_events_) {
    event = &profile_.events.emplace_back();
  } else {
    ++profile_.dropped_events;
  }
  const Clock::duration beside = std::exchange(inside_, {});
  const Clock::time_point start = Clock::now();
  absl::Status status = work();
  const Clock::duration whole = Clock::now() - start;
  if (event != nullptr) *event = {index, start - origin_, whole};
  return {std::move(status), whole,
          whole - std::exchange(inside_, beside + whole)};
}

absl::Status Profiler::TimeRun(Work run) {
  Timed timed = Time(ProfileEvent::kRun, run);
  ++profile_.runs;
  profile_.time += timed.whole;
  profile_.between_nodes += timed.own;
  return std::move(timed.status);
}

absl::Status Profiler::TimeNode(int index, const graph::Node& node,
                                const ops::BoundNode& bound, Work run) {
  Timed timed = Time(index, run);
  NodeProfile& row = profile_.nodes[index];
  if (row.calls++ == 0 || timed.own < row.fastest_call) {
    row.fastest_call = timed.own;
  }
  row.time += timed.own;
  row.multiply_adds += MultiplyAdds(node, bound);
  sources_[index] = {&node, &bound};
  return std::move(timed.status);
}

Profile Profiler::Finish() && {
  for (size_t i = 0; i < sources_.size(); ++i) {
    const auto [node, bound] = sources_[i];
    if (node == nullptr) continue;
    NodeProfile& row = profile_.nodes[i];
    FillInSizes(bound->inputs, row.node.inputs);
    FillInSizes(bound->outputs, row.node.outputs);
    row.multiplies_integers =
        row.multiply_adds > 0 && MultipliesIntegers(*bound);
    row.members = DescribeMembers(*node, *bound);
  }
  return std::move(profile_);
}

}  // namespace weebill::engine
