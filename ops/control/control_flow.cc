#include "ops/control/control_flow.h"

#include <algorithm>
#include <utility>

namespace weebill::ops {
namespace {

using graph::Graph;
using graph::Node;
using graph::SymbolId;

// The extent that the memory plan assumes for what control flow decides.
constexpr int64_t kTypicalExtent = 16;

// How a subgraph sees one argument.
struct Parameter {
  TensorType type;
  Dims own_symbols;
  // If set, the subgraph gets these contents, and ignores its input.
  std::optional<Constant> constant;
  std::optional<Dims> symbolic;
};

Parameter ParameterFor(const graph::Value& argument, bool fixed) {
  if (!fixed) return {argument.type};
  return {argument.type, {}, argument.constant, argument.symbolic};
}

absl::StatusOr<Graph> ReadSubgraph(GraphBuilder& outer,
                                   const std::vector<Parameter>& parameters,
                                   const SubgraphReader& reader) {
  if (const int limit = outer.module().limits().max_nesting;
      outer.nesting() >= limit) {
    return graph::TooLarge("control flow is nested more than ", limit, " deep");
  }
  GraphBuilder builder(outer.module(), outer.nesting() + 1);
  builder.set_scope(outer.scope());
  ValueIds arguments;
  for (const Parameter& parameter : parameters) {
    WEEBILL_RETURN_IF_ERROR(outer.module().CountNode());
    const TensorType& type = parameter.type;
    WEEBILL_ASSIGN_OR_RETURN(ValueId id,
                             builder.AddInput("", type, parameter.own_symbols));
    if (parameter.constant) {
      WEEBILL_ASSIGN_OR_RETURN(id,
                               builder.AddConstant(type, *parameter.constant));
    } else if (parameter.symbolic) {
      WEEBILL_ASSIGN_OR_RETURN(
          id, builder.AddDims(type.element, type.shape, *parameter.symbolic));
    }
    arguments.push_back(id);
  }
  WEEBILL_ASSIGN_OR_RETURN(ValueIds results, reader(builder, arguments));
  if (std::count(results.begin(), results.end(), kNoValue) > 0) {
    return Invalid("a subgraph leaves one of its results out");
  }
  return std::move(builder).Finish(std::move(results));
}

const TensorType& ResultType(const Graph& graph, size_t i) {
  return graph.values[graph.outputs[i]].type;
}

absl::Status CheckAlike(const TensorType& a, const TensorType& b, size_t index,
                        std::string_view when_a, std::string_view when_b) {
  if (a.element != b.element || a.rank() != b.rank()) {
    return Unsupported("value ", index, " is ", ToString(a), " ", when_a,
                       " but ", ToString(b), " ", when_b,
                       "; the type and the rank must not change");
  }
  if (!SameEncoding(a, b)) {
    return Unsupported("value ", index, " is quantized differently ", when_a,
                       " and ", when_b);
  }
  return absl::OkStatus();
}

absl::Status CheckCondition(const TensorType& type) {
  if (type.element != ElementType::kBool ||
      ProveEqual(ElementCount(type.shape), 1) == graph::Proof::kNo) {
    return Invalid("the condition is ", ToString(type),
                   ", but must be one bool");
  }
  return absl::OkStatus();
}

// Whether `dim` uses only symbols that were made before `first_inner`.
bool KnownOutside(const Dim& dim, size_t first_inner) {
  std::vector<SymbolId> symbols;
  dim.CollectSymbols(symbols);
  return std::all_of(symbols.begin(), symbols.end(),
                     [&](SymbolId id) { return id < first_inner; });
}

// Turns each dimension that the body changes into a symbol of the subgraph's
// own. Returns whether there was any.
absl::StatusOr<bool> Generalise(const Graph& body, ModuleBuilder& module,
                                std::span<Parameter> carried) {
  bool changed = false;
  for (size_t i = 0; i < carried.size(); ++i) {
    Parameter& parameter = carried[i];
    const TensorType& next = ResultType(body, i);
    WEEBILL_RETURN_IF_ERROR(CheckAlike(parameter.type, next, i,
                                       "before the loop's body", "after it"));
    Dims& own = parameter.own_symbols;
    for (int axis = 0; axis < next.rank(); ++axis) {
      Dim& dim = parameter.type.shape[axis];
      if (dim == next.shape[axis] || std::count(own.begin(), own.end(), dim)) {
        continue;
      }
      dim = own.emplace_back(module.NewSymbol("loop", kTypicalExtent));
      changed = true;
    }
  }
  return changed;
}

}  // namespace

absl::StatusOr<TensorTypes> If::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(std::max(in.input_count(), 1)));
  WEEBILL_RETURN_IF_ERROR(CheckCondition(in.type(0)));
  return results;
}

absl::StatusOr<TensorTypes> While::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(in.input_count()));
  const Graph& condition = in.node().subgraphs[0];
  if (condition.outputs.size() != 1) {
    return Invalid("the condition has ", condition.outputs.size(),
                   " results, but must have 1");
  }
  WEEBILL_RETURN_IF_ERROR(CheckCondition(ResultType(condition, 0)));
  return results;
}

absl::StatusOr<ValueIds> AddIf(GraphBuilder& builder, ValueId condition,
                               const ValueIds& arguments,
                               const SubgraphReader& then_branch,
                               const SubgraphReader& else_branch) {
  WEEBILL_RETURN_IF_ERROR(CheckCondition(builder.type(condition)));
  if (const auto known = KnownElements(builder.graph().values[condition]);
      known && (*known)[0].is_static()) {
    return ((*known)[0] != 0 ? then_branch : else_branch)(builder, arguments);
  }

  std::vector<Parameter> parameters;
  Node node = MakeNode(nullptr, {condition});
  for (const ValueId id : arguments) {
    parameters.push_back(ParameterFor(builder.graph().values[id], true));
    node.inputs.push_back(id);
  }
  const size_t first_inner = builder.module().module().symbols.size();
  WEEBILL_ASSIGN_OR_RETURN(Graph yes,
                           ReadSubgraph(builder, parameters, then_branch));
  WEEBILL_ASSIGN_OR_RETURN(Graph no,
                           ReadSubgraph(builder, parameters, else_branch));
  if (yes.outputs.size() != no.outputs.size()) {
    return Invalid("one branch has ", yes.outputs.size(),
                   " results, and the other ", no.outputs.size());
  }

  If op;
  for (size_t i = 0; i < yes.outputs.size(); ++i) {
    TensorType& type = op.results.emplace_back(ResultType(yes, i));
    const TensorType& other = ResultType(no, i);
    WEEBILL_RETURN_IF_ERROR(
        CheckAlike(type, other, i, "in one branch", "in the other"));
    for (int axis = 0; axis < type.rank(); ++axis) {
      Dim& dim = type.shape[axis];
      if (dim == other.shape[axis] && KnownOutside(dim, first_inner)) continue;
      dim = builder.module().NewSymbol("branch", kTypicalExtent);
      node.binds.push_back(*dim.AsSymbol());
    }
  }
  node.op = MakeOp(std::move(op));
  node.subgraphs.push_back(std::move(yes));
  node.subgraphs.push_back(std::move(no));
  return builder.AddNode(std::move(node));
}

absl::StatusOr<ValueIds> AddWhile(GraphBuilder& builder,
                                  const ValueIds& arguments,
                                  const std::vector<bool>& invariant,
                                  const SubgraphReader& condition,
                                  const SubgraphReader& body) {
  // The node's inputs are the arguments that change, and then the others.
  std::vector<size_t> order;
  size_t carried = 0;
  for (const bool fixed : {false, true}) {
    carried = order.size();
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (invariant[i] == fixed) order.push_back(i);
    }
  }
  Node node;
  std::vector<Parameter> parameters;
  for (const size_t i : order) {
    node.inputs.push_back(arguments[i]);
    parameters.push_back(
        ParameterFor(builder.graph().values[arguments[i]], invariant[i]));
  }
  const auto in_caller_order = [&](const ValueIds& values) {
    ValueIds result = arguments;
    for (size_t i = 0; i < values.size(); ++i) result[order[i]] = values[i];
    return result;
  };
  const SubgraphReader read_condition = [&](GraphBuilder& inner,
                                            const ValueIds& values) {
    return condition(inner, in_caller_order(values));
  };
  const SubgraphReader read_body =
      [&](GraphBuilder& inner,
          const ValueIds& values) -> absl::StatusOr<ValueIds> {
    WEEBILL_ASSIGN_OR_RETURN(const ValueIds all,
                             body(inner, in_caller_order(values)));
    if (all.size() != arguments.size()) {
      return Invalid("the loop has ", arguments.size(),
                     " values, but its body returns ", all.size());
    }
    ValueIds results;
    for (size_t i = 0; i < carried; ++i) results.push_back(all[order[i]]);
    return results;
  };

  // Each round frees at least one more dimension, so this ends.
  Graph body_graph;
  for (bool changed = true; changed;) {
    WEEBILL_ASSIGN_OR_RETURN(body_graph,
                             ReadSubgraph(builder, parameters, read_body));
    WEEBILL_ASSIGN_OR_RETURN(changed,
                             Generalise(body_graph, builder.module(),
                                        std::span(parameters).first(carried)));
  }
  WEEBILL_ASSIGN_OR_RETURN(node.subgraphs.emplace_back(),
                           ReadSubgraph(builder, parameters, read_condition));
  node.subgraphs.push_back(std::move(body_graph));

  // After the loop, its own symbols stand for the final extents.
  While op;
  for (size_t i = 0; i < carried; ++i) {
    op.results.push_back(parameters[i].type);
    for (const Dim& dim : parameters[i].own_symbols) {
      node.binds.push_back(*dim.AsSymbol());
    }
  }
  node.op = MakeOp(std::move(op));
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds results,
                           builder.AddNode(std::move(node)));
  return in_caller_order(results);
}

}  // namespace weebill::ops
