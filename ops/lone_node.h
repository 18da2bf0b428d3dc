#ifndef WEEBILL_OPS_LONE_NODE_H_
#define WEEBILL_OPS_LONE_NODE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "ops/kernel.h"

namespace weebill::ops {

// For running all of a node's steps on this thread.
size_t ScratchBytes(const Steps& steps);
absl::Status RunSteps(const Kernel& kernel, const BoundNode& node,
                      const Steps& steps, void* scratch,
                      const Stopper* stopper = nullptr);

// One node, planned for one thread at load, without an executor.
class LoneNode {
 public:
  // The symbols' values must pass the graph's checks. Nothing if a shape is
  // then past the limits. The kernel and the graph must outlive the result.
  static std::optional<LoneNode> Bind(const graph::Graph& graph,
                                      const graph::Node& node,
                                      const Kernel& kernel,
                                      std::span<const int64_t> symbols);

  LoneNode(LoneNode&&) = default;

  size_t scratch_bytes() const { return ScratchBytes(steps_); }
  // For a node whose inputs are constants. Writes to the blocks given, which
  // nothing else may have seen yet.
  absl::Status Run(const std::vector<graph::Constant>& outputs,
                   const graph::Constant& scratch,
                   const Stopper* stopper = nullptr);

 private:
  struct alignas(kScratchAlignment) Line {
    std::byte bytes[kScratchAlignment];
  };

  explicit LoneNode(const Kernel& kernel) : kernel_(kernel) {}

  const Kernel& kernel_;
  // Inputs and then outputs. `bound_` points into these.
  std::vector<std::vector<int64_t>> extents_;
  std::vector<Tensor> tensors_;
  std::vector<const Tensor*> arguments_;
  std::vector<int64_t> dims_;
  std::vector<Line> geometry_;
  BoundNode bound_;
  Steps steps_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_LONE_NODE_H_
