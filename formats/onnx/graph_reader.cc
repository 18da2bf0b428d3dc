#include "formats/onnx/graph_reader.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "formats/errors.h"
#include "formats/onnx/blockers.h"
#include "formats/onnx/node_state.h"
#include "ops/movement/long_extents.h"

namespace weebill::formats::onnx {
namespace {

// Each of our nodes and values copies its name.
constexpr size_t kLongestName = 512;

// Of the attributes' values, which a lowering copies or walks.
size_t ElementsIn(const AttributesByName& attributes) {
  size_t count = 0;
  for (const auto& [name, value] : attributes) {
    count +=
        value->integers.size() + value->reals.size() + value->strings.size();
    if (value->kind == Attribute::Kind::kString) count += value->bytes.size();
  }
  return count;
}

// Of the values from `first` on.
size_t ScalesFrom(const graph::Graph& graph, ValueId first) {
  size_t count = 0;
  for (const graph::Value& value : std::span(graph.values).subspan(first)) {
    if (value.type.quantized()) count += value.type.quantization->scales.size();
  }
  return count;
}

// Many exporters leave a node's name out.
std::string NameOfNode(const NodeMessage& node) {
  const auto output = std::ranges::find_if_not(
      node.outputs, [](std::string_view name) { return name.empty(); });
  return std::string(
      (node.name.empty() ? *output : node.name).substr(0, kLongestName));
}

}  // namespace

ValueIds ValuesOf(const Bindings& bindings) {
  ValueIds values;
  for (const Binding& binding : bindings) values.push_back(binding.value);
  return values;
}

absl::Status ModelState::Charge(size_t steps) {
  constexpr size_t kStepsForAnyFile = 1 << 19;
  constexpr size_t kStepsForEachByte = 16;
  work += static_cast<int64_t>(steps);
  if (work <=
      kStepsForAnyFile + kStepsForEachByte * module.limits().model_bytes) {
    return absl::OkStatus();
  }
  return graph::TooLarge(
      "with its functions and subgraphs written out, the model has too many "
      "nodes for a file of its size");
}

void GraphReader::Define(std::string_view name, Binding binding) {
  bindings_[name] = std::move(binding);
}

void GraphReader::NameValue(ValueId value, std::string_view name) {
  builder_.Rename(
      value, model_.names.Claim(std::string(name.substr(0, kLongestName))));
}

absl::StatusOr<Binding> GraphReader::AddTensor(const StoredTensor& tensor) {
  WEEBILL_ASSIGN_OR_RETURN(const DecodedTensor decoded,
                           model_.tensors.Decode(tensor, model_.module));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId value,
                           builder_.AddConstant(decoded.type, decoded.data));
  return Binding{value, decoded.data_type};
}

absl::StatusOr<Binding> GraphReader::Find(std::string_view name) {
  if (name.empty()) return Binding();
  if (const auto found = bindings_.find(name); found != bindings_.end()) {
    return found->second;
  }
  const auto stored = graph_.initializers.find(name);
  if (stored == graph_.initializers.end()) {
    return Invalid("nothing defines the tensor '", name, "'");
  }
  const absl::StatusOr<Binding> constant = AddTensor(stored->second);
  if (!constant.ok()) {
    return InNamed(constant.status(), "initializer", name);
  }
  NameValue(constant->value, name);
  return bindings_[name] = *constant;
}

absl::StatusOr<AttributesByName> GraphReader::ResolveAttributes(
    const NodeMessage& node) const {
  AttributesByName resolved;
  for (const Attribute& attribute : node.attributes) {
    const Attribute* value = &attribute;
    if (!attribute.reference.empty()) {
      if (call_ == nullptr) {
        return Invalid("the attribute '", attribute.name,
                       "' refers to a function's, but is in none");
      }
      const auto found = call_->attributes.find(attribute.reference);
      if (found == call_->attributes.end()) continue;
      value = found->second;
      if (value->graph != nullptr) {
        return Unsupported("the attribute '", attribute.name,
                           "' is a graph that is passed to a function");
      }
    }
    if (!resolved.emplace(attribute.name, value).second) {
      return Invalid("it has the attribute '", attribute.name, "' twice");
    }
  }
  return resolved;
}

absl::StatusOr<Bindings> GraphReader::CallFunction(
    const NodeMessage& node, const FunctionMessage& function,
    const Bindings& arguments, AttributesByName attributes) {
  for (const FunctionCall* call = call_; call != nullptr; call = call->caller) {
    if (&call->function == &function) {
      return Invalid("the function calls itself");
    }
  }
  const GraphMessage& body = function.body;
  if (arguments.size() > body.inputs.size() ||
      node.outputs.size() > body.outputs.size()) {
    return Invalid("it has ", arguments.size(), " inputs and ",
                   node.outputs.size(), " outputs, but the function has ",
                   body.inputs.size(), " and ", body.outputs.size());
  }
  WEEBILL_RETURN_IF_ERROR(model_.Charge(function.defaults.size()));
  for (const Attribute& fallback : function.defaults) {
    attributes.emplace(fallback.name, &fallback);
  }
  const FunctionCall call = {function, std::move(attributes), call_};
  GraphReader reader(model_, body, builder_, &call);
  for (size_t i = 0; i < body.inputs.size(); ++i) {
    reader.Define(body.inputs[i].name,
                  i < arguments.size() ? arguments[i] : Binding());
  }
  Names wanted(node.outputs.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (Needs(node.outputs[i])) wanted[i] = body.outputs[i].name;
  }
  return reader.Read(wanted);
}

absl::Status GraphReader::ReadNode(const NodeMessage& node) {
  Bindings inputs;
  for (const std::string_view name : node.inputs) {
    WEEBILL_ASSIGN_OR_RETURN(inputs.emplace_back(), Find(name));
  }
  WEEBILL_ASSIGN_OR_RETURN(AttributesByName attributes,
                           ResolveAttributes(node));
  WEEBILL_RETURN_IF_ERROR(model_.Charge(ElementsIn(attributes)));
  const auto first_new = static_cast<ValueId>(builder_.graph().values.size());
  const FunctionMessage* function = IsRegistered(node, model_.custom_operators)
                                        ? nullptr
                                        : model_.file.FunctionOf(node);
  WEEBILL_ASSIGN_OR_RETURN(
      Bindings outputs,
      function != nullptr
          ? CallFunction(node, *function, inputs, std::move(attributes))
          : NodeState(*this, node, std::move(inputs), std::move(attributes))
                .Lower());
  if (function == nullptr) {
    WEEBILL_RETURN_IF_ERROR(
        model_.Charge(ScalesFrom(builder_.graph(), first_new)));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!Needs(node.outputs[i])) continue;
    if (ValueId& value = outputs[i].value; value >= first_new) {
      WEEBILL_ASSIGN_OR_RETURN(value, ops::AddShortExtents(builder_, value));
      NameValue(value, node.outputs[i]);
    }
    Define(node.outputs[i], std::move(outputs[i]));
  }
  return absl::OkStatus();
}

absl::StatusOr<Bindings> GraphReader::Read(const Names& outputs) {
  if (const int limit = model_.module.limits().max_nesting;
      model_.depth > limit) {
    return graph::TooLarge("functions and control flow are nested more than ",
                           limit, " deep");
  }
  ++model_.depth;
  const absl::Cleanup leave = [this, scope = builder_.scope()]() mutable {
    --model_.depth;
    builder_.set_scope(std::move(scope));  // A copy could throw.
  };
  WEEBILL_RETURN_IF_ERROR(model_.Charge(graph_.reading_steps));
  needed_ = FindNeeded(graph_, outputs);
  for (const NodeMessage* node : needed_.nodes) {
    builder_.set_scope(NameOfNode(*node));
    if (const absl::Status status = ReadNode(*node); !status.ok()) {
      return graph::WithContext(status,
                                Joined({"node '", NameOfNode(*node), "' (",
                                        node->OperatorName(), ")"}));
    }
  }
  Bindings results;
  for (const std::string_view name : outputs) {
    WEEBILL_ASSIGN_OR_RETURN(results.emplace_back(), Find(name));
  }
  return results;
}

}  // namespace weebill::formats::onnx
