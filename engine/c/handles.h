#ifndef WEEBILL_ENGINE_C_HANDLES_H_
#define WEEBILL_ENGINE_C_HANDLES_H_

#include <memory>
#include <vector>

#include "engine/c/errors.h"
#include "weebill/model.h"
#include "weebill/weebill.h"

namespace weebill::engine::c {

// A model, and its description in C structs that point into it.
class DescribedModel {
 public:
  explicit DescribedModel(Model model);
  DescribedModel(const DescribedModel&) = delete;
  DescribedModel& operator=(const DescribedModel&) = delete;

  const Model& model() const { return model_; }
  const std::vector<weebill_entry_point>& entry_points() const {
    return entry_points_;
  }

 private:
  const weebill_tensor_info* const* Describe(
      const std::vector<TensorInfo>& tensors);
  weebill_tensor_info Describe(const TensorInfo& tensor);

  Model model_;
  std::vector<weebill_entry_point> entry_points_;
  // Each is reserved whole before it is filled, so that it never moves.
  std::vector<weebill_tensor_info> tensors_;
  std::vector<const weebill_tensor_info*> tensor_lists_;
  std::vector<const char*> text_lists_;
};

}  // namespace weebill::engine::c

// NOLINTBEGIN(readability-identifier-naming)
struct weebill_model {
  std::shared_ptr<const weebill::engine::c::DescribedModel> described;
};

struct weebill_executor {
  std::shared_ptr<const weebill::engine::c::DescribedModel> described;
  weebill::Executor executor;
};
// NOLINTEND(readability-identifier-naming)

namespace weebill::engine::c {

// These throw if the handle is null.
const Model& ModelOf(const weebill_model* model);
Executor& ExecutorOf(weebill_executor* executor);
const Executor& ExecutorOf(const weebill_executor* executor);

}  // namespace weebill::engine::c

#endif  // WEEBILL_ENGINE_C_HANDLES_H_
