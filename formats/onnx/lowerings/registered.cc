// The operators that an app has registered.

#include <string>
#include <utility>

#include "formats/onnx/blockers.h"
#include "formats/onnx/node_state.h"
#include "ops/custom/custom.h"

namespace weebill::formats::onnx {
namespace {

absl::StatusOr<ops::CustomAttribute> ForApp(std::string_view name,
                                            const Attribute& attribute) {
  ops::CustomAttribute result = {std::string(name)};
  switch (attribute.kind) {
    case Attribute::Kind::kInt:
      result.ints.push_back(attribute.integer);
      return result;
    case Attribute::Kind::kInts:
      result.ints = attribute.integers;
      return result;
    case Attribute::Kind::kFloat:
      result.floats.push_back(attribute.real);
      return result;
    case Attribute::Kind::kFloats:
      result.floats = attribute.reals;
      return result;
    case Attribute::Kind::kString:
      result.text = attribute.bytes;
      return result;
    default:
      return Unsupported("the attribute '", name,
                         "' must be a number, a list of numbers or a string "
                         "to reach a custom operator");
  }
}

absl::Status LowerRegistered(LowerContext& op) {
  NodeState& state = op.state();
  ModelState& model = state.reader().model();
  schema::CustomT attrs;
  attrs.name = state.node().OperatorName();
  for (const Attribute& listed : state.node().attributes) {
    // One that stands for a function's own may be missing.
    const Attribute* attribute = state.Peek(listed.name);
    if (attribute == nullptr) continue;
    WEEBILL_ASSIGN_OR_RETURN(
        const ops::CustomAttribute copy,
        ForApp(listed.name, *state.Take(listed.name, attribute->kind)));
    ops::AddAttribute(copy, attrs);
  }
  return op.SetOutputs(ops::AddCustom(op.builder(), *model.custom_operators,
                                      std::move(attrs), op.inputs(),
                                      op.output_count()));
}

constexpr Lowering kRegistered = {
    {}, LowerRegistered, {0}, {0, ops::Custom::kMaxTensors, kAnyCount}};

}  // namespace

const Lowering& RegisteredLowering() { return kRegistered; }

}  // namespace weebill::formats::onnx
