#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/api/boundary.h"
#include "engine/c/arguments.h"
#include "engine/c/handles.h"
#include "engine/compile/directory.h"

namespace weebill::engine::c {
namespace {

weebill_status LoadHandle(
    const weebill_load_options* options, weebill_model** model,
    absl::FunctionRef<Result<Model>(const LoadOptions&)> load) {
  return Call([&] {
    *Required(model, "model") = nullptr;
    *model = new weebill_model{
        std::make_shared<DescribedModel>(Take(load(FromC(options))))};
  });
}

int IndexOf(const absl::StatusOr<int>& found) {
  Check(ToPublic(found.status()));
  return *found;
}

weebill_status FindIn(const weebill_entry_point* entry_point, bool is_input,
                      const char* name, size_t* index) {
  return Call([&] {
    const auto& entry = *static_cast<const EntryPoint*>(
        Required(Required(entry_point, "entry_point")->internal, "internal"));
    const Directory tensors(is_input ? "input" : "output",
                            is_input ? entry.inputs : entry.outputs);
    *Required(index, "index") = IndexOf(tensors.Find(Required(name, "name")));
  });
}

}  // namespace

extern "C" {

WEEBILL_API weebill_status
weebill_model_load(const char* path, const weebill_load_options* options,
                   weebill_model** model) {
  return LoadHandle(options, model, [&](const LoadOptions& load) {
    return Model::Load(Required(path, "path"), load);
  });
}

WEEBILL_API weebill_status weebill_model_load_bytes(
    const void* data, size_t bytes, const weebill_load_options* options,
    weebill_model** model) {
  return LoadHandle(options, model, [&](const LoadOptions& load) {
    return Model::Load(
        ListOf(static_cast<const std::byte*>(data), bytes, "data"), load);
  });
}

WEEBILL_API weebill_status weebill_model_load_descriptor(
    int descriptor, int64_t offset, int64_t length,
    const weebill_load_options* options, weebill_model** model) {
  return LoadHandle(options, model, [&](const LoadOptions& load) {
    return Model::Load(descriptor, offset, length, load);
  });
}

WEEBILL_API void weebill_model_free(weebill_model* model) { delete model; }

WEEBILL_API size_t weebill_model_entry_point_count(const weebill_model* model) {
  return model == nullptr ? 0 : model->described->entry_points().size();
}

WEEBILL_API const weebill_entry_point* weebill_model_entry_point(
    const weebill_model* model, size_t index) {
  const weebill_entry_point* entry_point = nullptr;
  Call([&] {
    const std::vector<EntryPoint>& entries = ModelOf(model).entry_points();
    if (index >= entries.size()) IndexOf(Directory(entries).Find(index));
    entry_point = &model->described->entry_points()[index];
  });
  return entry_point;
}

WEEBILL_API weebill_status weebill_model_find_entry_point(
    const weebill_model* model, const char* name, size_t* index) {
  return Call([&] {
    *Required(index, "index") = IndexOf(
        Directory(ModelOf(model).entry_points()).Find(Required(name, "name")));
  });
}

WEEBILL_API weebill_status weebill_entry_point_find_input(
    const weebill_entry_point* entry_point, const char* name, size_t* index) {
  return FindIn(entry_point, true, name, index);
}

WEEBILL_API weebill_status weebill_entry_point_find_output(
    const weebill_entry_point* entry_point, const char* name, size_t* index) {
  return FindIn(entry_point, false, name, index);
}

WEEBILL_API size_t weebill_model_requirement_count(const weebill_model* model) {
  return model == nullptr ? 0 : ModelOf(model).requirements().size();
}

WEEBILL_API const char* weebill_model_requirement(const weebill_model* model,
                                                  size_t index) {
  const char* requirement = nullptr;
  Call([&] {
    const std::vector<std::string>& all = ModelOf(model).requirements();
    if (index >= all.size()) {
      Refuse(
          {"there is no requirement ", index, "; the model has ", all.size()});
    }
    requirement = all[index].c_str();
  });
  return requirement;
}

WEEBILL_API const char* weebill_model_isa(const weebill_model* model) {
  return model == nullptr ? nullptr : IsaName(ModelOf(model).isa());
}

WEEBILL_API bool weebill_model_fp16_arithmetic(const weebill_model* model) {
  return model != nullptr && ModelOf(model).fp16_arithmetic();
}

WEEBILL_API size_t weebill_model_weight_bytes(const weebill_model* model) {
  return model == nullptr ? 0 : ModelOf(model).weight_bytes();
}

WEEBILL_API weebill_status
weebill_model_cache_status(const weebill_model* model) {
  return Call([&] { Check(ModelOf(model).cache_status()); });
}

}  // extern "C"
}  // namespace weebill::engine::c
