#include "ops/graph_builder.h"

#include <algorithm>

#include "graph/check.h"
#include "memory/block.h"
#include "memory/mapped_file.h"
#include "ops/control/dim_values.h"
#include "ops/fold.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"

namespace weebill::ops {
namespace {

using graph::Node;
using graph::Value;

// The value that the memory plan assumes for a size that comes from data.
constexpr int64_t kTypicalDataSize = 16;

// What a model may ask of its load: a little, and more for each of its bytes.
struct Allowance {
  size_t For(const BuildLimits& limits) const {
    return base + per_byte * limits.model_bytes;
  }

  size_t base;
  size_t per_byte;
};
constexpr Allowance kNodeAllowance = {1 << 15, 8};
constexpr Allowance kFoldedBytesAllowance = {1 << 27, 1 << 8};
constexpr Allowance kFoldingTimeAllowance = {1 << 28, 1 << 10};
constexpr const char* kForItsSize = " for a file of its size";

// Gives a reshaped constant its input's bytes, where folding would copy them.
bool ShareReshapedConstant(graph::Graph& graph, const Node& node) {
  const auto* transpose = As<Transpose>(node);
  const bool keeps_order =
      transpose != nullptr
          ? KeepsOrder(graph.values[node.inputs[0]].type.shape,
                       transpose->attrs.permutation)
          : As<Reshape>(node) != nullptr && IsStatic(node.dims);
  if (!keeps_order) return false;
  Value& output = graph.values[node.outputs[0]];
  output.constant = graph.values[node.inputs[0]].constant;
  return output.constant.has_value();
}

}  // namespace

Dim ModuleBuilder::NewSymbol(const std::string& name, int64_t typical,
                             bool may_be_negative) {
  // Only the first symbols get plain names, which keeps this linear.
  constexpr size_t kMostPlainNames = 64;
  auto& symbols = module_.symbols;
  const bool plain = symbols.size() < kMostPlainNames &&
                     std::none_of(
                         symbols.begin(), symbols.end(),
                         [&](const auto& s) { return s.name == name; });
  const auto id = static_cast<graph::SymbolId>(symbols.size());
  symbols.push_back({plain ? name : absl::StrCat(name, "_", id), typical});
  return Dim::Symbol(id, symbols.back().name, may_be_negative);
}

int ModuleBuilder::AddVariable(std::string name, TensorType type) {
  module_.variables.push_back({std::move(name), std::move(type)});
  return static_cast<int>(module_.variables.size()) - 1;
}

absl::StatusOr<Constant> ModuleBuilder::NewConstant(
    size_t bytes, absl::FunctionRef<void(void*)> fill) {
  const size_t allowed = kFoldedBytesAllowance.For(limits_);
  const size_t limit = std::min(limits_.max_folded_bytes, allowed);
  if (bytes > limit - folded_bytes_) {
    return graph::TooLarge("constants made at load exceed the limit of ", limit,
                           " bytes", limit == allowed ? kForItsSize : "");
  }
  WEEBILL_ASSIGN_OR_RETURN(memory::Block block, memory::Block::Allocate(bytes));
  folded_bytes_ += bytes;
  memory::ExpectWrites(block.data(), bytes);
  fill(block.data());
  const auto owner = std::make_shared<memory::Block>(std::move(block));
  return Constant{{owner, owner->data()}, bytes};
}

absl::Status ModuleBuilder::CountNode() {
  const bool outgrew_file = nodes_ >= kNodeAllowance.For(limits_);
  if (nodes_ >= limits_.max_nodes || outgrew_file) {
    return graph::TooLarge("the model has more than ", nodes_,
                           " nodes, which is the limit",
                           outgrew_file ? kForItsSize : "");
  }
  ++nodes_;
  return absl::OkStatus();
}

int64_t ModuleBuilder::folding_time_left() const {
  return static_cast<int64_t>(kFoldingTimeAllowance.For(limits_)) -
         folding_time_;
}

Node MakeNode(std::shared_ptr<const Op> op, ValueIds inputs, NodeArgs args) {
  Node node;
  node.op = std::move(op);
  node.inputs = std::move(inputs);
  node.dims = std::move(args.dims);
  node.result = std::move(args.result);
  return node;
}

void GraphBuilder::Rename(ValueId id, std::string name) {
  graph_.values[id].name = std::move(name);
}

ValueId GraphBuilder::AddValue(TensorType type) {
  const auto id = static_cast<ValueId>(graph_.values.size());
  graph_.values.push_back({absl::StrCat(scope_, "#", id), std::move(type)});
  return id;
}

absl::StatusOr<ValueId> GraphBuilder::AddInput(std::string name,
                                               TensorType type,
                                               const Dims& own_symbols) {
  WEEBILL_RETURN_IF_ERROR(Validate(type));
  const ValueId id = AddValue(std::move(type));
  if (!name.empty()) Rename(id, std::move(name));
  graph_.inputs.push_back(id);
  for (const Dim& dim : own_symbols) {
    graph_.input_symbols.push_back(*dim.AsSymbol());
  }
  return id;
}

absl::StatusOr<ValueId> GraphBuilder::AddConstant(TensorType type,
                                                  Constant constant) {
  WEEBILL_RETURN_IF_ERROR(Validate(type));
  if (!IsStatic(type.shape)) {
    return Invalid("a constant cannot have the shape ", ToString(type.shape));
  }
  const size_t bytes =
      graph::ByteSize(type.element, ElementCount(type.shape).value());
  if (constant.bytes < bytes) {
    return Invalid("a constant of ", ToString(type), " needs ", bytes,
                   " bytes, but has ", constant.bytes);
  }
  constant.bytes = bytes;
  if (bytes == 0) {  // So that no kernel sees a null pointer.
    WEEBILL_ASSIGN_OR_RETURN(constant, module_.NewConstant(0, [](void*) {}));
  }
  const ValueId id = AddValue(std::move(type));
  graph_.values[id].constant = std::move(constant);
  return id;
}

absl::StatusOr<ValueId> GraphBuilder::AddDims(ElementType element, Shape shape,
                                              Dims elements) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId id,
      Add(DimValues{{element, std::move(shape)}}, {}, {.dims = elements}));
  if (!graph_.values[id].constant) {
    graph_.values[id].symbolic = std::move(elements);
  }
  return id;
}

absl::StatusOr<ValueId> GraphBuilder::AddSingle(std::shared_ptr<const Op> op,
                                                std::span<const ValueId> inputs,
                                                NodeArgs&& args) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds outputs,
      AddNode(MakeNode(std::move(op), {inputs.begin(), inputs.end()},
                       std::move(args))));
  return outputs[0];
}

absl::StatusOr<ValueIds> GraphBuilder::AddNode(Node node) {
  WEEBILL_RETURN_IF_ERROR(module_.CountNode());
  node.name = scope_;
  for (const Dim& dim : node.dims) {
    if (!dim.valid()) {
      return graph::TooLarge("a size overflows, or its expression is too long");
    }
  }
  InferContext context(graph_, node);
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes types, node.op->Infer(context));
  for (TensorType& type : types) {
    if (absl::Status status = Validate(type); !status.ok()) {
      return graph::WithContext(status, "the result");
    }
    node.outputs.push_back(AddValue(std::move(type)));
  }
  // They hold even if the node folds away.
  std::move(context.checks().begin(), context.checks().end(),
            std::back_inserter(graph_.checks));
  ValueIds outputs = node.outputs;

  if (ShareReshapedConstant(graph_, node)) return outputs;
  WEEBILL_ASSIGN_OR_RETURN(std::optional<std::vector<Constant>> constants,
                           FoldConstants(graph_, node, module_));
  if (constants) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      graph_.values[outputs[i]].constant = std::move((*constants)[i]);
    }
    return outputs;
  }
  if (std::optional<Dims> elements = FoldDims(graph_, node, module_)) {
    TensorType type = std::move(graph_.values.back().type);
    graph_.values.pop_back();
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId id,
        AddDims(type.element, std::move(type.shape), *std::move(elements)));
    return ValueIds{id};
  }
  graph_.nodes.push_back(std::move(node));
  return outputs;
}

absl::StatusOr<Dims> GraphBuilder::DimsOf(ValueId id, bool may_be_negative) {
  if (std::optional<Dims> known = KnownElements(graph_.values[id])) {
    return *std::move(known);
  }
  const Dim count = ElementCount(shape(id));
  if (!count.is_static() || count.value() > graph::kMaxSymbolicElements) {
    return Unsupported("'", graph_.values[id].name, "' gives sizes, but is ",
                       ToString(type(id)), "; it must have a static length of ",
                       graph::kMaxSymbolicElements, " or less");
  }
  Dims dims;
  Node node = MakeNode(MakeOp(ReadDims{may_be_negative}), {id});
  for (int64_t i = 0; i < count.value(); ++i) {
    dims.push_back(
        module_.NewSymbol("data", kTypicalDataSize, may_be_negative));
    node.binds.push_back(*dims.back().AsSymbol());
  }
  WEEBILL_RETURN_IF_ERROR(AddNode(std::move(node)).status());
  // Later users of the tensor then get the same symbols.
  graph_.values[id].symbolic = dims;
  return dims;
}

absl::StatusOr<std::vector<int64_t>> GraphBuilder::StaticValuesOf(
    ValueId id, std::string_view what) const {
  const Value& value = graph_.values[id];
  if (const std::optional<Dims> known = KnownElements(value)) {
    if (auto values = StaticValues(*known)) return *std::move(values);
  }
  return Unsupported(
      what, " must be a few integers that are known at load, but '", value.name,
      "' is ", value.constant ? "" : "a computed ", ToString(value.type));
}

absl::Status GraphBuilder::RequireEqual(const Dim& a, const Dim& b,
                                        std::string_view what) {
  return graph::Require({graph::Check::Kind::kEqual, a, b, std::string(what)},
                        "node '" + scope_ + "'", graph_.checks);
}

absl::Status GraphBuilder::RequireAtLeast(const Dim& a, const Dim& b,
                                          std::string_view what) {
  return graph::Require({graph::Check::Kind::kAtLeast, a, b, std::string(what)},
                        "node '" + scope_ + "'", graph_.checks);
}

graph::Graph GraphBuilder::Finish(ValueIds outputs) && {
  graph_.outputs = std::move(outputs);
  return std::move(graph_);
}

}  // namespace weebill::ops
