#include "engine/c/handles.h"

#include <string>
#include <utility>

namespace weebill::engine::c {

DescribedModel::DescribedModel(Model model) : model_(std::move(model)) {
  size_t tensors = 0;
  size_t texts = 0;
  for (const EntryPoint& entry : model_.entry_points()) {
    for (const auto* side : {&entry.inputs, &entry.outputs}) {
      tensors += side->size();
      for (const TensorInfo& tensor : *side) {
        texts += tensor.shape.size() + tensor.labels.size();
      }
    }
  }
  tensors_.reserve(tensors);
  tensor_lists_.reserve(tensors);
  text_lists_.reserve(texts);
  for (const EntryPoint& entry : model_.entry_points()) {
    entry_points_.push_back({sizeof(weebill_entry_point), &entry,
                             entry.name.c_str(), entry_points_.size(),
                             Describe(entry.inputs), entry.inputs.size(),
                             Describe(entry.outputs), entry.outputs.size()});
  }
}

const weebill_tensor_info* const* DescribedModel::Describe(
    const std::vector<TensorInfo>& tensors) {
  const auto* list = tensor_lists_.data() + tensor_lists_.size();
  for (const TensorInfo& tensor : tensors) {
    tensors_.push_back(Describe(tensor));
    tensor_lists_.push_back(&tensors_.back());
  }
  return list;
}

weebill_tensor_info DescribedModel::Describe(const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  const char* const* texts = text_lists_.data() + text_lists_.size();
  weebill_shape shape = {};
  for (const Dimension& dimension : tensor.shape) {
    shape.extents[shape.rank++] = dimension.size;
    text_lists_.push_back(dimension.expression.c_str());
  }
  for (const std::string& label : tensor.labels) {
    text_lists_.push_back(label.c_str());
  }
  return {.struct_size = sizeof(weebill_tensor_info),
          .internal = &tensor,
          .name = tensor.name.c_str(),
          .tensor_name = tensor.tensor_name.c_str(),
          .type = static_cast<weebill_element_type>(tensor.type),
          .layout = static_cast<weebill_image_layout>(tensor.layout),
          .shape = shape,
          .expressions = texts,
          .scales = quantization.scales.data(),
          .scale_count = quantization.scales.size(),
          .zero_points = quantization.zero_points.data(),
          .zero_point_count = quantization.zero_points.size(),
          .quantization_axis = quantization.axis,
          .quantization_block_size = quantization.block_size,
          .mean = tensor.mean.data(),
          .mean_count = tensor.mean.size(),
          .deviation = tensor.deviation.data(),
          .deviation_count = tensor.deviation.size(),
          .labels = texts + shape.rank,
          .label_count = tensor.labels.size()};
}

const Model& ModelOf(const weebill_model* model) {
  return Required(model, "model")->described->model();
}

Executor& ExecutorOf(weebill_executor* executor) {
  return Required(executor, "executor")->executor;
}

const Executor& ExecutorOf(const weebill_executor* executor) {
  return Required(executor, "executor")->executor;
}

}  // namespace weebill::engine::c
