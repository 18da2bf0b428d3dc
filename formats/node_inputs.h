#ifndef WEEBILL_FORMATS_NODE_INPUTS_H_
#define WEEBILL_FORMATS_NODE_INPUTS_H_

#include "formats/arithmetic.h"
#include "ops/graph_builder.h"

namespace weebill::formats {

inline constexpr int kAnyCount = -1;

// How many inputs and outputs an operator has, for a table of lowerings.
struct Arity {
  int required;  // Leading inputs that must be there.
  // How many more may follow, each of which may be left out. With `kAnyCount`
  // any number may follow, and none may be left out.
  int optional = 0;
  // Exactly for TFLite, and at most for ONNX. It may be `kAnyCount`.
  int outputs = 1;

  absl::Status CheckInputCount(int64_t count) const;
};

// The inputs of a file's node while it is lowered, and the graph they are in.
class NodeInputs {
 public:
  NodeInputs(ops::GraphBuilder& builder, graph::ValueIds inputs);

  ops::GraphBuilder& builder() const { return builder_; }
  Arithmetic math() const { return Arithmetic(builder_); }

  // The inputs that the row requires are there. One that is left out, or past
  // the end, is `kNoValue`.
  const graph::ValueIds& inputs() const { return inputs_; }
  int input_count() const { return static_cast<int>(inputs_.size()); }
  graph::ValueId input(int i) const {
    return i < input_count() ? inputs_[i] : graph::kNoValue;
  }
  bool has_input(int i) const { return input(i) != graph::kNoValue; }

  // These need `has_input(i)`. The references stay valid as nodes are added.
  const graph::TensorType& type(int i) const { return types_[i]; }
  graph::ElementType element(int i) const { return types_[i].element; }
  const graph::Shape& shape(int i) const { return types_[i].shape; }
  int rank(int i) const { return types_[i].rank(); }
  bool is_constant(int i) const {
    return builder_.graph().values[inputs_[i]].constant.has_value();
  }

  // These also check that the input is there.
  absl::Status ExpectRank(int i, int min_rank, int max_rank) const;
  absl::Status ExpectRank(int i, int rank) const {
    return ExpectRank(i, rank, rank);
  }

 protected:
  void ReplaceInput(int i, graph::ValueId value);

 private:
  ops::GraphBuilder& builder_;
  graph::ValueIds inputs_;
  graph::TensorTypes types_;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_NODE_INPUTS_H_
