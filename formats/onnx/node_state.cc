#include "formats/onnx/node_state.h"

#include <utility>

#include "formats/onnx/blockers.h"

namespace weebill::formats::onnx {
namespace {

const char* KindName(Attribute::Kind kind) {
  switch (kind) {
    using enum Attribute::Kind;
    case kFloat:
      return "a float";
    case kInt:
      return "an integer";
    case kString:
      return "a string";
    case kTensor:
      return "a tensor";
    case kGraph:
      return "a graph";
    case kFloats:
      return "a list of floats";
    case kInts:
      return "a list of integers";
    case kStrings:
      return "a list of strings";
    case kSparseTensor:
      return "a sparse tensor";
    case kUndefined:
      break;
  }
  return "of an unsupported type";
}

}  // namespace

NodeState::NodeState(GraphReader& reader, const NodeMessage& node,
                     Bindings inputs, AttributesByName attributes)
    : reader_(reader),
      node_(node),
      inputs_(std::move(inputs)),
      outputs_(node.outputs.size()),
      attributes_(std::move(attributes)),
      unread_(attributes_) {
  // A function may hand on arguments that its caller left out.
  while (!inputs_.empty() && inputs_.back().empty()) inputs_.pop_back();
}

const Attribute* NodeState::Peek(std::string_view name) const {
  const auto found = attributes_.find(name);
  return found == attributes_.end() ? nullptr : found->second;
}

const Attribute* NodeState::Take(std::string_view name, Attribute::Kind kind) {
  const Attribute* attribute = Peek(name);
  unread_.erase(name);
  if (attribute == nullptr || attribute->kind == kind) return attribute;
  attribute_error_.Update(Invalid("the attribute '", name, "' is ",
                                  KindName(attribute->kind), ", but must be ",
                                  KindName(kind)));
  return nullptr;
}

absl::Status NodeState::CheckArity(const Lowering& row) const {
  WEEBILL_RETURN_IF_ERROR(row.arity.CheckInputCount(std::ssize(inputs_)));
  const int outputs = row.arity.outputs;
  auto named = std::ssize(node_.outputs);
  while (named > 0 && node_.outputs[named - 1].empty()) --named;
  if (outputs != kAnyCount && named > outputs) {
    return Invalid("it has ", named, " outputs, but makes at most ", outputs);
  }
  return absl::OkStatus();
}

absl::Status NodeState::CheckInputs(const Lowering& row) const {
  for (int i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].empty() &&
        (i < row.arity.required || row.arity.optional == kAnyCount)) {
      return Invalid("input ", i, " is left out, but is needed");
    }
    if (inputs_[i].sequence != nullptr && !row.takes_sequences) {
      return Invalid("input ", i, " is a sequence, but must be a tensor");
    }
  }
  for (std::string_view word : AttributeWords(row)) {
    if (!word.ends_with('!')) continue;
    word.remove_suffix(1);
    if (Peek(word) == nullptr) {
      return Invalid("it lacks the attribute '", word, "'");
    }
  }
  return absl::OkStatus();
}

absl::Status NodeState::FinishOutputs() {
  const std::vector<graph::Value>& values = reader_.builder().graph().values;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Binding& output = outputs_[i];
    if (output.empty() && reader_.Needs(node_.outputs[i])) {
      return Unsupported("its output ", i, " is not supported");
    }
    if (output.value == kNoValue || output.type != DataType::kUndefined) {
      continue;
    }
    const ElementType element = values[output.value].type.element;
    output.type = DataTypeOf(element);
    for (const Binding& input : inputs_) {
      if (input.value != kNoValue &&
          values[input.value].type.element == element) {
        output.type = input.type;
        break;
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Bindings> NodeState::Lower() && {
  const FunctionCall* call = reader_.call();
  const int64_t opset = OpsetOf(node_, reader_.model().file,
                                call != nullptr ? &call->function : nullptr);
  // `CheckSupported` has found the row.
  const Lowering& row = IsRegistered(node_, reader_.model().custom_operators)
                            ? RegisteredLowering()
                            : *FindLowering(node_, opset);
  opset_ = static_cast<int>(opset);
  WEEBILL_RETURN_IF_ERROR(CheckArity(row));
  WEEBILL_RETURN_IF_ERROR(CheckInputs(row));

  LowerContext context(*this);
  const absl::Status lowered = row.lower(context);
  WEEBILL_RETURN_IF_ERROR(attribute_error_);
  WEEBILL_RETURN_IF_ERROR(lowered);
  if (!unread_.empty()) {
    return Unsupported("the attribute '", unread_.begin()->first,
                       "' does not apply to this node in opset ", opset_);
  }
  WEEBILL_RETURN_IF_ERROR(FinishOutputs());
  return std::move(outputs_);
}

}  // namespace weebill::formats::onnx
