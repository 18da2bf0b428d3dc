#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_SUBGRAPHS_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_SUBGRAPHS_H_

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "formats/onnx/graph_reader.h"

namespace weebill::formats::onnx {

absl::StatusOr<const GraphMessage*> GraphAttribute(const LowerContext& op,
                                                   std::string_view name);

// The condition of If or Loop, if it is known at load.
std::optional<bool> KnownTruth(const ops::GraphBuilder& builder, ValueId value);

// Reads a node's subgraphs. They use the tensors around them by name, and ours
// take those as arguments.
class Subgraphs {
 public:
  static absl::StatusOr<Subgraphs> Of(const LowerContext& op);

  // What is captured, except for constants.
  const ValueIds& arguments() const { return arguments_; }

  // `builder` is that of a subgraph of ours, which has `arguments` for those
  // above. No output may be a sequence.
  absl::StatusOr<Bindings> Read(const GraphMessage& graph,
                                const Bindings& inputs, const Names& outputs,
                                ops::GraphBuilder& builder,
                                std::span<const ValueId> arguments) const;
  // Adds the nodes to the graph that the node itself is in.
  absl::StatusOr<Bindings> Inline(const GraphMessage& graph,
                                  const Bindings& inputs,
                                  const Names& outputs) const;

 private:
  explicit Subgraphs(GraphReader& outer) : outer_(outer) {}

  Term Enter(ValueId value, ops::GraphBuilder& builder,
             std::span<const ValueId> arguments) const;

  GraphReader& outer_;
  ValueIds arguments_;
  std::map<ValueId, size_t> places_;  // In `arguments_`.
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_SUBGRAPHS_H_
