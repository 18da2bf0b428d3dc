#include "formats/onnx/lowerings/structure/subgraphs.h"

#include <memory>
#include <utility>

#include "formats/onnx/node_state.h"

namespace weebill::formats::onnx {
namespace {

absl::Status DefineInputs(GraphReader& reader, const GraphMessage& graph,
                          const Bindings& inputs) {
  // Old files list initializers after the real inputs.
  size_t count = graph.inputs.size();
  while (count > inputs.size() &&
         graph.initializers.contains(graph.inputs[count - 1].name)) {
    --count;
  }
  if (count != inputs.size()) {
    return Invalid("its subgraph has ", count, " inputs, but must have ",
                   inputs.size());
  }
  for (size_t i = 0; i < count; ++i) {
    reader.Define(graph.inputs[i].name, inputs[i]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<const GraphMessage*> GraphAttribute(const LowerContext& op,
                                                   std::string_view name) {
  const Attribute* attribute = op.state().Take(name, Attribute::Kind::kGraph);
  if (attribute == nullptr || attribute->graph == nullptr) {
    return Invalid("the attribute '", name, "' holds no graph");
  }
  for (const ValueInfo& output : attribute->graph->outputs) {
    if (output.name.empty()) {
      return Invalid("an output of '", name, "' has no name");
    }
  }
  return attribute->graph.get();
}

std::optional<bool> KnownTruth(const ops::GraphBuilder& builder,
                               ValueId value) {
  if (value == kNoValue) return std::nullopt;
  const std::optional<Dims> known =
      KnownElements(builder.graph().values[value]);
  if (!known || known->size() != 1 || !known->front().is_static()) {
    return std::nullopt;
  }
  return known->front() != 0;
}

absl::StatusOr<Subgraphs> Subgraphs::Of(const LowerContext& op) {
  Subgraphs result(op.state().reader());
  const auto add = [&](ValueId value) {
    if (value == kNoValue || op.builder().constant(value)) return;
    if (result.places_.emplace(value, result.arguments_.size()).second) {
      result.arguments_.push_back(value);
    }
  };
  for (const Attribute& attribute : op.state().node().attributes) {
    if (attribute.graph == nullptr) continue;
    for (const std::string_view name : attribute.graph->captures) {
      WEEBILL_ASSIGN_OR_RETURN(const Binding binding, result.outer_.Find(name));
      add(binding.value);
      if (binding.sequence == nullptr) continue;
      WEEBILL_RETURN_IF_ERROR(
          result.outer_.model().Charge(binding.sequence->size()));
      for (const ValueId value : *binding.sequence) add(value);
    }
  }
  return result;
}

Term Subgraphs::Enter(ValueId value, ops::GraphBuilder& builder,
                      std::span<const ValueId> arguments) const {
  if (value == kNoValue) return value;
  const ops::GraphBuilder& outer = outer_.builder();
  WEEBILL_RETURN_IF_ERROR(outer_.model().Charge(1));
  if (const std::optional<graph::Constant> constant = outer.constant(value)) {
    return builder.AddConstant(outer.type(value), *constant);
  }
  return arguments[places_.at(value)];
}

absl::StatusOr<Bindings> Subgraphs::Read(
    const GraphMessage& graph, const Bindings& inputs, const Names& outputs,
    ops::GraphBuilder& builder, std::span<const ValueId> arguments) const {
  GraphReader reader(outer_.model(), graph, builder, outer_.call());
  for (const std::string_view name : graph.captures) {
    WEEBILL_ASSIGN_OR_RETURN(Binding binding, outer_.Find(name));
    WEEBILL_ASSIGN_OR_RETURN(binding.value,
                             Enter(binding.value, builder, arguments));
    if (binding.sequence != nullptr) {
      ValueIds tensors = *binding.sequence;
      for (ValueId& value : tensors) {
        WEEBILL_ASSIGN_OR_RETURN(value, Enter(value, builder, arguments));
      }
      binding.sequence = std::make_shared<ValueIds>(std::move(tensors));
    }
    reader.Define(name, std::move(binding));
  }
  WEEBILL_RETURN_IF_ERROR(DefineInputs(reader, graph, inputs));
  WEEBILL_ASSIGN_OR_RETURN(Bindings results, reader.Read(outputs));
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].value == kNoValue) {
      return Unsupported("'", outputs[i],
                         "' is no tensor, so the control flow that makes it "
                         "must be known at load");
    }
  }
  return results;
}

absl::StatusOr<Bindings> Subgraphs::Inline(const GraphMessage& graph,
                                           const Bindings& inputs,
                                           const Names& outputs) const {
  GraphReader reader(outer_.model(), graph, outer_.builder(), outer_.call());
  for (const std::string_view name : graph.captures) {
    WEEBILL_ASSIGN_OR_RETURN(Binding binding, outer_.Find(name));
    reader.Define(name, std::move(binding));
  }
  WEEBILL_RETURN_IF_ERROR(DefineInputs(reader, graph, inputs));
  return reader.Read(outputs);
}

}  // namespace weebill::formats::onnx
