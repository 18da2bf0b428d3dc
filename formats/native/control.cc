#include "formats/native/control.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "formats/errors.h"
#include "graph/check.h"
#include "ops/control/control_flow.h"
#include "ops/control/dim_values.h"
#include "ops/control/variable.h"
#include "ops/kernels/selection.h"

namespace weebill::formats::native {
namespace {

using graph::Graph;
using graph::Invalid;
using graph::Node;
using graph::SymbolId;
using graph::TensorType;
using graph::TensorTypes;

// A node that is being completed, and all that surrounds it.
struct Site {
  ModelReader& model;
  const fb::Node& table;
  Graph& graph;
  Node& node;
};

// Where `dim` is in the sorted `symbols`, if it is one of them.
std::optional<size_t> PlaceAmong(std::span<const SymbolId> symbols,
                                 const graph::Dim& dim) {
  const std::optional<SymbolId> symbol = dim.AsSymbol();
  if (!symbol) return std::nullopt;
  const auto found = std::ranges::lower_bound(symbols, *symbol);
  if (found == symbols.end() || *found != *symbol) return std::nullopt;
  return found - symbols.begin();
}

TensorTypes TypesOf(const Graph& graph, std::span<const graph::ValueId> ids) {
  TensorTypes types;
  types.reserve(ids.size());
  for (const graph::ValueId id : ids) types.push_back(graph.values[id].type);
  return types;
}

absl::Status RequireAllFit(const Site& at, const TensorTypes& actual,
                           const TensorTypes& wanted,
                           std::vector<graph::Check>& checks) {
  if (actual.size() != wanted.size()) {
    return Invalid(actual.size(), " values are passed on, but ", wanted.size(),
                   " are needed");
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(
        RequireFit(actual[i], wanted[i], at.node.binds, at.node, checks));
  }
  return absl::OkStatus();
}

// Each symbol that the node binds must be one extent of `types`, from which it
// gets its value, and all their other extents must be known before the node.
absl::Status CheckSources(const Site& at, std::span<const TensorType> types) {
  std::vector<int> uses(at.node.binds.size());
  for (const TensorType& type : types) {
    for (const graph::Dim& dim : type.shape) {
      if (const std::optional<size_t> place = PlaceAmong(at.node.binds, dim)) {
        ++uses[*place];
      } else {
        WEEBILL_RETURN_IF_ERROR(at.model.scopes().CheckBound({&dim, 1}));
      }
    }
  }
  if (std::ranges::count(uses, 1) == uses.size()) return absl::OkStatus();
  return Invalid("each symbol that it binds must be one extent of its results");
}

absl::StatusOr<TensorTypes> DeclaredOutputs(const Site& at) {
  TensorTypes types;
  for (int i = 0; i < SizeOf(at.table.outputs()); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(
        types.emplace_back(),
        at.model.TypeAt(at.table.outputs()->Get(i)->type()));
  }
  return types;
}

absl::Status CompleteIf(const Site& at) {
  Node& node = at.node;
  WEEBILL_RETURN_IF_ERROR(graph::InferContext(at.graph, node)
                              .ExpectInputs(std::max<int>(
                                  static_cast<int>(node.inputs.size()), 1)));
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes results, DeclaredOutputs(at));
  WEEBILL_ASSIGN_OR_RETURN(node.binds, at.model.SymbolsAt(at.table.binds()));
  std::ranges::sort(node.binds);
  WEEBILL_RETURN_IF_ERROR(CheckSources(at, results));
  const TensorTypes arguments =
      TypesOf(at.graph, std::span(node.inputs).subspan(1));
  for (Graph& branch : node.subgraphs) {
    if (!branch.input_symbols.empty()) {
      return Invalid("a branch cannot bind symbols from its inputs");
    }
    WEEBILL_RETURN_IF_ERROR(RequireAllFit(
        at, arguments, TypesOf(branch, branch.inputs), branch.checks));
    WEEBILL_RETURN_IF_ERROR(RequireAllFit(at, TypesOf(branch, branch.outputs),
                                          results, branch.checks));
  }
  node.op = ops::MakeOp(ops::If{std::move(results)});
  return absl::OkStatus();
}

absl::Status CompleteWhile(const Site& at) {
  Node& node = at.node;
  WEEBILL_RETURN_IF_ERROR(
      graph::InferContext(at.graph, node)
          .ExpectInputs(static_cast<int>(node.inputs.size())));
  const Graph& condition = node.subgraphs[0];
  Graph& body = node.subgraphs[1];
  TensorTypes parameters = TypesOf(body, body.inputs);
  const auto same = [](const TensorType& a, const TensorType& b) {
    return SameEncoding(a, b) && a.shape == b.shape;
  };
  if (condition.input_symbols != body.input_symbols ||
      !std::ranges::equal(TypesOf(condition, condition.inputs), parameters,
                          same)) {
    return Invalid("the condition and the body must take the same inputs");
  }
  node.binds = body.input_symbols;
  WEEBILL_RETURN_IF_ERROR(RequireAllFit(at, TypesOf(at.graph, node.inputs),
                                        parameters, at.graph.checks));
  // The values that the loop changes come first, and have all its symbols.
  for (; parameters.size() > body.outputs.size(); parameters.pop_back()) {
    WEEBILL_RETURN_IF_ERROR(
        at.model.scopes().CheckBound(parameters.back().shape));
  }
  WEEBILL_RETURN_IF_ERROR(CheckSources(at, parameters));
  WEEBILL_RETURN_IF_ERROR(
      RequireAllFit(at, TypesOf(body, body.outputs), parameters, body.checks));
  node.op = ops::MakeOp(ops::While{std::move(parameters)});
  return absl::OkStatus();
}

absl::Status CompleteDimValues(const Site& at) {
  WEEBILL_ASSIGN_OR_RETURN(TensorTypes types, DeclaredOutputs(at));
  WEEBILL_RETURN_IF_ERROR(CheckIndex(0, types.size(), "output"));
  at.node.op = ops::MakeOp(ops::DimValues{std::move(types[0])});
  return absl::OkStatus();
}

absl::Status CompleteReadDims(const Site& at) {
  WEEBILL_ASSIGN_OR_RETURN(at.node.binds, at.model.SymbolsAt(at.table.binds()));
  at.node.op = ops::MakeOp(
      ops::ReadDims{std::ranges::all_of(at.node.binds, [&](SymbolId symbol) {
        return at.model.MayBeNegative(symbol);
      })});
  return absl::OkStatus();
}

template <typename Access>
absl::Status CompleteAccess(const Site& at) {
  const auto& variables = at.model.builder().module().variables;
  const uint32_t index = at.table.variable();
  WEEBILL_RETURN_IF_ERROR(CheckIndex(index, variables.size(), "variable"));
  at.node.op =
      ops::MakeOp(Access{static_cast<int>(index), variables[index].type});
  return at.model.scopes().CheckBound(variables[index].type.shape);
}

struct ControlOperator {
  std::string_view name;
  size_t subgraphs;
  absl::Status (*complete)(const Site& at);
};

template <typename T>
consteval ControlOperator Control(size_t subgraphs,
                                  absl::Status (*complete)(const Site& at)) {
  return {T::kName, subgraphs, ops::IfKept(T::kName, complete)};
}

constexpr ControlOperator kControlOperators[] = {
    Control<ops::If>(2, CompleteIf),
    Control<ops::While>(2, CompleteWhile),
    Control<ops::DimValues>(0, CompleteDimValues),
    Control<ops::ReadDims>(0, CompleteReadDims),
    Control<ops::ReadVariable>(0, CompleteAccess<ops::ReadVariable>),
    Control<ops::AssignVariable>(0, CompleteAccess<ops::AssignVariable>),
};

const ControlOperator* FindControlOperator(std::string_view name) {
  return std::ranges::find(kControlOperators, name, &ControlOperator::name);
}

}  // namespace

bool IsControlOperator(std::string_view name) {
  return FindControlOperator(name) != std::end(kControlOperators);
}

absl::Status CompleteControlNode(ModelReader& model, const fb::Node& table,
                                 Graph& graph, Node& node) {
  const ControlOperator& op = *FindControlOperator(
      TextOf(model.file().model().operators()->Get(table.op())->name()));
  if (node.subgraphs.size() != op.subgraphs) {
    return Invalid(op.name, " takes ", op.subgraphs, " subgraphs, but has ",
                   node.subgraphs.size());
  }
  WEEBILL_RETURN_IF_ERROR(op.complete({model, table, graph, node}));
  return model.scopes().Bind(node.binds);
}

absl::Status RequireFit(const TensorType& actual, const TensorType& wanted,
                        std::span<const SymbolId> free, const Node& node,
                        std::vector<graph::Check>& checks) {
  if (!SameEncoding(actual, wanted) || actual.rank() != wanted.rank()) {
    return Invalid("a value is ", ToString(actual), ", but is declared as ",
                   ToString(wanted), ", or with other scales");
  }
  for (int axis = 0; axis < actual.rank(); ++axis) {
    const graph::Dim& dim = wanted.shape[axis];
    if (dim == actual.shape[axis] || PlaceAmong(free, dim)) continue;
    WEEBILL_RETURN_IF_ERROR(
        graph::Require({graph::Check::Kind::kEqual, actual.shape[axis], dim,
                        Joined({"a value's extent on axis ", axis})},
                       Joined({"node '", node.name, "'"}), checks));
  }
  return absl::OkStatus();
}

}  // namespace weebill::formats::native
