#ifndef WEEBILL_GRAPH_INFER_CONTEXT_H_
#define WEEBILL_GRAPH_INFER_CONTEXT_H_

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace weebill::graph {

// Integer tensors up to this size may hold `Dim`s.
inline constexpr int kMaxSymbolicElements = 64;

// The contents of a small integer or bool tensor, if known at load.
std::optional<Dims> KnownElements(const Value& value);

// A node's arguments, as its operator sees them at load.
class NodeView {
 public:
  NodeView(const Graph& graph, const Node& node)
      : graph_(graph),
        node_(node),
        input_count_(static_cast<int>(node.inputs.size())) {}

  int input_count() const { return input_count_; }
  bool has_input(int i) const {
    return i < input_count_ && node_.inputs[i] != kNoValue;
  }
  // These need `has_input(i)`.
  const Value& input(int i) const { return graph_.values[node_.inputs[i]]; }
  const TensorType& type(int i) const { return input(i).type; }
  const Shape& shape(int i) const { return type(i).shape; }
  int rank(int i) const { return type(i).rank(); }
  // Null unless the input is a constant.
  const Constant* constant(int i) const {
    return input(i).constant ? &*input(i).constant : nullptr;
  }

  const Dims& dims() const { return node_.dims; }
  // The encoding that the node names for its result, else its first input's.
  const Encoding& result() const {
    return node_.result ? *node_.result : type(0).encoding();
  }
  const Graph& graph() const { return graph_; }
  const Node& node() const { return node_; }

  // Hides the inputs from `count` on, which belong to an epilogue.
  void set_input_count(int count) { input_count_ = count; }

 private:
  const Graph& graph_;
  const Node& node_;
  int input_count_;
};

// What a shape rule works with. Errors need not name the node: callers add it.
class InferContext : public NodeView {
 public:
  using NodeView::NodeView;

  // The first `required` inputs must be there, and up to `optional` more may.
  absl::Status ExpectInputs(int required, int optional = 0) const;
  absl::Status ExpectDims(int count) const;
  absl::Status ExpectRank(int input, int min_rank, int max_rank) const;
  absl::Status ExpectRank(int input, int rank) const {
    return ExpectRank(input, rank, rank);
  }
  absl::Status ExpectElement(int input,
                             std::initializer_list<ElementType> accepted) const;

  // A demand that is provably false is an error now. One that is unknown is
  // checked when shapes are bound, before any kernel sees them. `what` names
  // `a`, as in "the input's channel count".
  //
  // Returns the simpler of the two.
  absl::StatusOr<Dim> RequireEqual(const Dim& a, const Dim& b,
                                   std::string_view what);
  absl::Status RequireAtLeast(const Dim& a, const Dim& b,
                              std::string_view what);
  // NumPy's rule: shapes are aligned at their ends, and an extent of 1 repeats.
  absl::StatusOr<Shape> Broadcast(const Shape& a, const Shape& b);

  std::vector<Check>& checks() { return checks_; }

 private:
  std::vector<Check> checks_;
};

// An axis that may count from the end, as one in 0..rank-1.
absl::StatusOr<int> ResolveAxis(int64_t axis, int rank);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_INFER_CONTEXT_H_
