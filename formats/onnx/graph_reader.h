#ifndef WEEBILL_FORMATS_ONNX_GRAPH_READER_H_
#define WEEBILL_FORMATS_ONNX_GRAPH_READER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "formats/onnx/file/messages.h"
#include "formats/onnx/file/node_order.h"
#include "formats/onnx/file/tensors.h"
#include "formats/onnx/lowering.h"
#include "formats/unique_names.h"
#include "graph/hash_map.h"
#include "ops/custom/custom.h"

namespace weebill::formats::onnx {

// What a name in the file stands for: a tensor, a sequence of tensors, or
// nothing, as an argument that is left out.
struct Binding {
  ValueId value = kNoValue;
  DataType type = DataType::kUndefined;  // Of a sequence, that of its tensors.
  std::shared_ptr<const ValueIds> sequence;

  bool empty() const { return value == kNoValue && sequence == nullptr; }
};

using Bindings = std::vector<Binding>;

ValueIds ValuesOf(const Bindings& bindings);

// What the graphs of one reading of a model share.
struct ModelState {
  const ModelMessage& file;
  TensorDecoder& tensors;
  ops::ModuleBuilder module;
  // Where an If's branches differ in rank, one is kept: the first, unless the
  // node is in `second_branches`. `guesses` lists such nodes as they are met.
  std::set<const NodeMessage*> second_branches;
  std::vector<const NodeMessage*> guesses;
  std::set<const NodeMessage*> guessed;  // The same, for looking up.
  UniqueNames names;
  const ops::CustomRegistry* custom_operators = nullptr;
  int depth = 0;  // Of the graphs that are being read.
  int64_t work = 0;

  // Counts work that adds no node, since functions and loops may multiply it.
  absl::Status Charge(size_t steps);
};

using AttributesByName = std::map<std::string_view, const Attribute*>;

// A call of one of the model's functions.
struct FunctionCall {
  const FunctionMessage& function;
  AttributesByName attributes;  // With the defaults.
  const FunctionCall* caller;
};

// Reads the nodes of one graph, subgraph or function into a builder.
class GraphReader {
 public:
  // `call` is the one that the graph is in, if any.
  GraphReader(ModelState& model, const GraphMessage& graph,
              ops::GraphBuilder& builder, const FunctionCall* call)
      : model_(model), graph_(graph), builder_(builder), call_(call) {}

  ModelState& model() const { return model_; }
  ops::GraphBuilder& builder() const { return builder_; }
  const FunctionCall* call() const { return call_; }

  // For the graph's inputs and captures.
  void Define(std::string_view name, Binding binding);
  // Reads the nodes that these names need, and returns what they stand for.
  absl::StatusOr<Bindings> Read(const Names& outputs);

  absl::StatusOr<Binding> Find(std::string_view name);
  absl::StatusOr<Binding> AddTensor(const StoredTensor& tensor);
  bool Needs(std::string_view name) const {
    return needed_.names.contains(name);
  }

 private:
  void NameValue(ValueId value, std::string_view name);
  absl::Status ReadNode(const NodeMessage& node);
  absl::StatusOr<AttributesByName> ResolveAttributes(
      const NodeMessage& node) const;
  absl::StatusOr<Bindings> CallFunction(const NodeMessage& node,
                                        const FunctionMessage& function,
                                        const Bindings& arguments,
                                        AttributesByName attributes);

  ModelState& model_;
  const GraphMessage& graph_;
  ops::GraphBuilder& builder_;
  const FunctionCall* call_;
  NeededPart needed_;
  graph::HashMap<std::string_view, Binding> bindings_;
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_GRAPH_READER_H_
