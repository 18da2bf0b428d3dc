#include "formats/tflite/lowering.h"

#include <limits>
#include <utility>

#include "formats/tflite/encoding.h"
#include "formats/tflite/subgraph_reader.h"
#include "ops/control/variable.h"

namespace weebill::formats::tflite {
namespace {

// A table without fields, after its list of them.
struct EmptyTable {
  flatbuffers::voffset_t list_bytes = 4;
  flatbuffers::voffset_t table_bytes = 4;
  flatbuffers::soffset_t distance_to_list = 4;
};
constexpr EmptyTable kEmptyTable;

}  // namespace

LowerContext::LowerContext(SubgraphReader& reader, const fb::Operator& op,
                           Builtin builtin, ValueIds inputs,
                           std::vector<Encoding> output_encodings,
                           std::span<const uint8_t> custom_options)
    : NodeInputs(reader.builder(), std::move(inputs)),
      reader_(reader),
      op_(op),
      builtin_(builtin),

      encodings_(std::move(output_encodings)),
      custom_options_(custom_options),
      outputs_(encodings_.size(), kNoValue) {}

absl::StatusOr<ValueId> LowerContext::StoredInput(int i) const {
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                           reader_.Tensor(op_.inputs()->Get(i)));
  return Conform(builder(), input(i), {tensor->stored.element});
}

const void* LowerContext::OptionsTable(fb::BuiltinOptions first,
                                       fb::BuiltinOptions2 second) const {
  const void* table = nullptr;
  if (first != fb::BuiltinOptions::NONE) {
    if (op_.builtin_options_type() == first) table = op_.builtin_options();
  } else if (second != fb::BuiltinOptions2::NONE) {
    if (op_.builtin_options_2_type() == second) table = op_.builtin_options_2();
  }
  return table != nullptr ? table : &kEmptyTable.distance_to_list;
}

int LowerContext::intermediate_count() const {
  return SizeOf(op_.intermediates());
}

absl::StatusOr<Encoding> LowerContext::IntermediateEncoding(int i) const {
  if (i >= intermediate_count()) {
    return Invalid("it has ", intermediate_count(),
                   " intermediate tensors, but needs at least ", i + 1);
  }
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                           reader_.Tensor(op_.intermediates()->Get(i)));
  WEEBILL_RETURN_IF_ERROR(tensor->scale_error);
  return InGraph(tensor->stored);
}

absl::StatusOr<Shape> LowerContext::StoredOutputShape(int i) const {
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                           reader_.Tensor(op_.outputs()->Get(i)));
  return tensor->StoredShape();
}

absl::StatusOr<ElementType> LowerContext::StoredOutputElement() const {
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                           reader_.Tensor(op_.outputs()->Get(0)));
  return tensor->stored.element;
}

absl::Status LowerContext::SetOutput(const absl::StatusOr<ValueId>& value,
                                     int i) {
  if (!value.ok()) return value.status();
  if (i >= output_count()) {
    return Invalid("it has ", output_count(), " outputs, but makes more");
  }
  outputs_[i] = *value;
  return absl::OkStatus();
}

absl::Status LowerContext::SetOutputs(const absl::StatusOr<ValueIds>& values) {
  if (!values.ok()) return values.status();
  if (values->size() != outputs_.size()) {
    return Invalid("it has ", output_count(), " outputs, but makes ",
                   values->size());
  }
  outputs_ = *values;
  return absl::OkStatus();
}

absl::Status LowerContext::SetActivatedOutput(
    const absl::StatusOr<ValueId>& value,
    fb::ActivationFunctionType activation) {
  if (!value.ok()) return value.status();
  return SetOutput(AddActivation(builder(), *value, activation));
}

absl::StatusOr<ValueId> LowerContext::ReadState(int i, const Dim& batch,
                                                const Dim& width) {
  WEEBILL_RETURN_IF_ERROR(ExpectRank(i, 0, graph::kMaxRank));
  const Dim count = graph::ElementCount(shape(i));
  const bool batch_is_free =
      !batch.is_static() || !reader_.model().declared_shapes_hold;
  const int index = op_.inputs()->Get(i);
  if (batch_is_free && count != batch * width &&
      FloorDiv(count, width) * width == count &&
      reader_.MayResizeState(index)) {
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId resized,
        reader_.ResizeState(index, MakeDims({batch, width})));
    ReplaceInput(i, resized);
  }
  WEEBILL_RETURN_IF_ERROR(builder().RequireEqual(
      graph::ElementCount(shape(i)), batch * width,
      "the state's size, which is the batch size times its width,"));
  return Reshaped(builder(), input(i), {batch, width});
}

absl::Status LowerContext::WriteState(int i, ValueId value) {
  if (!has_input(i)) return absl::OkStatus();
  WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                           reader_.Tensor(op_.inputs()->Get(i)));
  if (!tensor->variable) return absl::OkStatus();
  const TensorType& state = type(i);
  WEEBILL_ASSIGN_OR_RETURN(value, Reshaped(builder(), value, state.shape));
  return builder()
      .AddMany(ops::AssignVariable{*tensor->variable, state}, {value})
      .status();
}

absl::StatusOr<ValueId> AddActivation(ops::GraphBuilder& builder, ValueId input,
                                      fb::ActivationFunctionType activation) {
  const Arithmetic math(builder);
  switch (activation) {
    case fb::ActivationFunctionType::NONE:
      return input;
    case fb::ActivationFunctionType::RELU:
      return math.Clamp(input, 0, std::numeric_limits<float>::infinity());
    case fb::ActivationFunctionType::RELU_N1_TO_1:
      return math.Clamp(input, -1, 1);
    case fb::ActivationFunctionType::RELU6:
      return math.Clamp(input, 0, 6);
    case fb::ActivationFunctionType::TANH:
      return math.Apply(schema::UnaryFunction::kTanh, input);
    default:
      return Unsupported(
          "the fused activation is number ", static_cast<int>(activation),
          ", but must be NONE, RELU, RELU_N1_TO_1, RELU6 or TANH");
  }
}

absl::StatusOr<schema::Window> MakeWindow(fb::Padding padding, int stride,
                                          int dilation) {
  if (padding != fb::Padding::SAME && padding != fb::Padding::VALID) {
    return Invalid("the padding is number ", static_cast<int>(padding),
                   ", but must be SAME or VALID");
  }
  return schema::Window(stride, dilation,
                        padding == fb::Padding::SAME
                            ? schema::Padding::kSameUpper
                            : schema::Padding::kExplicit,
                        0, 0);
}

}  // namespace weebill::formats::tflite
