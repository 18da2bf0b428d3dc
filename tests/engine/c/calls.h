#ifndef WEEBILL_TESTS_ENGINE_C_CALLS_H_
#define WEEBILL_TESTS_ENGINE_C_CALLS_H_

// Shorthand for the tests of the C API.

#include <gmock/gmock.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/engine/models/files.h"
#include "weebill/weebill.h"

namespace weebill::test::c {

MATCHER(Succeeds, "") {
  if (arg != WEEBILL_OK) *result_listener << weebill_last_error();
  return arg == WEEBILL_OK;
}

MATCHER_P2(Fails, status, text, "") {
  const std::string error = weebill_last_error();
  *result_listener << error;
  return arg == status && error.find(text) != std::string::npos;
}

inline auto IsInvalid(const char* text) {
  return Fails(WEEBILL_INVALID_ARGUMENT, text);
}

// For a step that a test builds on. The exception fails the test.
inline void Must(weebill_status status) {
  if (status != WEEBILL_OK) throw std::runtime_error(weebill_last_error());
}

template <typename T>
T Started(void (*init)(T*, size_t)) {
  T result;
  init(&result, sizeof result);
  return result;
}

struct Free {
  void operator()(weebill_model* model) const { weebill_model_free(model); }
  void operator()(weebill_executor* executor) const {
    weebill_executor_free(executor);
  }
};
using ModelHandle = std::unique_ptr<weebill_model, Free>;
using ExecutorHandle = std::unique_ptr<weebill_executor, Free>;

inline ModelHandle Load(const std::string& path,
                        const weebill_load_options* options = nullptr) {
  weebill_model* model = nullptr;
  Must(weebill_model_load(path.c_str(), options, &model));
  return ModelHandle(model);
}

inline weebill_status TryLoad(const std::string& path,
                              const weebill_load_options* options) {
  weebill_model* model = nullptr;
  const weebill_status status =
      weebill_model_load(path.c_str(), options, &model);
  weebill_model_free(model);
  return status;
}

inline ExecutorHandle Start(const ModelHandle& model,
                            const weebill_executor_options* options = nullptr) {
  weebill_executor* executor = nullptr;
  Must(weebill_model_new_executor(model.get(), options, &executor));
  return ExecutorHandle(executor);
}

inline weebill_status TryStart(const ModelHandle& model,
                               const weebill_executor_options* options) {
  weebill_executor* executor = nullptr;
  const weebill_status status =
      weebill_model_new_executor(model.get(), options, &executor);
  weebill_executor_free(executor);
  return status;
}

inline const weebill_entry_point& FirstEntry(const ModelHandle& model) {
  return *weebill_model_entry_point(model.get(), 0);
}

inline std::vector<int64_t> ExtentsOf(const weebill_shape& shape) {
  return {shape.extents, shape.extents + shape.rank};
}

inline weebill_tensor TensorOf(const std::vector<float>& values) {
  return {WEEBILL_FLOAT32,
          {1, {std::ssize(values)}},
          values.data(),
          values.size() * sizeof(float)};
}

inline weebill_tensor OutputOf(const ExecutorHandle& executor, size_t output) {
  weebill_tensor tensor;
  Must(weebill_executor_output(executor.get(), output, &tensor));
  return tensor;
}

inline std::vector<float> FloatsOf(const weebill_tensor& tensor) {
  EXPECT_EQ(tensor.type, WEEBILL_FLOAT32);
  const auto* first = static_cast<const float*>(tensor.data);
  const size_t count = tensor.bytes / sizeof(float);
  EXPECT_EQ(count, weebill_shape_element_count(&tensor.shape));
  return {first, first + count};
}

// Binds the first inputs to vectors, runs, and gives the first output.
inline std::vector<float> RunOn(const ExecutorHandle& executor,
                                const std::vector<std::vector<float>>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const weebill_tensor tensor = TensorOf(inputs[i]);
    Must(weebill_executor_set_input(executor.get(), i, &tensor));
  }
  Must(weebill_executor_run(executor.get()));
  return FloatsOf(OutputOf(executor, 0));
}

inline weebill_memory_usage UsageOf(const ExecutorHandle& executor) {
  auto usage = Started(weebill_memory_usage_init);
  Must(weebill_executor_memory_usage(executor.get(), &usage));
  return usage;
}

}  // namespace weebill::test::c

#endif  // WEEBILL_TESTS_ENGINE_C_CALLS_H_
