#ifndef WEEBILL_OPS_GRAPH_BUILDER_H_
#define WEEBILL_OPS_GRAPH_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "graph/module.h"
#include "ops/operator.h"

namespace weebill::ops {

using graph::kNoValue;
using graph::ValueId;
using graph::ValueIds;

struct BuildLimits {
  size_t max_folded_bytes = size_t{1} << 31;
  int max_nodes = 1'000'000;
  int max_nesting = 32;
  // The size of the model. A small one gets fewer nodes and folded bytes than
  // the limits above, and less time for folding.
  size_t model_bytes = size_t{1} << 40;
};

// What the graphs of one model share while they are built.
class ModuleBuilder {
 public:
  explicit ModuleBuilder(BuildLimits limits = {}) : limits_(limits) {}

  graph::Module& module() { return module_; }
  const BuildLimits& limits() const { return limits_; }

  // A number goes after `name` if another symbol has it.
  Dim NewSymbol(const std::string& name, int64_t typical,
                bool may_be_negative = false);
  // Returns the index that `ReadVariable` and `AssignVariable` take.
  int AddVariable(std::string name, TensorType type);

  // A constant made at load: zeroed, then written by `fill`. It counts against
  // `max_folded_bytes`.
  absl::StatusOr<Constant> NewConstant(size_t bytes,
                                       absl::FunctionRef<void(void*)> fill);
  // Counts one node against `max_nodes`.
  absl::Status CountNode();
  // For data that lies outside the model's file.
  void AddModelBytes(size_t bytes) { limits_.model_bytes += bytes; }

  // Roughly the nanoseconds that folding may still take. They may be negative.
  int64_t folding_time_left() const;
  void SpendFoldingTime(int64_t time) { folding_time_ += time; }

 private:
  BuildLimits limits_;
  graph::Module module_;
  size_t folded_bytes_ = 0;
  int64_t folding_time_ = 0;
  int nodes_ = 0;
};

// What a node takes besides its operator and inputs. See `graph::Node`.
struct NodeArgs {
  Dims dims;
  std::optional<Encoding> result;
};

graph::Node MakeNode(std::shared_ptr<const Op> op, ValueIds inputs,
                     NodeArgs args = {});

// Builds a graph that is right by construction. Each node is checked as it is
// added, and is folded at once if constants or shapes alone give its result.
// Errors do not name the node: a reader knows better what to call it.
class GraphBuilder {
 public:
  explicit GraphBuilder(ModuleBuilder& module, int nesting = 0)
      : module_(module), nesting_(nesting) {}

  ModuleBuilder& module() { return module_; }
  int nesting() const { return nesting_; }

  // These return copies, because adding a value moves the others.
  TensorType type(ValueId id) const { return graph_.values[id].type; }
  Shape shape(ValueId id) const { return graph_.values[id].type.shape; }
  std::optional<Constant> constant(ValueId id) const {
    return graph_.values[id].constant;
  }
  int rank(ValueId id) const { return graph_.values[id].type.rank(); }
  const graph::Graph& graph() const { return graph_; }

  // The name of the nodes added from now on, and the stem of their outputs'.
  void set_scope(std::string name) { scope_ = std::move(name); }
  const std::string& scope() const { return scope_; }
  void Rename(ValueId id, std::string name);

  // Each of `own_symbols` is a dimension of `type`, and is bound from it.
  absl::StatusOr<ValueId> AddInput(std::string name, TensorType type,
                                   const Dims& own_symbols = {});
  // `constant` must hold at least the bytes that the static `type` needs.
  absl::StatusOr<ValueId> AddConstant(TensorType type, Constant constant);
  // An integer tensor that holds `elements`; a constant if they are static.
  absl::StatusOr<ValueId> AddDims(ElementType element, Shape shape,
                                  Dims elements);

  // Adds a node with one output.
  template <typename T>
  absl::StatusOr<ValueId> Add(T op, const ValueIds& inputs,
                              NodeArgs args = {}) {
    return AddSingle(MakeOp(std::move(op)), inputs, std::move(args));
  }
  // The same. These keep the vectors out of the callers' code.
  template <typename T>
  absl::StatusOr<ValueId> Add(T op, std::initializer_list<ValueId> inputs) {
    return AddSingle(MakeOp(std::move(op)), inputs, {});
  }
  template <typename T>
  absl::StatusOr<ValueId> Add(T op, std::initializer_list<ValueId> inputs,
                              NodeArgs args) {
    return AddSingle(MakeOp(std::move(op)), inputs, std::move(args));
  }
  // Adds a node with any number of outputs.
  template <typename T>
  absl::StatusOr<ValueIds> AddMany(T op, ValueIds inputs, NodeArgs args = {}) {
    return AddNode(
        MakeNode(MakeOp(std::move(op)), std::move(inputs), std::move(args)));
  }
  // Fills in the node's name and outputs.
  absl::StatusOr<ValueIds> AddNode(graph::Node node);

  // The contents of a small integer tensor, to use as dimensions. Where they
  // come from data they are fresh symbols, bound during the run.
  absl::StatusOr<Dims> DimsOf(ValueId id, bool may_be_negative = true);
  // The same, for what must be known at load, such as axes. `what` names it.
  absl::StatusOr<std::vector<int64_t>> StaticValuesOf(
      ValueId id, std::string_view what) const;

  // A reader's own demands, as in `InferContext`.
  absl::Status RequireEqual(const Dim& a, const Dim& b, std::string_view what);
  absl::Status RequireAtLeast(const Dim& a, const Dim& b,
                              std::string_view what);

  graph::Graph Finish(ValueIds outputs) &&;

 private:
  absl::StatusOr<ValueId> AddSingle(std::shared_ptr<const Op> op,
                                    std::span<const ValueId> inputs,
                                    NodeArgs&& args);
  ValueId AddValue(TensorType type);

  ModuleBuilder& module_;
  int nesting_;
  graph::Graph graph_;
  std::string scope_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_GRAPH_BUILDER_H_
