#include "formats/onnx/lowering.h"

#include <algorithm>
#include <string>
#include <utility>

#include "formats/onnx/node_state.h"
#include "formats/onnx/sizes.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::onnx {

using AttributeKind = Attribute::Kind;

LowerContext::LowerContext(NodeState& state)
    : NodeInputs(state.reader().builder(), ValuesOf(state.inputs())),
      state_(state) {}

std::string_view LowerContext::op_type() const { return state_.node().op_type; }

int LowerContext::opset() const { return state_.opset(); }

DataType LowerContext::data_type(int i) const {
  return state_.inputs()[i].type;
}

absl::StatusOr<std::vector<int64_t>> LowerContext::ConstantInts(
    int i, std::string_view what) const {
  WEEBILL_RETURN_IF_ERROR(ExpectRank(i, 0, graph::kMaxRank));
  const std::optional<graph::Constant> data = builder().constant(input(i));
  const TensorType& stored = type(i);
  if (!data || !ops::reference::IsPlainInteger(stored)) {
    return builder().StaticValuesOf(input(i), what);
  }
  const int64_t count = ElementCount(stored.shape).value();
  WEEBILL_RETURN_IF_ERROR(state_.reader().model().Charge(count));
  std::vector<int64_t> values(count);
  for (int64_t at = 0; at < std::ssize(values); ++at) {
    values[at] =
        ops::reference::LoadInteger(data->data.get(), stored.element, at);
  }
  return values;
}

absl::StatusOr<ValueId> LowerContext::ScalarInput(int i,
                                                  std::string_view what) const {
  WEEBILL_RETURN_IF_ERROR(ExpectRank(i, 0, graph::kMaxRank));
  if (ProveEqual(ElementCount(shape(i)), 1) == graph::Proof::kNo) {
    return Invalid(what, " is ", ToString(type(i)),
                   ", but must have one element");
  }
  return Reshaped(builder(), input(i), {});
}

std::optional<double> LowerContext::ConstantScalar(int i) const {
  if (!has_input(i) || ElementCount(shape(i)) != 1) return std::nullopt;
  const std::optional<graph::Constant> data = builder().constant(input(i));
  if (!data) return std::nullopt;
  return ops::reference::LoadNumber(data->data.get(), element(i), 0);
}

const graph::Node* LowerContext::Producer(ValueId value) const {
  return FindProducer(builder().graph(), value);
}

bool LowerContext::has_attribute(std::string_view name) const {
  return state_.Peek(name) != nullptr;
}

int64_t LowerContext::Int(std::string_view name, int64_t fallback) {
  const Attribute* found = state_.Take(name, AttributeKind::kInt);
  return found != nullptr ? found->integer : fallback;
}

float LowerContext::Float(std::string_view name, float fallback) {
  const Attribute* found = state_.Take(name, AttributeKind::kFloat);
  return found != nullptr ? found->real : fallback;
}

std::string_view LowerContext::String(std::string_view name,
                                      std::string_view fallback) {
  const Attribute* found = state_.Take(name, AttributeKind::kString);
  return found != nullptr ? found->bytes : fallback;
}

std::vector<int64_t> LowerContext::Ints(std::string_view name) {
  return Ints(name, {});
}

std::vector<int64_t> LowerContext::Ints(std::string_view name,
                                        const std::vector<int64_t>& fallback) {
  const Attribute* found = state_.Take(name, AttributeKind::kInts);
  return found != nullptr ? found->integers : fallback;
}

std::vector<float> LowerContext::Floats(std::string_view name) {
  const Attribute* found = state_.Take(name, AttributeKind::kFloats);
  return found != nullptr ? found->reals : std::vector<float>();
}

std::vector<std::string_view> LowerContext::Strings(std::string_view name) {
  const Attribute* found = state_.Take(name, AttributeKind::kStrings);
  return found != nullptr ? found->strings : Names();
}

void LowerContext::Ignore(std::string_view name) {
  if (const Attribute* found = state_.Peek(name)) {
    state_.Take(name, found->kind);
  }
}

absl::StatusOr<int> LowerContext::Choice(
    std::string_view name, std::initializer_list<std::string_view> choices) {
  const std::string_view given = String(name, *choices.begin());
  const auto* found = std::ranges::find(choices, given);
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string list;
  for (const std::string_view choice : choices) {
    list.append(list.empty() ? "'" : ", '").append(choice).append("'");
  }
  return Unsupported("the attribute '", name, "' is '", given,
                     "', but must be one of ", list);
}

absl::StatusOr<int> LowerContext::Axis(std::string_view name, int64_t fallback,
                                       int rank) {
  return graph::ResolveAxis(Int(name, fallback), rank);
}

absl::StatusOr<std::optional<std::vector<int64_t>>> LowerContext::IntsOrInput(
    std::string_view name, int i, int since) {
  if (opset() >= since) {
    if (!has_input(i)) return std::nullopt;
    return ConstantInts(i, Joined({"the input '", name, "'"}));
  }
  if (has_input(i)) {
    return Invalid("'", name, "' is an input only from opset ", since, " on");
  }
  if (!has_attribute(name)) return std::nullopt;
  return Ints(name);
}

int LowerContext::output_count() const {
  return static_cast<int>(state_.outputs().size());
}

bool LowerContext::needs_output(int i) const {
  return i < output_count() && state_.reader().Needs(state_.node().outputs[i]);
}

absl::Status LowerContext::SetOutput(const absl::StatusOr<ValueId>& value,
                                     int i) {
  if (!value.ok()) return value.status();
  if (i < output_count()) state_.outputs()[i].value = *value;
  return absl::OkStatus();
}

absl::Status LowerContext::SetOutputs(const absl::StatusOr<ValueIds>& values) {
  if (!values.ok()) return values.status();
  for (int i = 0; i < values->size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(SetOutput((*values)[i], i));
  }
  return absl::OkStatus();
}

void LowerContext::SetDataType(DataType type, int i) {
  if (i < output_count()) state_.outputs()[i].type = type;
}

absl::StatusOr<std::vector<int>> ResolveAxes(std::span<const int64_t> axes,
                                             int rank) {
  std::vector<int> resolved;
  for (const int64_t stated : axes) {
    WEEBILL_ASSIGN_OR_RETURN(const int axis, graph::ResolveAxis(stated, rank));
    if (std::ranges::count(resolved, axis) > 0) {
      return Invalid("axis ", axis, " is named twice");
    }
    resolved.push_back(axis);
  }
  return resolved;
}

}  // namespace weebill::formats::onnx
