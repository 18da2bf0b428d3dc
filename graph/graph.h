#ifndef WEEBILL_GRAPH_GRAPH_H_
#define WEEBILL_GRAPH_GRAPH_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/constant.h"
#include "graph/status.h"
#include "graph/tensor_type.h"

namespace weebill::graph {

// Indexes `Graph::values`.
using ValueId = int;
using ValueIds = std::vector<ValueId>;
// Stands for an optional input that is left out.
inline constexpr ValueId kNoValue = -1;

// A tensor: a graph input, a constant, or the result of one node.
struct Value {
  std::string name;
  TensorType type;
  std::optional<Constant> constant;
  // The contents of a small integer tensor that follows from shapes alone.
  std::optional<Dims> symbolic;
};

class InferContext;
struct Graph;

// All that a graph knows of an operator.
class Operator {
 public:
  virtual ~Operator() = default;
  virtual std::string_view name() const = 0;
  // Checks the inputs, and gives the types of the outputs.
  virtual absl::StatusOr<TensorTypes> Infer(InferContext& in) const = 0;
};

struct Node {
  std::string name;
  std::shared_ptr<const Operator> op;
  ValueIds inputs;
  ValueIds outputs;
  // Arguments that may be dynamic, such as a slice's bounds. Each operator
  // says what its own mean.
  Dims dims;
  // The encoding of the result, where the inputs do not settle it.
  std::optional<Encoding> result;
  // For control flow: the graphs that the node runs.
  std::vector<Graph> subgraphs;
  // Symbols that get their values when this node has run.
  std::vector<SymbolId> binds;
  // For a profile: why a pass left this node standing alone. Null if none says.
  const char* why_not_fused = nullptr;
};

// A demand on dimensions that could not be proved at load.
struct Check {
  enum class Kind { kEqual, kAtLeast, kBroadcastable };
  Kind kind;
  Dim a;
  Dim b;
  std::string what;  // The node, and the meaning of `a`.
};

// Nodes run in the order listed, each after those that make its inputs.
struct Graph {
  std::vector<Value> values;
  std::vector<Node> nodes;
  ValueIds inputs;
  ValueIds outputs;
  // Symbols that get their values from the input dimensions that they stand
  // for. A subgraph may also use the symbols of the graphs around it.
  std::vector<SymbolId> input_symbols;
  // Kept here so that they outlive the nodes that rewrites remove.
  std::vector<Check> checks;
};

// Such as "node 'block1/conv' (Conv)".
std::string Describe(const Node& node);

// Checks that each value is made once, before it is used, and that each node's
// outputs have the types that its operator infers.
absl::Status Validate(const Graph& graph);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_GRAPH_H_
