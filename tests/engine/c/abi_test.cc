// What lets a program meet an older or a newer library.

#include <array>
#include <cstddef>
#include <cstring>

#include "tests/engine/c/calls.h"
#include "tests/support/guarded_array.h"

namespace weebill::test::c {
namespace {

// A struct as a later header might have it.
template <typename T>
struct Longer {
  T known;
  int64_t later;
};

template <typename T>
Longer<T> StartedLonger(void (*init)(T*, size_t)) {
  Longer<T> result;
  std::memset(&result, 0xff, sizeof result);
  init(&result.known, sizeof result);
  return result;
}

// A struct as an earlier header might have it. One step past its end crashes.
template <typename T>
class Shorter {
 public:
  Shorter(void (*init)(T*, size_t), size_t size) : memory_(size) {
    init(get(), size);
  }
  T* get() const { return reinterpret_cast<T*>(memory_.data()); }

 private:
  GuardedArray<std::byte> memory_;
};

auto IsUnknownField() { return Fails(WEEBILL_UNSUPPORTED, "does not know"); }

// A figure here may never change. A new field adds a line.
TEST(CAbiTest, LayoutIsFrozen) {
  if (sizeof(void*) != 8) GTEST_SKIP() << "the figures are for 64 bits";
  EXPECT_EQ(sizeof(weebill_shape), 72);
  EXPECT_EQ(sizeof(weebill_tensor), 96);
  EXPECT_EQ(sizeof(weebill_attribute), 56);
  EXPECT_EQ(sizeof(weebill_tensor_scale), 8);
  EXPECT_EQ(sizeof(weebill_output_type), 80);
  EXPECT_EQ(sizeof(weebill_output_tensor), 96);
  EXPECT_EQ(sizeof(weebill_named_shape), 80);
  EXPECT_EQ(sizeof(weebill_named_tensor), 104);
  EXPECT_EQ(sizeof(weebill_named_layout), 16);
  EXPECT_EQ(sizeof(weebill_carry), 16);
  EXPECT_EQ(sizeof(weebill_plane), 24);
  EXPECT_EQ(sizeof(weebill_picture), 88);
  EXPECT_EQ(sizeof(weebill_region), 20);
  EXPECT_EQ(sizeof(weebill_normalization), 24);
  EXPECT_EQ(sizeof(weebill_picture_transform), 32);
  EXPECT_EQ(sizeof(weebill_point), 8);
  EXPECT_EQ(sizeof(weebill_box), 16);

  EXPECT_EQ(offsetof(weebill_tensor_info, label_count), 200);
  EXPECT_EQ(offsetof(weebill_entry_point, output_count), 56);
  EXPECT_EQ(offsetof(weebill_custom_call, attribute_count), 72);
  EXPECT_EQ(offsetof(weebill_custom_operator, run), 32);
  EXPECT_EQ(offsetof(weebill_load_options, max_nesting), 132);
  EXPECT_EQ(offsetof(weebill_convert_options, float16_weights), 16);
  EXPECT_EQ(offsetof(weebill_buffer_policy, shrink_after), 24);
  EXPECT_EQ(offsetof(weebill_executor_options, timeout_nanoseconds), 64);
  EXPECT_EQ(offsetof(weebill_memory_usage, shrinks), 56);
  EXPECT_EQ(offsetof(weebill_picture_options, normalization), 48);
}

TEST(CAbiTest, ShorterLoadOptionsGetDefaults) {
  // No model would load with limits of zero.
  for (size_t size = sizeof(size_t); size <= sizeof(weebill_load_options);
       size += sizeof(size_t)) {
    const Shorter options(weebill_load_options_init, size);
    EXPECT_EQ(options.get()->struct_size, size);
    EXPECT_THAT(TryLoad(ModelFile("sums.onnx"), options.get()), Succeeds());
  }
  const Shorter options(weebill_load_options_init,
                        offsetof(weebill_load_options, shapes));
  options.get()->isa = "portable";
  const ModelHandle model = Load(ModelFile("sums.onnx"), options.get());
  EXPECT_STREQ(weebill_model_isa(model.get()), "portable");
}

TEST(CAbiTest, OtherShorterStructsGetDefaults) {
  const ModelHandle model = Load(ModelFile("image.onnx"));
  const Shorter options(weebill_executor_options_init, sizeof(size_t));
  const ExecutorHandle executor = Start(model, options.get());

  const Shorter policy(weebill_buffer_policy_init,
                       offsetof(weebill_buffer_policy, shrink_after));
  EXPECT_THAT(weebill_buffer_policy_default(policy.get()), Succeeds());
  EXPECT_THAT(weebill_executor_set_buffer_policy(executor.get(), policy.get()),
              Succeeds());

  const uint8_t white = 255;
  const weebill_picture picture = {WEEBILL_PIXEL_GREY, 0, 1, 1, {{&white, 1}}};
  const Shorter steps(weebill_picture_options_init, sizeof(size_t));
  Must(weebill_executor_set_picture(executor.get(), 0, &picture, steps.get(),
                                    nullptr));
  EXPECT_THAT(RunOn(executor, {}), testing::Each(testing::FloatEq(-1)));

  const Shorter usage(weebill_memory_usage_init,
                      offsetof(weebill_memory_usage, state_bytes));
  Must(weebill_executor_memory_usage(executor.get(), usage.get()));
  EXPECT_GT(usage.get()->output_bytes, 0);

  const ScratchFolder folder;
  const Shorter conversion(weebill_convert_options_init, sizeof(size_t));
  EXPECT_THAT(
      weebill_convert(ModelFile("sums.onnx").c_str(),
                      (folder.path() + "/a.wbm").c_str(), conversion.get()),
      Succeeds());
}

// Expects `call` to take a longer struct until its unknown field is set.
template <typename T, typename Call>
void ExpectOnlyZeroIsIgnored(void (*init)(T*, size_t), const Call& call) {
  Longer<T> longer = StartedLonger(init);
  EXPECT_EQ(longer.known.struct_size, sizeof longer);
  EXPECT_EQ(longer.later, 0);
  EXPECT_THAT(call(&longer.known), Succeeds());
  longer.later = int64_t{1} << 60;
  EXPECT_THAT(call(&longer.known), IsUnknownField());
}

TEST(CAbiTest, AnUnknownFieldIsRefusedUnlessZero) {
  const std::string path = ModelFile("image.onnx");
  const ModelHandle model = Load(path);
  const ExecutorHandle executor = Start(model);
  const ScratchFolder folder;
  const std::string converted = folder.path() + "/a.wbm";
  const uint8_t white = 255;
  const weebill_picture picture = {WEEBILL_PIXEL_GREY, 0, 1, 1, {{&white, 1}}};

  ExpectOnlyZeroIsIgnored(weebill_load_options_init, [&](auto* options) {
    return TryLoad(path, options);
  });
  ExpectOnlyZeroIsIgnored(weebill_executor_options_init, [&](auto* options) {
    return TryStart(model, options);
  });
  ExpectOnlyZeroIsIgnored(weebill_buffer_policy_init, [&](auto* policy) {
    return weebill_executor_set_buffer_policy(executor.get(), policy);
  });
  ExpectOnlyZeroIsIgnored(weebill_convert_options_init, [&](auto* options) {
    return weebill_convert(path.c_str(), converted.c_str(), options);
  });
  ExpectOnlyZeroIsIgnored(weebill_picture_options_init, [&](auto* options) {
    return weebill_executor_set_picture(executor.get(), 0, &picture, options,
                                        nullptr);
  });
}

TEST(CAbiTest, ReservedBytesCountAsUnknownFields) {
  auto policy = Started(weebill_buffer_policy_init);
  policy.reserved[3] = 1;
  EXPECT_THAT(weebill_buffer_policy_set_default(&policy), IsUnknownField());
  auto options = Started(weebill_convert_options_init);
  options.reserved[0] = 1;
  EXPECT_THAT(weebill_convert("a", "b", &options), IsUnknownField());
}

TEST(CAbiTest, ALongerResultEndsInZeros) {
  const ExecutorHandle executor = Start(Load(ModelFile("sums.onnx")));
  RunOn(executor, {{1, 2}});
  auto usage = StartedLonger(weebill_memory_usage_init);
  usage.later = 5;
  Must(weebill_executor_memory_usage(executor.get(), &usage.known));
  EXPECT_EQ(usage.known.struct_size, sizeof usage);
  EXPECT_GT(usage.known.output_bytes, 0);
  EXPECT_EQ(usage.later, 0);
}

TEST(CAbiTest, AnArrayOfOperatorsHasTheAppsStride) {
  std::array<Longer<weebill_custom_operator>, 2> operators;
  for (auto& op : operators) {
    op = StartedLonger(weebill_custom_operator_init);
    op.known.name = "com.example.Unused";
    op.known.shape_rule = [](void*, const weebill_custom_call* call,
                             weebill_output_type* outputs) -> weebill_status {
      outputs[0] = {call->inputs[0].type, call->inputs[0].shape};
      return WEEBILL_OK;
    };
    op.known.run = [](void*, const weebill_custom_call*,
                      const weebill_output_tensor*) -> weebill_status {
      return WEEBILL_INTERNAL;
    };
  }
  operators[1].known.name = "com.example.Op";
  auto options = Started(weebill_load_options_init);
  options.custom_operators = &operators[0].known;
  options.custom_operator_count = operators.size();
  EXPECT_THAT(TryLoad(ModelFile("custom.onnx"), &options), Succeeds());
  operators[1].later = 1;
  EXPECT_THAT(TryLoad(ModelFile("custom.onnx"), &options), IsUnknownField());
}

TEST(CAbiTest, AStructThatWasNotStartedIsRefused) {
  for (const size_t size : {size_t{0}, size_t{13}, size_t{1} << 20}) {
    const weebill_load_options options = {.struct_size = size};
    EXPECT_THAT(TryLoad(ModelFile("sums.onnx"), &options),
                IsInvalid("start it with weebill_load_options_init"));
    weebill_buffer_policy policy = {.struct_size = size};
    EXPECT_THAT(weebill_buffer_policy_default(&policy),
                IsInvalid("start it with weebill_buffer_policy_init"));
  }
}

}  // namespace
}  // namespace weebill::test::c
