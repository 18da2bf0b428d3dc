#ifndef WEEBILL_FORMATS_TFLITE_SUBGRAPH_READER_H_
#define WEEBILL_FORMATS_TFLITE_SUBGRAPH_READER_H_

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "formats/tflite/operator_scan.h"
#include "formats/tflite/tensor_table.h"
#include "formats/unique_names.h"
#include "graph/hash_map.h"

namespace weebill::formats::tflite {

// A variable that VAR_HANDLE names. Its first use gives it a type.
struct Resource {
  std::string name;
  std::optional<int> variable;
};

// What the readers of one file's subgraphs share.
struct ModelState {
  ModelState(File opened, const ops::BuildLimits& limits)
      : file(std::move(opened)), module(limits), tensors(file, module) {}

  File file;
  ops::ModuleBuilder module;
  TensorTable tensors;
  const ops::CustomRegistry* custom_operators = nullptr;
  // False once the caller has changed an input's shape.
  bool declared_shapes_hold = true;
  // From a container and a shared name.
  std::map<std::pair<std::string, std::string>, int> handles;
  std::map<int64_t, Resource> resources;  // By handle.
  std::set<int> initializers;             // Subgraphs that CALL_ONCE has named.
};

// Adds one subgraph's operators to a graph, and keeps the value of each tensor.
class SubgraphReader {
 public:
  SubgraphReader(ModelState& model, const fb::SubGraph& subgraph,
                 ops::GraphBuilder& builder,
                 const SubgraphReader* caller = nullptr);

  ModelState& model() const { return model_; }
  ops::GraphBuilder& builder() const { return builder_; }

  absl::StatusOr<TensorInfo*> Tensor(int index) const {
    return model_.tensors.Get(subgraph_, index);
  }
  // Gives tensors their one value each, and their names to the new values.
  absl::Status Define(std::span<const int> indices, ValueIds values);
  absl::StatusOr<ValueId> ValueOf(int index);
  // The value as an app receives it.
  absl::StatusOr<ValueId> StoredValueOf(int index);
  absl::Status ReadOperators(const Operators& operators);

  // Whether this is a variable tensor that only the present operator has read.
  bool MayResizeState(int index) const;
  // Gives such a tensor another shape, and reads it again.
  absl::StatusOr<ValueId> ResizeState(int index, Shape shape);

  // Reads another subgraph into `builder`, which may be this one's.
  absl::StatusOr<ValueIds> Call(int subgraph, ops::GraphBuilder& builder,
                                const ValueIds& arguments) const;

 private:
  absl::StatusOr<ValueIds> ReadBody(const ValueIds& arguments);
  absl::Status ReadOperator(const fb::Operator& op, const Lowering& lowering);
  absl::StatusOr<ValueId> ReadInput(const fb::Operator& op, Builtin builtin,
                                    int index);
  absl::StatusOr<ValueId> ReadState(int index, TensorInfo& tensor);
  absl::StatusOr<bool> KeepTableNarrow(const fb::Operator& op);
  absl::StatusOr<ValueId> WidenTable(int index, ValueId narrow);
  absl::Status CheckDeclaredShape(const TensorInfo& tensor,
                                  ValueId value) const;
  std::string NodeName(const fb::Operator& op, const OperatorId& id) const;
  void NameNewValues(const std::map<ValueId, std::string>& names);

  // The names in one graph, which inlined subgraphs share with their caller.
  struct Naming {
    UniqueNames names;
    ValueId first_unnamed = 0;
  };

  struct StateUse {
    Shape shape;
    int reads = 0;
  };

  ModelState& model_;
  const fb::SubGraph& subgraph_;
  ops::GraphBuilder& builder_;
  const SubgraphReader* caller_;
  std::shared_ptr<Naming> naming_;
  graph::IndexMap<ValueId> values_;  // By tensor.
  graph::IndexMap<StateUse> states_;
  // The tensors whose rows are looked up. For one that DEQUANTIZE makes from a
  // constant, that constant; else `kNoValue`.
  graph::IndexMap<ValueId> tables_;
};

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_SUBGRAPH_READER_H_
