#include <array>
#include <span>

#include "absl/container/fixed_array.h"
#include "engine/c/arguments.h"

namespace weebill::engine::c {
namespace {

constexpr int kMaxTensors = CustomOperator::kMaxTensors;

// A call as C sees it. It allocates only for very many attributes.
class CallForC {
 public:
  explicit CallForC(const CustomCall& call)
      : attributes_(call.attributes.size()),
        call_{sizeof call_,         inputs_.data(),
              call.inputs.size(),   call.output_scales.size(),
              input_scales_.data(), output_scales_.data(),
              call.options.data(),  call.options.size(),
              attributes_.data(),   attributes_.size()} {
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      inputs_[i] = ToC(call.inputs[i]);
      input_scales_[i] = ScaleOf(call.input_scales[i]);
    }
    for (size_t i = 0; i < call.output_scales.size(); ++i) {
      output_scales_[i] = ScaleOf(call.output_scales[i]);
    }
    for (size_t i = 0; i < attributes_.size(); ++i) {
      const auto& [name, ints, floats, text] = call.attributes[i];
      attributes_[i] = {name.c_str(),  ints.data(),  ints.size(), floats.data(),
                        floats.size(), text.c_str(), text.size()};
    }
  }
  CallForC(const CallForC&) = delete;
  CallForC& operator=(const CallForC&) = delete;

  const weebill_custom_call* get() const { return &call_; }

 private:
  static weebill_tensor_scale ScaleOf(const TensorScale& scale) {
    return {scale.scale, scale.zero_point};
  }

  std::array<weebill_tensor, kMaxTensors> inputs_;
  std::array<weebill_tensor_scale, kMaxTensors> input_scales_;
  std::array<weebill_tensor_scale, kMaxTensors> output_scales_;
  absl::FixedArray<weebill_attribute, 64> attributes_;
  weebill_custom_call call_;
};

Status CallShapeRule(const weebill_custom_operator& op, const CustomCall& call,
                     std::span<OutputType> outputs) {
  std::array<weebill_output_type, kMaxTensors> types = {};
  const weebill_status status =
      op.shape_rule(op.user_data, CallForC(call).get(), types.data());
  if (status != WEEBILL_OK) return FromCallback(status);
  try {
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = {static_cast<ElementType>(types[i].type),
                    FromC(types[i].shape)};
    }
    return {};
  } catch (const Status& refusal) {
    return refusal;
  }
}

Status CallRun(const weebill_custom_operator& op, const CustomCall& call,
               std::span<const OutputTensor> outputs) {
  std::array<weebill_output_tensor, kMaxTensors> tensors;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto& [type, shape, data, bytes] = outputs[i];
    tensors[i] = {static_cast<weebill_element_type>(type), ToC(shape), data,
                  bytes};
  }
  return FromCallback(
      op.run(op.user_data, CallForC(call).get(), tensors.data()));
}

}  // namespace

CustomOperator FromC(const weebill_custom_operator* theirs) {
  weebill_custom_operator op = {};
  ReadSized(theirs, &op, sizeof op, "weebill_custom_operator");
  // Loading refuses a function that is missing.
  CustomOperator result = {Required(op.name, "name")};
  if (op.shape_rule != nullptr) {
    result.shape_rule = [op](const CustomCall& call,
                             std::span<OutputType> outputs) {
      return CallShapeRule(op, call, outputs);
    };
  }
  if (op.run != nullptr) {
    result.run = [op](const CustomCall& call,
                      std::span<const OutputTensor> outputs) {
      return CallRun(op, call, outputs);
    };
  }
  return result;
}

extern "C" WEEBILL_API void weebill_custom_operator_init(
    weebill_custom_operator* op, size_t struct_size) {
  ZeroSized(op, struct_size);
}

}  // namespace weebill::engine::c
