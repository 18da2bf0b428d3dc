#include <array>
#include <thread>

#include "tests/engine/allocations.h"
#include "tests/engine/c/calls.h"

namespace weebill::test::c {
namespace {

auto Lacks(const std::string& name) {
  return Fails(WEEBILL_INVALID_ARGUMENT, "`" + name + "` is null");
}

TEST(CErrorTest, ANullHandleIsAnError) {
  const weebill_tensor tensor = {};
  const weebill_picture picture = {};
  const auto policy = Started(weebill_buffer_policy_init);
  auto usage = Started(weebill_memory_usage_init);
  weebill_tensor output;
  weebill_executor* executor;
  void* data;
  size_t size;
  // Each leaves another text behind, so that the next must set its own.
  const auto expect = [](weebill_status status, const char* name) {
    EXPECT_THAT(status, Lacks(name));
    weebill_fail(WEEBILL_INTERNAL, "stale");
  };
  expect(weebill_model_find_entry_point(nullptr, "a", &size), "model");
  expect(weebill_model_cache_status(nullptr), "model");
  expect(weebill_model_new_executor(nullptr, nullptr, &executor), "model");
  expect(weebill_entry_point_find_input(nullptr, "a", &size), "entry_point");
  expect(weebill_entry_point_find_output(nullptr, "a", &size), "entry_point");
  expect(weebill_executor_select_entry_point(nullptr, 0), "executor");
  expect(weebill_executor_set_input(nullptr, 0, &tensor), "executor");
  expect(weebill_executor_set_output(nullptr, 0, nullptr, 0), "executor");
  expect(weebill_executor_set_picture(nullptr, 0, &picture, nullptr, nullptr),
         "executor");
  expect(weebill_executor_run(nullptr), "executor");
  expect(weebill_executor_output(nullptr, 0, &output), "executor");
  expect(weebill_executor_reset_state(nullptr), "executor");
  expect(weebill_executor_save_state(nullptr, &data, &size), "executor");
  expect(weebill_executor_load_state(nullptr, "a", 1), "executor");
  expect(weebill_executor_bind_shapes(nullptr), "executor");
  expect(weebill_executor_reserve(nullptr, nullptr, 0), "executor");
  expect(weebill_executor_set_buffer_policy(nullptr, &policy), "executor");
  expect(weebill_executor_memory_usage(nullptr, &usage), "executor");
  expect(weebill_fill_picture(nullptr, &picture, nullptr, &size, 1, nullptr),
         "input");
}

TEST(CErrorTest, CallsWithoutAStatusPassOverNull) {
  weebill_model_free(nullptr);
  weebill_executor_free(nullptr);
  weebill_executor_cancel(nullptr);
  weebill_executor_trim(nullptr);
  weebill_free(nullptr);
  weebill_buffer_policy_init(nullptr, 32);
  weebill_convert_options_init(nullptr, 32);
  weebill_custom_operator_init(nullptr, 32);
  weebill_executor_options_init(nullptr, 32);
  weebill_load_options_init(nullptr, 32);
  weebill_memory_usage_init(nullptr, 32);
  weebill_picture_options_init(nullptr, 32);
  EXPECT_EQ(weebill_model_entry_point_count(nullptr), 0);
  EXPECT_EQ(weebill_model_entry_point(nullptr, 0), nullptr);
  EXPECT_EQ(weebill_model_requirement_count(nullptr), 0);
  EXPECT_EQ(weebill_model_requirement(nullptr, 0), nullptr);
  EXPECT_EQ(weebill_picture_transform_point_to_frame(nullptr, {1, 2}).x, 0);
  EXPECT_EQ(weebill_picture_transform_box_to_frame(nullptr, {1, 2, 3, 4}).top,
            0);
  EXPECT_EQ(weebill_model_isa(nullptr), nullptr);
  EXPECT_FALSE(weebill_model_fp16_arithmetic(nullptr));
  EXPECT_EQ(weebill_model_weight_bytes(nullptr), 0);
  EXPECT_EQ(weebill_executor_entry_point(nullptr), nullptr);
  EXPECT_EQ(weebill_shape_element_count(nullptr), 0);
}

TEST(CErrorTest, ANullArgumentIsNamed) {
  const std::string path = ModelFile("sums.onnx");
  const ModelHandle model = Load(path);
  const ExecutorHandle handle = Start(model);
  weebill_executor* executor = handle.get();
  const weebill_entry_point* entry = &FirstEntry(model);
  weebill_model* loaded;
  void* data;
  size_t size;
  EXPECT_THAT(weebill_model_load(nullptr, nullptr, &loaded), Lacks("path"));
  EXPECT_THAT(weebill_model_load(path.c_str(), nullptr, nullptr),
              Lacks("model"));
  EXPECT_THAT(weebill_model_load_bytes(nullptr, 9, nullptr, &loaded),
              Lacks("data"));
  EXPECT_THAT(weebill_convert(nullptr, "b", nullptr), Lacks("source"));
  EXPECT_THAT(weebill_convert("a", nullptr, nullptr), Lacks("destination"));
  EXPECT_THAT(weebill_model_find_entry_point(model.get(), nullptr, &size),
              Lacks("name"));
  EXPECT_THAT(weebill_entry_point_find_input(entry, "x", nullptr),
              Lacks("index"));
  EXPECT_THAT(weebill_entry_point_find_output(entry, nullptr, &size),
              Lacks("name"));
  EXPECT_THAT(weebill_model_new_executor(model.get(), nullptr, nullptr),
              Lacks("executor"));
  EXPECT_THAT(weebill_executor_set_input(executor, 0, nullptr),
              Lacks("tensor"));
  EXPECT_THAT(
      weebill_executor_set_picture(executor, 0, nullptr, nullptr, nullptr),
      Lacks("picture"));
  EXPECT_THAT(weebill_executor_output(executor, 0, nullptr), Lacks("tensor"));
  EXPECT_THAT(weebill_executor_save_state(executor, nullptr, &size),
              Lacks("data"));
  EXPECT_THAT(weebill_executor_save_state(executor, &data, nullptr),
              Lacks("bytes"));
  EXPECT_THAT(weebill_executor_load_state(executor, nullptr, 1), Lacks("data"));
  EXPECT_THAT(weebill_executor_reserve(executor, nullptr, 1), Lacks("largest"));
  EXPECT_THAT(weebill_executor_set_buffer_policy(executor, nullptr),
              Lacks("policy"));
  EXPECT_THAT(weebill_executor_memory_usage(executor, nullptr),
              Lacks("weebill_memory_usage"));
  EXPECT_THAT(weebill_buffer_policy_set_default(nullptr), Lacks("policy"));
  EXPECT_THAT(weebill_buffer_policy_default(nullptr),
              Lacks("weebill_buffer_policy"));
  EXPECT_THAT(RunOn(handle, {{1, 2}}), testing::ElementsAre(1, 4));
}

TEST(CErrorTest, ANullListOrNameInOptionsIsNamed) {
  using Options = weebill_load_options;
  const std::string path = ModelFile("sums.onnx");
  for (const auto& [count, name] :
       {std::pair(&Options::shape_count, "shapes"),
        {&Options::constant_count, "constants"},
        {&Options::output_count, "outputs"},
        {&Options::layout_count, "layouts"},
        {&Options::custom_operator_count, "custom_operators"}}) {
    auto options = Started(weebill_load_options_init);
    options.*count = 1;
    EXPECT_THAT(TryLoad(path, &options), Lacks(name));
  }
  const weebill_named_shape nameless = {};
  auto load = Started(weebill_load_options_init);
  load.shapes = &nameless;
  load.shape_count = 1;
  EXPECT_THAT(TryLoad(path, &load), Lacks("name"));

  const ModelHandle model = Load(path);
  auto options = Started(weebill_executor_options_init);
  options.carry_count = 1;
  EXPECT_THAT(TryStart(model, &options), Lacks("carry"));
  const weebill_carry half = {"twice", nullptr};
  options.carry = &half;
  EXPECT_THAT(TryStart(model, &options), Lacks("input"));
}

TEST(CErrorTest, AFailedCallGivesANullHandle) {
  const ModelHandle good = Load(ModelFile("sums.onnx"));
  weebill_model* model = good.get();
  EXPECT_THAT(weebill_model_load("missing.onnx", nullptr, &model),
              Fails(WEEBILL_NOT_FOUND, "missing.onnx"));
  EXPECT_EQ(model, nullptr);

  const ExecutorHandle started = Start(good);
  weebill_executor* executor = started.get();
  auto options = Started(weebill_executor_options_init);
  options.threads = 257;
  EXPECT_THAT(weebill_model_new_executor(good.get(), &options, &executor),
              IsInvalid("257"));
  EXPECT_EQ(executor, nullptr);
}

TEST(CErrorTest, TheTextIsEachThreadsOwnAndOutlastsASuccess) {
  EXPECT_EQ(weebill_fail(WEEBILL_BUSY, "mine"), WEEBILL_BUSY);
  std::thread([] {
    EXPECT_STREQ(weebill_last_error(), "");
    EXPECT_THAT(weebill_executor_run(nullptr), Lacks("executor"));
  }).join();
  const char* text = weebill_last_error();
  Load(ModelFile("sums.onnx"));
  EXPECT_STREQ(text, "mine");
  weebill_fail(WEEBILL_BUSY, weebill_last_error());
  EXPECT_STREQ(weebill_last_error(), "mine");
  weebill_fail(WEEBILL_BUSY, nullptr);
  EXPECT_STREQ(weebill_last_error(), "");
}

TEST(CErrorTest, AFailedAllocationIsAStatus) {
  const std::string path = ModelFile("sums.onnx");
  const std::vector<float> values = {1, 2};
  const weebill_tensor x = TensorOf(values);
  const weebill_named_shape shape = {"x", {1, {WEEBILL_DYNAMIC}}};
  auto options = Started(weebill_load_options_init);
  options.shapes = &shape;
  options.shape_count = 1;
  weebill_status status;
  const auto use = [&] {
    weebill_model* model = nullptr;
    weebill_executor* executor = nullptr;
    size_t index;
    status = weebill_model_load(path.c_str(), &options, &model);
    if (!status) status = weebill_model_new_executor(model, nullptr, &executor);
    if (!status) {
      status = weebill_entry_point_find_input(
          weebill_executor_entry_point(executor), "x", &index);
    }
    if (!status) status = weebill_executor_set_input(executor, index, &x);
    if (!status) status = weebill_executor_run(executor);
    weebill_executor_free(executor);
    weebill_model_free(model);
  };
  int failures = 0;
  for (int64_t n = 0; FailAllocation(n, Failing::kFromThenOn, use); ++n) {
    if (status == WEEBILL_OK) continue;
    ++failures;
    ASSERT_THAT(status, Fails(WEEBILL_RESOURCE_EXHAUSTED, "memory")) << n;
  }
  EXPECT_THAT(status, Succeeds());
  EXPECT_GT(failures, 10);
}

}  // namespace
}  // namespace weebill::test::c
