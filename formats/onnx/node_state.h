#ifndef WEEBILL_FORMATS_ONNX_NODE_STATE_H_
#define WEEBILL_FORMATS_ONNX_NODE_STATE_H_

#include <string_view>

#include "formats/onnx/graph_reader.h"

namespace weebill::formats::onnx {

// A node while it is lowered: what is behind a `LowerContext`.
class NodeState {
 public:
  NodeState(GraphReader& reader, const NodeMessage& node, Bindings inputs,
            AttributesByName attributes);

  // Checks the node against its row, calls the lowering, and checks that.
  absl::StatusOr<Bindings> Lower() &&;

  GraphReader& reader() const { return reader_; }
  const NodeMessage& node() const { return node_; }
  int opset() const { return opset_; }
  const Bindings& inputs() const { return inputs_; }
  Bindings& outputs() { return outputs_; }

  // Null if the node has no such attribute.
  const Attribute* Peek(std::string_view name) const;
  // The same, and counts it as read. One of another kind is null too, and makes
  // `Lower` fail.
  const Attribute* Take(std::string_view name, Attribute::Kind kind);

 private:
  absl::Status CheckArity(const Lowering& row) const;
  absl::Status CheckInputs(const Lowering& row) const;
  absl::Status FinishOutputs();

  GraphReader& reader_;
  const NodeMessage& node_;
  int opset_ = 0;
  Bindings inputs_;
  Bindings outputs_;
  AttributesByName attributes_;
  AttributesByName unread_;
  absl::Status attribute_error_;
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_NODE_STATE_H_
