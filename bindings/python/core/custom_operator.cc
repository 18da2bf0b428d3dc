#include "bindings/python/core/custom_operator.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bindings/python/core/arrays.h"
#include "bindings/python/core/errors.h"
#include "bindings/python/core/objects.h"

namespace weebill::python {
namespace {

using nb::literals::operator""_a;

// A copy, since the function may keep what it is given.
nb::object CopyIfKnown(const TensorView& input) {
  const Shape& shape = input.shape();
  const bool known =
      shape.valid() && (input.data() != nullptr || shape.element_count() == 0);
  return known ? ToArray(input) : nb::none();
}

nb::object ToAttributeValue(const Attribute& attribute) {
  if (!attribute.ints.empty()) return ToTuple(attribute.ints);
  if (!attribute.floats.empty()) return ToTuple(attribute.floats);
  return ToStr(attribute.text);
}

nb::object ToTensorScale(const TensorScale& scale) {
  return FromPackage("_custom", "TensorScale")(scale.scale, scale.zero_point);
}

// What both functions are told.
nb::dict SettingsOf(const CustomCall& call) {
  nb::dict attributes;
  for (const Attribute& attribute : call.attributes) {
    attributes[ToStr(attribute.name)] = ToAttributeValue(attribute);
  }
  nb::dict settings;
  settings["input_scales"] = ToTuple(call.input_scales, ToTensorScale);
  settings["output_scales"] = ToTuple(call.output_scales, ToTensorScale);
  settings["attributes"] = attributes;
  settings["options"] = nb::bytes(call.options.data(), call.options.size());
  return settings;
}

void CallShapeRule(nb::handle op, const CustomCall& call,
                   std::span<OutputType> outputs) {
  const auto shape = [](const TensorView& in) { return ToTuple(in.shape()); };
  const auto dtype = [](const TensorView& in) { return ToDtype(in.type()); };
  const nb::object query = FromPackage("_custom", "ShapeQuery")(
      "dtypes"_a = ToTuple(call.inputs, dtype),
      "shapes"_a = ToTuple(call.inputs, shape),
      "inputs"_a = ToTuple(call.inputs, CopyIfKnown), **SettingsOf(call));
  const std::vector<nb::object> results = ParseList(
      op.attr("shape_rule")(query), "the list of outputs", outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto pair = ParseList(results[i], "an output's (dtype, shape)", 2);
    outputs[i] = {ParseElementType(pair[0]), ParseExtents(pair[1], "a shape")};
  }
}

void CallRun(nb::handle op, const CustomCall& call,
             std::span<const OutputTensor> outputs) {
  const nb::object arguments = FromPackage("_custom", "CustomCall")(
      "inputs"_a = ToTuple(call.inputs, ToArray), **SettingsOf(call));
  const std::vector<nb::object> results = ParseList(
      op.attr("run")(arguments), "the list of outputs", outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string index = std::to_string(i);
    const HeldTensor result =
        ParseTensor(results[i], outputs[i].type, "output", index);
    if (result.view.shape() != outputs[i].shape) {
      Raise({StatusCode::kInvalidArgument,
             "output " + index + " has the shape " +
                 result.view.shape().ToString() + ", but the shape rule gave " +
                 outputs[i].shape.ToString()});
    }
    std::copy_n(static_cast<const std::byte*>(result.view.data()),
                result.view.bytes(), static_cast<std::byte*>(outputs[i].data));
  }
}

template <typename Work>
Status WithGil(const Work& work) {
  // Nothing on one of the engine's own threads would collect a cause.
  const bool is_python_thread = PyGILState_GetThisThreadState() != nullptr;
  const nb::gil_scoped_acquire gil;
  if (!gil) return {StatusCode::kCancelled, "Python is exiting"};
  try {
    work();
    return {};
  } catch (const nb::python_error& error) {
    const std::string text = ParseText(nb::repr(error.value()), "a repr");
    if (is_python_thread) KeepCause(error.value());
    return {StatusCode::kInvalidArgument, text};
  } catch (const nb::builtin_exception& error) {
    return {StatusCode::kInvalidArgument, error.what()};
  }
}

}  // namespace

CustomOperator BorrowCustomOperator(nb::handle op) {
  return {ParseText(op.attr("name"), "an operator's name"),
          [op](const CustomCall& call, std::span<OutputType> outputs) {
            return WithGil([&] { CallShapeRule(op, call, outputs); });
          },
          [op](const CustomCall& call, std::span<const OutputTensor> outputs) {
            return WithGil([&] { CallRun(op, call, outputs); });
          }};
}

}  // namespace weebill::python
