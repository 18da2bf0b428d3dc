#include "formats/tosa/block_builder.h"

#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "formats/tosa/checks/check.h"
#include "ops/control/control_flow.h"
#include "ops/control/variable.h"

namespace weebill::formats::tosa {
namespace {

// The file's own bytes, unless they are packed or misaligned.
Term AddData(ops::GraphBuilder& builder, const Tensor& tensor) {
  const graph::TensorType type = TypeOf(tensor);
  const size_t bytes = graph::ByteSize(type.element, tensor.size());
  const void* stored = tensor.data.data.get();
  const bool packed = tensor.type == DType::INT48;
  // A variable need not have data, but a CONST that writes it takes them.
  const size_t needed = tensor.size() * StoredSize(tensor.type);
  if (tensor.data.bytes < needed) {
    return Invalid("tensor '", tensor.name, "' has ", tensor.data.bytes,
                   " bytes of data, but needs ", needed);
  }
  if (!packed &&
      reinterpret_cast<uintptr_t>(stored) % StoredSize(tensor.type) == 0) {
    return builder.AddConstant(type, {tensor.data.data, bytes});
  }
  const auto fill = [&](void* data) {
    if (!packed) {
      std::memcpy(data, stored, bytes);
      return;
    }
    for (size_t i = 0; i < bytes / sizeof(int64_t); ++i) {
      static_cast<int64_t*>(data)[i] = tensor.Integer(static_cast<int64_t>(i));
    }
  };
  WEEBILL_ASSIGN_OR_RETURN(graph::Constant copy,
                           builder.module().NewConstant(bytes, fill));
  return builder.AddConstant(type, std::move(copy));
}

absl::Status Assign(ops::GraphBuilder& builder, int variable, ValueId value) {
  return builder
      .AddMany(ops::AssignVariable{variable, builder.type(value)}, {value})
      .status();
}

}  // namespace

absl::StatusOr<ValueIds> BlockBuilder::Build(const Block& block,
                                             ops::GraphBuilder& builder,
                                             const ValueIds& arguments) {
  WEEBILL_RETURN_IF_ERROR(file_.Charge(block.tensors.size() * sizeof(ValueId)));
  BlockValues call = {block, builder,
                      ValueIds(block.tensors.size(), graph::kNoValue)};
  for (size_t i = 0; i < arguments.size(); ++i) {
    call.values[block.IndexOf(block.inputs[i])] = arguments[i];
  }
  // The block that gives a variable its initial value need not use it.
  for (const Tensor& tensor : block.tensors) {
    if (tensor.variable.empty() || tensor.data.bytes == 0) continue;
    WEEBILL_RETURN_IF_ERROR(CheckTensor(tensor).status());
    WEEBILL_RETURN_IF_ERROR(VariableOf(tensor, builder.module()).status());
  }
  for (const Operator& op : block.operators) {
    WEEBILL_RETURN_IF_ERROR(Blame(op, BuildOperator(op, call)));
  }
  return Read(block.outputs, call);
}

absl::Status BlockBuilder::BuildOperator(const Operator& op,
                                         BlockValues& call) {
  auto& [block, builder, values] = call;
  // Blocks that call each other often multiply the work, though it may leave no
  // node to count.
  WEEBILL_RETURN_IF_ERROR(file_.Charge(sizeof(Operator)));
  for (const Tensor* output : op.outputs) {
    WEEBILL_RETURN_IF_ERROR(file_.Charge(output->name.size()));
  }
  if (op.code() == fb::Op::CONST_SHAPE) return absl::OkStatus();
  if (op.code() == fb::Op::RESCALE) {  // Each node copies its scales.
    WEEBILL_RETURN_IF_ERROR(
        file_.Charge(op.input(1).size() * 2 * sizeof(int32_t)));
  }
  const std::string name(op.outputs.empty() ? block.name : op.output().name);
  builder.set_scope(name);
  WEEBILL_ASSIGN_OR_RETURN(ValueIds inputs, Read(op.inputs, call));
  const auto first_new = static_cast<ValueId>(builder.graph().values.size());
  LowerContext context(op, call, std::move(inputs));
  ValueIds results;
  if (IsControlFlow(op)) {
    WEEBILL_ASSIGN_OR_RETURN(results, BuildControlFlow(context));
  } else if (op.code() == fb::Op::CUSTOM) {
    WEEBILL_RETURN_IF_ERROR(BuildCustom(context));
    results = context.results();
  } else {
    WEEBILL_RETURN_IF_ERROR(
        IsConstant(op) ? context.SetOutput(AddData(builder, op.output()))
                       : Lower(context));
    results = context.results();
  }
  for (size_t i = 0; i < results.size(); ++i) {
    const Tensor& output = *op.outputs[i];
    if (output.variable.empty()) {
      values[block.IndexOf(&output)] = results[i];
      if (results[i] >= first_new) {
        builder.Rename(results[i], std::string(output.name));
      }
      continue;
    }
    WEEBILL_ASSIGN_OR_RETURN(const int variable,
                             VariableOf(output, builder.module()));
    WEEBILL_RETURN_IF_ERROR(Assign(builder, variable, results[i]));
  }
  return absl::OkStatus();
}

absl::StatusOr<ValueIds> BlockBuilder::BuildControlFlow(
    const LowerContext& op) {
  const auto callee = [&](int index) -> ops::SubgraphReader {
    return [this, block = op.callees[index]](ops::GraphBuilder& inner,
                                             const ValueIds& arguments) {
      return Build(*block, inner, arguments);
    };
  };
  const ValueIds& values = op.values();
  if (op.code() == fb::Op::COND_IF) {
    return ops::AddIf(op.builder(), values[0],
                      {values.begin() + 1, values.end()}, callee(0), callee(1));
  }
  const Block& body = *op.callees[1];
  std::vector<bool> invariant(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    invariant[i] = body.inputs[i] == body.outputs[i];
  }
  return ops::AddWhile(op.builder(), values, invariant, callee(0), callee(1));
}

absl::Status BlockBuilder::BuildCustom(LowerContext& op) {
  const auto& custom = op.attribute<fb::Custom>();
  const auto* options = custom.implementation_attrs();
  schema::CustomT attrs;
  attrs.name = TextOf(custom.domain_name());
  if (!attrs.name.empty()) attrs.name += '.';
  attrs.name += TextOf(custom.operator_name());
  if (!ops::IsRegistered(custom_operators_, attrs.name)) {
    return Unsupported("the operator '", attrs.name, "' is not supported",
                       ops::kCustomOperatorHint);
  }
  WEEBILL_RETURN_IF_ERROR(file_.Charge(attrs.name.size() + SizeOf(options)));
  if (options != nullptr)
    attrs.options.assign(options->begin(), options->end());
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds results,
      ops::AddCustom(op.builder(), *custom_operators_, std::move(attrs),
                     op.values(), static_cast<int>(op.outputs.size())));
  for (const ValueId result : results) {
    WEEBILL_RETURN_IF_ERROR(op.SetOutput(result));
  }
  return absl::OkStatus();
}

absl::StatusOr<ValueIds> BlockBuilder::Read(
    const std::vector<const Tensor*>& tensors, const BlockValues& call) {
  const auto& [block, builder, values] = call;
  ValueIds read;
  for (const Tensor* tensor : tensors) {
    ValueId& value = read.emplace_back(values[block.IndexOf(tensor)]);
    if (tensor->variable.empty()) continue;
    WEEBILL_ASSIGN_OR_RETURN(const int variable,
                             VariableOf(*tensor, builder.module()));
    WEEBILL_ASSIGN_OR_RETURN(
        value, builder.Add(ops::ReadVariable{variable, TypeOf(*tensor)}, {}));
  }
  return read;
}

absl::StatusOr<int> BlockBuilder::VariableOf(const Tensor& tensor,
                                             ops::ModuleBuilder& module) {
  WEEBILL_RETURN_IF_ERROR(file_.Charge(tensor.variable.size()));
  const auto [entry, added] = variables_.try_emplace(tensor.variable);
  Variable& variable = entry->second;
  if (added) {
    variable = {
        module.AddVariable(std::string(tensor.variable), TypeOf(tensor)),
        &tensor};
  }
  const Tensor& first = *variable.first_use;
  if (tensor.type != first.type || tensor.shape != first.shape) {
    return Invalid("variable '", tensor.variable, "' is ", ToString(tensor),
                   " here, but ", ToString(first), " elsewhere");
  }
  if (tensor.data.bytes > 0 && !std::exchange(variable.initialized, true)) {
    ops::GraphBuilder builder(module);
    builder.set_scope(std::string(tensor.variable));
    WEEBILL_ASSIGN_OR_RETURN(const ValueId initial, AddData(builder, tensor));
    WEEBILL_RETURN_IF_ERROR(Assign(builder, variable.index, initial));
    module.module().initializers.push_back(std::move(builder).Finish({}));
  }
  return variable.index;
}

}  // namespace weebill::formats::tosa
