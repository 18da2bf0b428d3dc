#include "formats/onnx/quantized/rebuild.h"

#include <utility>

#include "formats/onnx/quantized/linear.h"

namespace weebill::formats::onnx {

Term Rebuild::Get(ValueId id) {
  if (id == kNoValue) return id;
  Counterpart& own = counterparts_[id];
  if (own.value != kNoValue) return own.value;
  if (value(id).constant) {
    WEEBILL_ASSIGN_OR_RETURN(
        own.value, builder_.AddConstant(type(id), *value(id).constant));
  } else if (type(id).element == ElementType::kFloat32) {
    WEEBILL_ASSIGN_OR_RETURN(own.value, math().ToFloat(own.integers));
  } else {
    WEEBILL_ASSIGN_OR_RETURN(own.value,
                             AddStoredAs(builder_, own.integers, type(id)));
  }
  if (own.value != own.integers) builder_.Rename(own.value, value(id).name);
  return own.value;
}

ValueId Rebuild::IntegersOf(ValueId id) const {
  return type(id).element == ElementType::kFloat32 ? counterparts_[id].integers
                                                   : kNoValue;
}

Term Rebuild::AddLike(const graph::Node& node, ValueIds inputs,
                      std::optional<Encoding> result) {
  graph::Node twin = node;
  twin.inputs = std::move(inputs);
  twin.outputs.clear();
  twin.result = std::move(result);
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds outputs,
                           builder_.AddNode(std::move(twin)));
  return outputs[0];
}

absl::Status Rebuild::Copy(const graph::Node& node) {
  graph::Node copy = node;
  copy.outputs.clear();
  for (ValueId& id : copy.inputs) {
    WEEBILL_ASSIGN_OR_RETURN(id, Get(id));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds outputs,
                           builder_.AddNode(std::move(copy)));
  for (size_t i = 0; i < outputs.size(); ++i) {
    counterparts_[node.outputs[i]].value = outputs[i];
    builder_.Rename(outputs[i], value(node.outputs[i]).name);
  }
  return absl::OkStatus();
}

}  // namespace weebill::formats::onnx
