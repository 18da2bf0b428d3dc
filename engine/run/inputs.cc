#include "engine/run/inputs.h"

#include <algorithm>
#include <string>

#include "engine/api/boundary.h"
#include "memory/block.h"

namespace weebill::engine {
namespace {

std::string Spell(const std::vector<Dimension>& shape) {
  std::string text;
  for (const Dimension& dimension : shape) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", dimension.expression);
  }
  return "[" + text + "]";
}

absl::Status About(const TensorInfo& input, const absl::Status& status) {
  if (status.ok()) return status;
  return graph::WithContext(status, "input '" + input.name + "'");
}

}  // namespace

std::optional<Shape> StaticShape(const TensorInfo& input) {
  std::vector<int64_t> extents;
  for (const Dimension& dimension : input.shape) {
    if (dimension.is_dynamic()) return std::nullopt;
    extents.push_back(dimension.size);
  }
  return extents;
}

absl::Status CheckShape(const TensorInfo& input, const Shape& shape) {
  WEEBILL_RETURN_IF_ERROR(About(input, CheckValid(shape)));
  const bool same_rank = shape.rank() == input.shape.size();
  if (same_rank && std::equal(shape.begin(), shape.end(), input.shape.begin(),
                              [](int64_t extent, const Dimension& wanted) {
                                return wanted.is_dynamic() ||
                                       wanted.size == extent;
                              })) {
    return absl::OkStatus();
  }
  return graph::Invalid(
      "input '", input.name, "' has the shape ", shape.ToString(),
      ", but the model takes ", Spell(input.shape),
      same_rank ? "; a static dimension can be changed when the model is loaded"
                : "");
}

absl::Status CheckInput(const TensorInfo& input, const TensorView& tensor) {
  if (tensor.type() != input.type) {
    return graph::Invalid("input '", input.name, "' has the type ",
                          ElementTypeName(tensor.type()),
                          ", but the model takes ",
                          ElementTypeName(input.type));
  }
  WEEBILL_RETURN_IF_ERROR(CheckShape(input, tensor.shape()));
  return About(input, CheckView(tensor));
}

absl::Status BindInputs(Frame& frame, const EntryPoint& entry,
                        std::span<const TensorView> inputs) {
  for (int i = 0; i < inputs.size(); ++i) {
    const graph::Extents shape = inputs[i].shape().extents();
    // An empty input may have no memory, but kernels expect an address.
    const void* data = graph::ElementCount(shape) == 0 ? memory::Block().data()
                                                       : inputs[i].data();
    WEEBILL_RETURN_IF_ERROR(
        About(entry.inputs[i], frame.SetInput(i, data, shape)));
  }
  WEEBILL_RETURN_IF_ERROR(frame.Bind());
  // Two inputs may share a symbol, and then the last has set it.
  for (int i = 0; i < inputs.size(); ++i) {
    if (inputs[i].shape() == Shape(frame.input(i).shape)) continue;
    return graph::Invalid(
        "input '", entry.inputs[i].name, "' has the shape ",
        inputs[i].shape().ToString(), ", but ", Spell(entry.inputs[i].shape),
        " is ", graph::ToString(frame.input(i).shape), " by the other inputs");
  }
  return absl::OkStatus();
}

}  // namespace weebill::engine
