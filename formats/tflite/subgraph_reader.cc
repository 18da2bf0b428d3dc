#include "formats/tflite/subgraph_reader.h"

#include <algorithm>

#include "formats/errors.h"
#include "formats/tflite/encoding.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "formats/tflite/lowerings/registered.h"
#include "formats/tflite/operator_table.h"
#include "ops/control/variable.h"
#include "ops/movement/long_extents.h"

namespace weebill::formats::tflite {
namespace {

constexpr int kOmitted = -1;  // In place of a tensor's index.
constexpr size_t kMaxNodeNameLength = 1024;

bool IgnoresScales(Builtin builtin) {
  constexpr Builtin kOperators[] = {
      Builtin::ARG_MAX,     Builtin::ARG_MIN,  Builtin::BITCAST, Builtin::CAST,
      Builtin::EXPAND_DIMS, Builtin::RANK,     Builtin::RESHAPE, Builtin::SHAPE,
      Builtin::SQUEEZE,     Builtin::TRANSPOSE};
  return std::ranges::count(kOperators, builtin) != 0;
}

// Before TFLite had int8, the signed weights of these were labelled uint8 when
// their activations were float.
bool HadMislabelledWeights(Builtin builtin) {
  constexpr Builtin kOperators[] = {Builtin::BIDIRECTIONAL_SEQUENCE_LSTM,
                                    Builtin::BIDIRECTIONAL_SEQUENCE_RNN,
                                    Builtin::CONV_2D,
                                    Builtin::EMBEDDING_LOOKUP,
                                    Builtin::FULLY_CONNECTED,
                                    Builtin::LSTM,
                                    Builtin::RNN,
                                    Builtin::SVDF,
                                    Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM,
                                    Builtin::UNIDIRECTIONAL_SEQUENCE_RNN};
  return std::ranges::count(kOperators, builtin) != 0;
}

// The tensor from which `op` picks whole rows, or `kOmitted`.
int RowTableOf(const fb::Operator& op, Builtin builtin) {
  if (SizeOf(op.inputs()) != 2) return kOmitted;
  if (builtin == Builtin::EMBEDDING_LOOKUP) return op.inputs()->Get(1);
  const auto* options = op.builtin_options_as_GatherOptions();
  const bool by_rows = options == nullptr ||
                       (options->axis() == 0 && options->batch_dims() == 0);
  return builtin == Builtin::GATHER && by_rows ? op.inputs()->Get(0) : kOmitted;
}

absl::Status CheckArity(const fb::Operator& op, const Arity& arity) {
  const int outputs = SizeOf(op.outputs());
  if (arity.outputs != kAnyCount && outputs != arity.outputs) {
    return Invalid("it has ", outputs, " outputs, but must have ",
                   arity.outputs);
  }
  const int inputs = SizeOf(op.inputs());
  const bool variadic = arity.optional == kAnyCount;
  WEEBILL_RETURN_IF_ERROR(arity.CheckInputCount(inputs));
  for (int i = 0; i < (variadic ? inputs : arity.required); ++i) {
    if (op.inputs()->Get(i) == kOmitted) {
      return Invalid("input ", i, " is left out, but is needed");
    }
  }
  return absl::OkStatus();
}

}  // namespace

SubgraphReader::SubgraphReader(ModelState& model, const fb::SubGraph& subgraph,
                               ops::GraphBuilder& builder,
                               const SubgraphReader* caller)
    : model_(model),
      subgraph_(subgraph),
      builder_(builder),
      caller_(caller),
      naming_(caller != nullptr && &caller->builder_ == &builder
                  ? caller->naming_
                  : std::make_shared<Naming>()) {}

absl::Status SubgraphReader::Define(std::span<const int> indices,
                                    ValueIds values) {
  std::map<ValueId, std::string> names;
  for (size_t i = 0; i < indices.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor, Tensor(indices[i]));
    const absl::StatusOr<ValueId> value =
        Conform(builder_, values[i], tensor->stored);
    if (!value.ok()) return tensor->Blame(value.status());
    WEEBILL_RETURN_IF_ERROR(CheckDeclaredShape(*tensor, *value));
    if (!values_.emplace(indices[i], *value).second) {
      return Invalid("tensor '", tensor->name, "' is written twice");
    }
    names.emplace(*value, tensor->name);
  }
  NameNewValues(names);
  return absl::OkStatus();
}

void SubgraphReader::NameNewValues(
    const std::map<ValueId, std::string>& names) {
  const ValueId first = naming_->first_unnamed;
  const auto end = static_cast<ValueId>(builder_.graph().values.size());
  for (const auto& [value, name] : names) {
    if (value >= first) builder_.Rename(value, naming_->names.Claim(name));
  }
  for (ValueId value = first; value < end; ++value) {
    if (names.contains(value)) continue;
    // It leaves the scope's own name free for the node's result.
    builder_.Rename(value, naming_->names.Claim(builder_.scope() + "#part"));
  }
  naming_->first_unnamed = end;
}

// LiteRT itself goes by inferred shapes alone, so files hold stale and made-up
// ones. Only those that a converter vouches for with `has_rank` are compared.
absl::Status SubgraphReader::CheckDeclaredShape(const TensorInfo& tensor,
                                                ValueId value) const {
  if (!model_.declared_shapes_hold || caller_ != nullptr ||
      !tensor.table->has_rank()) {
    return absl::OkStatus();
  }
  const auto admits = [](int64_t extent, const Dim& dim) {
    return extent < 0 || !dim.is_static() || dim.value() == extent;
  };
  const Shape inferred = builder_.shape(value);
  if (std::ranges::equal(tensor.Signature(), inferred, admits)) {
    return absl::OkStatus();
  }
  return tensor.Blame(Invalid(
      "the file declares the shape ", graph::ToString(tensor.Signature()),
      ", but the value has ", graph::ToString(inferred)));
}

absl::StatusOr<ValueId> SubgraphReader::ValueOf(int index) {
  if (const auto found = values_.find(index); found != values_.end()) {
    return found->second;
  }
  WEEBILL_ASSIGN_OR_RETURN(TensorInfo* const tensor, Tensor(index));
  if (tensor->table->is_variable()) return ReadState(index, *tensor);
  if (const auto table = tables_.find(index);
      table != tables_.end() && table->second != kNoValue) {
    return WidenTable(index, table->second);
  }
  const Shape shape = tensor->StoredShape();
  // A constant without elements has no data to tell it by.
  if (!tensor->data && std::ranges::count(shape, Dim(0)) == 0) {
    return Invalid("tensor '", tensor->name,
                   "' is read before it is written: it is no input or "
                   "constant, or the operators form a cycle");
  }
  absl::StatusOr<ValueId> value =
      builder_.AddConstant({InGraph(tensor->stored), shape},
                           tensor->data.value_or(graph::Constant()));
  if (!value.ok()) return tensor->Blame(value.status());
  values_[index] = *value;
  NameNewValues({{*value, tensor->name}});
  return value;
}

absl::StatusOr<ValueId> SubgraphReader::ReadState(int index,
                                                  TensorInfo& tensor) {
  StateUse& use =
      states_.try_emplace(index, StateUse{tensor.StoredShape()}).first->second;
  ++use.reads;
  const TensorType type(InGraph(tensor.stored), use.shape);
  if (!tensor.variable) {
    WEEBILL_RETURN_IF_ERROR(tensor.Blame(graph::Validate(type)));
    tensor.variable = model_.module.AddVariable(tensor.name, type);
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId value,
      builder_.Add(ops::ReadVariable{*tensor.variable, type}, {}));
  NameNewValues({{value, tensor.name}});
  return value;
}

bool SubgraphReader::MayResizeState(int index) const {
  const auto use = states_.find(index);
  return use != states_.end() && use->second.reads == 1;
}

absl::StatusOr<ValueId> SubgraphReader::ResizeState(int index, Shape shape) {
  WEEBILL_ASSIGN_OR_RETURN(TensorInfo* const tensor, Tensor(index));
  states_[index].shape = shape;
  model_.module.module().variables[*tensor->variable].type.shape =
      std::move(shape);
  return ReadState(index, *tensor);
}

// Puts off a DEQUANTIZE of a constant table, since a lookup can widen just the
// rows that it reads. Returns whether it did.
absl::StatusOr<bool> SubgraphReader::KeepTableNarrow(const fb::Operator& op) {
  const int index = op.outputs()->Get(0);
  const auto table = tables_.find(index);
  if (table == tables_.end() || values_.contains(index)) return false;
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* wide, Tensor(index));
  if (table->second != kNoValue) {
    return Invalid("tensor '", wide->name, "' is written twice");
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId narrow,
      ReadInput(op, Builtin::DEQUANTIZE, op.inputs()->Get(0)));
  using enum ElementType;
  const TensorType type = builder_.type(narrow);
  const bool has_lookup =
      type.element == kFloat16 ||
      (type.quantized() && (type.element == kInt8 || type.element == kInt4));
  if (!has_lookup || !builder_.constant(narrow) ||
      wide->stored.element != kFloat32) {
    return false;
  }
  WEEBILL_RETURN_IF_ERROR(CheckDeclaredShape(*wide, narrow));
  table->second = narrow;
  return true;
}

// For a user that needs the whole table after all.
absl::StatusOr<ValueId> SubgraphReader::WidenTable(int index, ValueId narrow) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId wide,
                           Arithmetic(builder_).ToFloat(narrow));
  WEEBILL_RETURN_IF_ERROR(Define({&index, 1}, {wide}));
  return wide;
}

absl::StatusOr<ValueId> SubgraphReader::StoredValueOf(int index) {
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor, Tensor(index));
  WEEBILL_ASSIGN_OR_RETURN(ValueId value, ValueOf(index));
  if (!IsQuantizedUint8(tensor->stored)) return value;
  builder_.set_scope(tensor->name.substr(0, kMaxNodeNameLength));
  WEEBILL_ASSIGN_OR_RETURN(value, ToUint8(builder_, value));
  NameNewValues({{value, tensor->name}});
  return value;
}

absl::StatusOr<ValueId> SubgraphReader::ReadInput(const fb::Operator& op,
                                                  Builtin builtin, int index) {
  if (index == kOmitted) return kNoValue;
  if (index == RowTableOf(op, builtin) && !values_.contains(index) &&
      tables_[index] != kNoValue) {
    return tables_[index];
  }
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor, Tensor(index));
  if (!IgnoresScales(builtin)) WEEBILL_RETURN_IF_ERROR(tensor->scale_error);
  if (!tensor->data || !IsQuantizedUint8(tensor->stored) ||
      tensor->stored.zero_point() != 0 || !HadMislabelledWeights(builtin) ||
      SizeOf(op.outputs()) == 0) {
    return ValueOf(index);
  }
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* result,
                           Tensor(op.outputs()->Get(0)));
  if (result->stored.element != ElementType::kFloat32) return ValueOf(index);
  WEEBILL_ASSIGN_OR_RETURN(const graph::Constant bytes,
                           model_.file.Buffer(tensor->table->buffer()));
  return builder_.AddConstant(
      {{ElementType::kInt8, tensor->stored.quantization},
       tensor->StoredShape()},
      bytes);
}

absl::Status SubgraphReader::ReadOperator(const fb::Operator& op,
                                          const Lowering& lowering) {
  WEEBILL_RETURN_IF_ERROR(CheckArity(op, lowering.arity));
  const Builtin builtin = lowering.id.builtin;
  if (builtin == Builtin::DEQUANTIZE) {
    WEEBILL_ASSIGN_OR_RETURN(const bool put_off, KeepTableNarrow(op));
    if (put_off) return absl::OkStatus();
  }
  ValueIds inputs;
  for (const int index : ToVector(op.inputs())) {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId value,
                             ReadInput(op, builtin, index));
    inputs.push_back(value);
  }
  const std::vector<int> outputs = ToVector(op.outputs());
  std::vector<Encoding> encodings;
  for (const int index : outputs) {
    WEEBILL_ASSIGN_OR_RETURN(
        const TensorInfo* tensor,
        model_.tensors.Get(subgraph_, index, builtin == Builtin::QUANTIZE));
    if (!IgnoresScales(builtin)) WEEBILL_RETURN_IF_ERROR(tensor->scale_error);
    encodings.push_back(InGraph(tensor->stored));
  }
  WEEBILL_ASSIGN_OR_RETURN(const graph::Constant custom,
                           model_.file.CustomOptions(op));
  WEEBILL_RETURN_IF_ERROR(model_.file.Charge(custom.bytes));

  LowerContext context(*this, op, builtin, std::move(inputs),
                       std::move(encodings), custom.as<uint8_t>());
  WEEBILL_RETURN_IF_ERROR(&lowering == &kRegisteredRow
                              ? LowerRegistered(context, op)
                              : lowering.lower(context));
  if (std::ranges::count(context.outputs(), kNoValue) != 0) {
    return Invalid("it has ", outputs.size(), " outputs, but makes fewer");
  }
  ValueIds results = context.outputs();
  for (ValueId& result : results) {
    WEEBILL_ASSIGN_OR_RETURN(result, ops::AddShortExtents(builder_, result));
  }
  return Define(outputs, std::move(results));
}

// Nodes have no names in the file, so each takes that of its first result.
std::string SubgraphReader::NodeName(const fb::Operator& op,
                                     const OperatorId& id) const {
  const int index = SizeOf(op.outputs()) > 0 ? op.outputs()->Get(0) : kOmitted;
  const absl::StatusOr<const fb::Tensor*> tensor = TensorAt(subgraph_, index);
  if (tensor.ok()) {
    return TensorName(**tensor, index).substr(0, kMaxNodeNameLength);
  }
  return Joined({OperatorName(id), "_", builder_.graph().nodes.size()});
}

absl::Status SubgraphReader::ReadOperators(const Operators& operators) {
  for (const fb::Operator* op : operators) {
    WEEBILL_ASSIGN_OR_RETURN(const OperatorId id, model_.file.IdOf(*op));
    tables_.emplace(RowTableOf(*op, id.builtin), kNoValue);
  }
  for (const fb::Operator* op : operators) {
    WEEBILL_ASSIGN_OR_RETURN(const OperatorId id, model_.file.IdOf(*op));
    const Lowering* lowering = FindLowering(id, model_.custom_operators);
    if (lowering == nullptr) {
      return CheckSupported(model_.file, {op}, model_.custom_operators);
    }
    const std::string name = NodeName(*op, id);
    builder_.set_scope(name);
    if (const absl::Status status = ReadOperator(*op, *lowering);
        !status.ok()) {
      return graph::WithContext(
          status, Joined({"node '", name, "' (", OperatorName(id), ")"}));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<ValueIds> SubgraphReader::ReadBody(const ValueIds& arguments) {
  const std::vector<int> parameters = ToVector(subgraph_.inputs());
  if (parameters.size() != arguments.size()) {
    return Invalid("it has ", parameters.size(), " inputs, but is given ",
                   arguments.size());
  }
  WEEBILL_RETURN_IF_ERROR(Define(parameters, arguments));
  WEEBILL_ASSIGN_OR_RETURN(const Operators operators,
                           AllOperators(model_.file, subgraph_));
  WEEBILL_RETURN_IF_ERROR(ReadOperators(operators));
  WEEBILL_RETURN_IF_ERROR(model_.file.Charge(SizeOf(subgraph_.outputs())));
  ValueIds results;
  for (const int index : ToVector(subgraph_.outputs())) {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId value, ValueOf(index));
    results.push_back(value);
  }
  return results;
}

absl::StatusOr<ValueIds> SubgraphReader::Call(int subgraph,
                                              ops::GraphBuilder& builder,
                                              const ValueIds& arguments) const {
  WEEBILL_ASSIGN_OR_RETURN(const fb::SubGraph* callee,
                           model_.file.Subgraph(subgraph));
  int depth = 0;
  for (const auto* outer = this; outer != nullptr; outer = outer->caller_) {
    if (&outer->subgraph_ == callee) {
      return Invalid("subgraph ", subgraph, " calls itself");
    }
    ++depth;
  }
  if (depth > model_.module.limits().max_nesting) {
    return graph::TooLarge("subgraphs are nested deeper than the limit of ",
                           model_.module.limits().max_nesting);
  }
  const std::string scope = builder.scope();
  absl::StatusOr<ValueIds> results =
      SubgraphReader(model_, *callee, builder, this).ReadBody(arguments);
  builder.set_scope(scope);
  if (results.ok()) return results;
  return graph::WithContext(results.status(), Joined({"subgraph ", subgraph}));
}

}  // namespace weebill::formats::tflite
