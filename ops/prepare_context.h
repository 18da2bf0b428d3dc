#ifndef WEEBILL_OPS_PREPARE_CONTEXT_H_
#define WEEBILL_OPS_PREPARE_CONTEXT_H_

#include <cstddef>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "graph/infer_context.h"
#include "ops/kernels/isa.h"

namespace weebill::ops {

class WeightStore;

// What an operator makes its kernel from. It can change nothing in the graph.
class PrepareContext : public graph::NodeView {
 public:
  PrepareContext(const graph::Graph& graph, const graph::Node& node, Isa isa,
                 WeightStore& weights)
      : NodeView(graph, node), isa_(isa), weights_(weights) {}

  // For a node that runs as part of this one.
  PrepareContext For(const graph::Node& member) const {
    return {graph(), member, isa_, weights_};
  }

  // The richest instruction set that the kernel may use.
  Isa isa() const { return isa_; }
  bool wants_reference() const { return isa_ == Isa::kReference; }

  int output_count() const { return static_cast<int>(node().outputs.size()); }
  // With an epilogue, this is what comes out of it; `result()` is what goes in.
  const graph::TensorType& output_type(int i = 0) const {
    return graph().values[node().outputs[i]].type;
  }

  // A block of the model's weights: zeroed, 64-byte aligned, and then written
  // by `fill`.
  absl::StatusOr<graph::Constant> NewWeights(
      size_t bytes, absl::FunctionRef<void(void*)> fill) const;

  // The same, made from the constant `input` alone. `form` names the packing
  // and all its parameters. Nodes that ask for one constant in one form share
  // the block.
  absl::StatusOr<graph::Constant> Pack(
      int input, std::string_view form, size_t bytes,
      absl::FunctionRef<void(void*)> fill) const;

 private:
  Isa isa_;
  WeightStore& weights_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PREPARE_CONTEXT_H_
