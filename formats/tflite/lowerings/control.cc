// Operators that call subgraphs, and resource variables.

#include <string>
#include <utility>
#include <vector>

#include "formats/tflite/encoding.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/subgraph_reader.h"
#include "ops/control/control_flow.h"
#include "ops/control/variable.h"

namespace weebill::formats::tflite {
namespace {

ops::SubgraphReader Callee(const LowerContext& op, int subgraph) {
  return
      [&op, subgraph](ops::GraphBuilder& builder, const ValueIds& arguments) {
        return op.reader().Call(subgraph, builder, arguments);
      };
}

absl::Status LowerIf(LowerContext& op) {
  const auto& options = op.options<fb::IfOptions>();
  const ValueIds arguments(op.inputs().begin() + 1, op.inputs().end());
  return op.SetOutputs(ops::AddIf(op.builder(), op.input(0), arguments,
                                  Callee(op, options.then_subgraph_index()),
                                  Callee(op, options.else_subgraph_index())));
}

// Whether the int32 `index` is in 0..end-1.
absl::StatusOr<ValueId> AddIsBelow(ops::GraphBuilder& builder, ValueId index,
                                   int64_t end) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId unsigned_index,
                           Reinterpret(builder, index, {ElementType::kUint32}));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId limit,
                           builder.AddDims(ElementType::kUint32, {}, {end}));
  return Arithmetic(builder).Apply(schema::BinaryFunction::kLess,
                                   unsigned_index, limit);
}

// Chooses by argument 0 among `branches`, the first of which has the number
// `first`. Halving them keeps the nesting shallow.
ops::SubgraphReader CaseAmong(const LowerContext& op,
                              std::span<const int> branches, int64_t first) {
  return [&op, branches, first](
             ops::GraphBuilder& builder,
             const ValueIds& arguments) -> absl::StatusOr<ValueIds> {
    if (branches.size() == 1) {
      return op.reader().Call(branches[0], builder,
                              ValueIds(arguments.begin() + 1, arguments.end()));
    }
    const int64_t half = std::ssize(branches) / 2;
    WEEBILL_ASSIGN_OR_RETURN(const ValueId is_early,
                             AddIsBelow(builder, arguments[0], first + half));
    return ops::AddIf(builder, is_early, arguments,
                      CaseAmong(op, branches.first(half), first),
                      CaseAmong(op, branches.subspan(half), first + half));
  };
}

absl::Status LowerCase(LowerContext& op) {
  const std::vector<int> branches = ToVector(
      op.options<fb::StablehloCaseOptions>().branch_subgraph_indices());
  if (branches.empty()) return Invalid("it has no branch, but needs one");
  if (op.element(0) != ElementType::kInt32 ||
      graph::ElementCount(op.shape(0)) != 1) {
    return Invalid("the index is ", ToString(op.type(0)),
                   ", but must be one int32");
  }
  return op.SetOutputs(CaseAmong(op, branches, 0)(op.builder(), op.inputs()));
}

absl::Status LowerWhile(LowerContext& op) {
  const auto& options = op.options<fb::WhileOptions>();
  WEEBILL_ASSIGN_OR_RETURN(
      const fb::SubGraph* body,
      op.reader().model().file.Subgraph(options.body_subgraph_index()));
  if (SizeOf(body->inputs()) != op.input_count() ||
      SizeOf(body->outputs()) != op.input_count()) {
    return Invalid("its body has ", SizeOf(body->inputs()), " inputs and ",
                   SizeOf(body->outputs()), " outputs, but must have ",
                   op.input_count(), " of each");
  }
  std::vector<bool> invariant(op.input_count());
  for (int i = 0; i < op.input_count(); ++i) {
    invariant[i] = body->inputs()->Get(i) == body->outputs()->Get(i);
  }
  return op.SetOutputs(
      ops::AddWhile(op.builder(), op.inputs(), invariant,
                    Callee(op, options.cond_subgraph_index()),
                    Callee(op, options.body_subgraph_index())));
}

absl::Status LowerComposite(LowerContext& op) {
  const auto& options = op.options<fb::StableHLOCompositeOptions>();
  return op.SetOutputs(op.reader().Call(options.decomposition_subgraph_index(),
                                        op.builder(), op.inputs()));
}

absl::Status LowerCallOnce(LowerContext& op) {
  ModelState& model = op.reader().model();
  const int subgraph = op.options<fb::CallOnceOptions>().init_subgraph_index();
  if (model.initializers.contains(subgraph)) return absl::OkStatus();
  ops::GraphBuilder builder(model.module);
  WEEBILL_RETURN_IF_ERROR(op.reader().Call(subgraph, builder, {}).status());
  model.initializers.insert(subgraph);
  model.module.module().initializers.push_back(std::move(builder).Finish({}));
  return absl::OkStatus();
}

// A handle is a constant, and so is known inside the subgraphs that it enters.
absl::Status LowerVarHandle(LowerContext& op) {
  ModelState& model = op.reader().model();
  const auto& options = op.options<fb::VarHandleOptions>();
  const std::string container(TextOf(options.container()));
  const std::string name(TextOf(options.shared_name()));
  WEEBILL_RETURN_IF_ERROR(model.file.Charge(container.size() + name.size()));
  const int next = static_cast<int>(model.handles.size());
  const auto [found, added] = model.handles.insert({{container, name}, next});
  if (added) model.resources[next].name = name;
  return op.SetOutput(
      op.builder().AddDims(ElementType::kInt32, {}, {found->second}));
}

absl::StatusOr<Resource*> ResourceOf(const LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> handle,
      op.builder().StaticValuesOf(op.input(0), "the variable's handle"));
  if (handle.size() != 1) {
    return Invalid("the handle has ", handle.size(),
                   " elements, but must have one");
  }
  // Old files number their variables themselves, without VAR_HANDLE.
  Resource& resource = op.reader().model().resources[handle[0]];
  if (resource.name.empty()) resource.name = Joined({"variable_", handle[0]});
  return &resource;
}

// The variable's type, which is `first` if this is its first use.
absl::StatusOr<TensorType> TypeOf(Resource& resource, const TensorType& first,
                                  ops::ModuleBuilder& module) {
  if (!resource.variable) {
    WEEBILL_RETURN_IF_ERROR(graph::Validate(first));
    if (!graph::IsStatic(first.shape)) {
      return Unsupported("variable '", resource.name, "' would be ",
                         ToString(first), ", but must have a static shape");
    }
    resource.variable = module.AddVariable(resource.name, first);
  }
  return module.module().variables[*resource.variable].type;
}

absl::Status LowerReadVariable(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Resource* const resource, ResourceOf(op));
  WEEBILL_ASSIGN_OR_RETURN(const Shape shape, op.StoredOutputShape(0));
  WEEBILL_ASSIGN_OR_RETURN(
      const TensorType type,
      TypeOf(*resource, {op.output_encoding(), shape}, op.builder().module()));
  return op.SetOutput(
      op.builder().Add(ops::ReadVariable{*resource->variable, type}, {}));
}

absl::Status LowerAssignVariable(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Resource* const resource, ResourceOf(op));
  WEEBILL_ASSIGN_OR_RETURN(
      const TensorType type,
      TypeOf(*resource, op.type(1), op.builder().module()));
  // A variable holds bytes, to which each use gives its own scale.
  const absl::StatusOr<ValueId> value =
      Conform(op.builder(), op.input(1), type);
  if (!value.ok()) {
    return InNamed(value.status(), "variable", resource->name);
  }
  return op.builder()
      .AddMany(ops::AssignVariable{*resource->variable, type}, {*value})
      .status();
}

constexpr Lowering kControlRows[] = {
    {Builtin::ASSIGN_VARIABLE,
     LowerAssignVariable,
     {2, 0, 0},
     "all",
     "A variable keeps the static shape of its first use."},
    {Builtin::CALL_ONCE,
     LowerCallOnce,
     {0, 0, 0},
     "all",
     "Runs when an executor is made, and when its state is reset."},
    {Builtin::IF,
     LowerIf,
     {1, kAnyCount, kAnyCount},
     "all",
     "The branches' results must have the same ranks."},
    {Builtin::READ_VARIABLE,
     LowerReadVariable,
     {1},
     "all",
     "Gives zeros before the first assignment."},
    {Builtin::STABLEHLO_CASE,
     LowerCase,
     {1, kAnyCount, kAnyCount},
     "all",
     "The branches' results must have the same ranks."},
    {Builtin::STABLEHLO_COMPOSITE,
     LowerComposite,
     {0, kAnyCount, kAnyCount},
     "all",
     "Runs as its decomposition."},
    {Builtin::VAR_HANDLE,
     LowerVarHandle,
     {0},
     "all",
     "A handle may enter subgraphs, but not depend on data."},
    {Builtin::WHILE,
     LowerWhile,
     {0, kAnyCount, kAnyCount},
     "all",
     "Shapes may change from turn to turn, but ranks may not."},
};

}  // namespace

std::span<const Lowering> ControlLowerings() { return kControlRows; }

}  // namespace weebill::formats::tflite
