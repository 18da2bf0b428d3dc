// Each call is repeated with its first allocation failing, then its second, and
// so on. That is quadratic, so the larger loads skip some, and all calls do
// under a sanitizer, unless WEEBILL_FAIL_EVERY_ALLOCATION is set.

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/engine/allocations.h"
#include "tests/engine/samples.h"
#include "tests/support/net.h"
#include "weebill/convert.h"
#include "weebill/weebill.h"

namespace weebill::test {
namespace {

struct Trial {
  std::function<void()> before = [] {};
  // It may allocate only within the library.
  std::function<Status()> call;
  std::function<void(bool succeeded)> after = [](bool) {};
  int64_t most_points = kSanitized ? 10 : INT64_MAX;
};

// Moves the error out, since a copy would allocate.
template <typename T>
Status Keep(Result<T> result, std::optional<Result<T>>& place) {
  const StatusCode code = result.status().code();
  place.emplace(std::move(result));
  return {code, ""};
}

void FailEachAllocation(const Trial& trial) {
  trial.before();
  Status status;
  const int64_t count = CountAllocations([&] { status = trial.call(); });
  ASSERT_THAT(status, IsOk());
  ASSERT_GT(count, 0);
  trial.after(true);
  const bool every = std::getenv("WEEBILL_FAIL_EVERY_ALLOCATION") != nullptr;
  const int64_t stride = every ? 1 : count / trial.most_points + 1;
  for (const Failing failing : {Failing::kOnce, Failing::kFromThenOn}) {
    for (int64_t n = 0; n < count && !testing::Test::HasFailure();
         n += stride) {
      SCOPED_TRACE("allocation " + std::to_string(n));
      trial.before();
      FailAllocation(n, failing, [&] { status = trial.call(); });
      // A call may do without, as when a buffer fails to shrink.
      if (!status.ok()) {
        EXPECT_EQ(status.code(), StatusCode::kResourceExhausted)
            << status.message();
      }
      trial.after(status.ok());
    }
  }
}

constexpr int64_t kPointsInALoad = kSanitized ? 4 : 50;

class FailedAllocationTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  // The outputs of a new executor's first run.
  std::vector<Array> FirstRun(const Model& other) const {
    Executor fresh = *other.NewExecutor();
    return *test::Run(fresh, inputs);
  }

  void StartExecutor(const ExecutorOptions& options) {
    executor.emplace(*model.NewExecutor(options));
    for (size_t i = 0; i < inputs.size(); ++i) {
      executor->SetInput(i, inputs[i].view());
    }
  }

  // That it runs as a new one would.
  void ExpectFresh() {
    const Result<std::vector<Array>> outputs = test::Run(*executor, inputs);
    ASSERT_THAT(outputs, IsOk());
    EXPECT_TRUE(*outputs == expected);
  }

  void FailInLoad(const LoadOptions& options, std::function<void()> before) {
    std::optional<Result<Model>> loaded;
    FailEachAllocation(
        {std::move(before),
         [&] { return Keep(Model::Load(path, options), loaded); },
         [&](bool succeeded) {
           EXPECT_TRUE(!succeeded || FirstRun(**loaded) == expected);
           loaded.reset();
         },
         MostPointsInALoad()});
  }

  int64_t MostPointsInALoad() const {
    return path == kControlSample && !kSanitized ? INT64_MAX : kPointsInALoad;
  }

  const std::string path = GetParam();
  const std::string folder =
      testing::TempDir() + "weebill_allocation_" + std::to_string(getpid());
  const Model model = *Model::Load(path);
  const std::vector<Array> inputs = InputsFor(model, 4);
  const std::vector<Array> expected = FirstRun(model);
  std::optional<Executor> executor;
};

TEST_P(FailedAllocationTest, InALoadLeaksNothing) {
  const int64_t heap = HeapBytes();
  FailInLoad({}, [] {});
  // The test's own traces keep a few bytes.
  EXPECT_LT(HeapBytes(), heap + 1000);
}

TEST_P(FailedAllocationTest, InALoadThatFillsACache) {
  if (path.ends_with(".wbm")) return FailInLoad({.threads = 2}, [] {});
  FailInLoad({.threads = 2, .cache_dir = folder},
             [&] { std::filesystem::remove_all(folder); });
}

TEST_P(FailedAllocationTest, InAConversionLeavesAWholeFileOrNone) {
  const std::string destination = folder + "/model.wbm";
  const ConvertOptions options;
  std::optional<Result<ConvertReport>> report;
  FailEachAllocation(
      {.call =
           [&] { return Keep(Convert(path, destination, options), report); },
       .after =
           [&](bool succeeded) {
             if (succeeded) {
               EXPECT_TRUE(FirstRun(*Model::Load(destination)) == expected);
               std::filesystem::remove(destination);
             }
             EXPECT_TRUE(std::filesystem::is_empty(folder));
           },
       .most_points = MostPointsInALoad()});
}

TEST_P(FailedAllocationTest, InANewExecutor) {
  const ExecutorOptions options = {.threads = 2};
  std::optional<Result<Executor>> made;
  FailEachAllocation(
      {.call = [&] { return Keep(model.NewExecutor(options), made); }});
}

TEST_P(FailedAllocationTest, InARunKeepsTheState) {
  for (const int threads : {1, 2}) {
    FailEachAllocation({[&] { StartExecutor({.threads = threads}); },
                        [&] { return executor->Run(); },
                        [&](bool succeeded) {
                          if (succeeded) executor->ResetState();
                          ExpectFresh();
                        }});
  }
}

TEST_P(FailedAllocationTest, InReserving) {
  InputShapes shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    shapes[model.inputs()[i].name] = inputs[i].shape;
  }
  FailEachAllocation({[&] { StartExecutor({}); },
                      [&] { return executor->Reserve(shapes); },
                      [&](bool) { ExpectFresh(); }});
}

TEST_P(FailedAllocationTest, InSavingLoadingAndResettingState) {
  std::optional<Result<std::vector<std::byte>>> saved;
  const auto all = [&] {
    Status status = Keep(executor->SaveState(), saved);
    if (status.ok()) status = executor->LoadState(**saved);
    if (status.ok()) status = executor->ResetState();
    return status;
  };
  FailEachAllocation(
      {[&] { StartExecutor({}); }, all, [&](bool) { ExpectFresh(); }});
}

TEST_P(FailedAllocationTest, InAProfile) {
  std::optional<Result<Profile>> profile;
  const auto all = [&] {
    Status status = executor->StartProfiling(10);
    if (status.ok()) status = executor->Run();
    if (status.ok()) status = Keep(executor->StopProfiling(), profile);
    return status;
  };
  FailEachAllocation({[&] { StartExecutor({}); }, all,
                      [&](bool) {
                        executor->ResetState();
                        ExpectFresh();
                      },
                      kPointsInALoad});
}

TEST_P(FailedAllocationTest, InRunningLists) {
  std::vector<TensorList> lists(inputs.size());
  std::vector<const TensorList*> pointers;
  for (size_t i = 0; i < inputs.size(); ++i) {
    lists[i].Assign({inputs[i].view(), inputs[i].view()});
    pointers.push_back(&lists[i]);
  }
  std::vector<TensorList> outputs;
  FailEachAllocation({[&] {
                        StartExecutor({.threads = 2});
                        outputs.clear();
                      },
                      [&] { return executor->Run(pointers, outputs); },
                      [&](bool succeeded) {
                        if (!succeeded) {
                          ASSERT_THAT(executor->Run(pointers, outputs), IsOk());
                        }
                        EXPECT_TRUE(Array::CopyOf(outputs[0][0]) ==
                                    expected[0]);
                      }});
}

INSTANTIATE_TEST_SUITE_P(Samples, FailedAllocationTest,
                         testing::ValuesIn(kSamples));

// From the file to the outputs, and through the state on the way.
TEST(FailedCallFromCTest, IsAnErrorWithATextAndTheExecutorThenWorks) {
  const std::vector<float> numbers = {1, -2, 3, 4};
  const weebill_tensor input = {
      WEEBILL_FLOAT32, {1, {4}}, numbers.data(), 4 * sizeof(float)};
  weebill_load_options load_options;
  weebill_load_options_init(&load_options, sizeof load_options);
  load_options.isa = "portable";
  weebill_executor_options options;
  weebill_executor_options_init(&options, sizeof options);
  options.threads = 2;
  weebill_model* model = nullptr;
  weebill_executor* executor = nullptr;
  void* state = nullptr;
  const auto load = [&] {
    return weebill_model_load(kControlSample, &load_options, &model);
  };
  const auto run = [&] {
    size_t bytes = 0;
    size_t index = 0;
    weebill_status status =
        weebill_model_new_executor(model, &options, &executor);
    if (status != WEEBILL_OK) return status;
    const weebill_entry_point* entry = weebill_executor_entry_point(executor);
    status =
        weebill_entry_point_find_input(entry, entry->inputs[0]->name, &index);
    if (status == WEEBILL_OK)
      status = weebill_executor_set_input(executor, index, &input);
    if (status == WEEBILL_OK) status = weebill_executor_run(executor);
    if (status == WEEBILL_OK)
      status = weebill_executor_save_state(executor, &state, &bytes);
    if (status == WEEBILL_OK)
      status = weebill_executor_load_state(executor, state, bytes);
    return status;
  };
  const auto as_status = [](weebill_status status) {
    return Status(static_cast<StatusCode>(status), "");
  };
  const auto expect_text = [](bool succeeded) {
    if (!succeeded) {
      EXPECT_THAT(weebill_last_error(), testing::HasSubstr("memory"));
    }
    weebill_fail(WEEBILL_INTERNAL, "");
  };
  FailEachAllocation({.call = [&] { return as_status(load()); },
                      .after =
                          [&](bool succeeded) {
                            expect_text(succeeded);
                            EXPECT_EQ(model != nullptr, succeeded);
                            weebill_model_free(model);
                          }});

  Executor oracle =
      *Model::Load(kControlSample, {.isa = Isa::kPortable})->NewExecutor();
  const std::vector<double> expected = RunFor(oracle, {Floats(numbers)});
  const auto expect_fresh = [&] {
    weebill_tensor output;
    ASSERT_EQ(weebill_executor_reset_state(executor), WEEBILL_OK);
    ASSERT_EQ(weebill_executor_set_input(executor, 0, &input), WEEBILL_OK);
    ASSERT_EQ(weebill_executor_run(executor), WEEBILL_OK);
    ASSERT_EQ(weebill_executor_output(executor, 0, &output), WEEBILL_OK);
    const auto* first = static_cast<const float*>(output.data);
    EXPECT_EQ(std::vector<double>(
                  first, first + weebill_shape_element_count(&output.shape)),
              expected);
  };
  ASSERT_EQ(load(), WEEBILL_OK);
  FailEachAllocation({.call = [&] { return as_status(run()); },
                      .after =
                          [&](bool succeeded) {
                            expect_text(succeeded);
                            if (executor != nullptr) expect_fresh();
                            weebill_executor_free(executor);
                            weebill_free(std::exchange(state, nullptr));
                          }});
  weebill_model_free(model);
}

TEST(FailedBufferTest, APictureCanBeSetAgain) {
  const Model model = NewModel(
      [](Net& net) -> ValueIds { return {net.Relu(net.Input({1, 4, 4, 3}))}; });
  const std::vector<uint8_t> white(size_t{16} * 16 * 3, 255);
  const Picture picture = {
      PixelFormat::kRgb, 16, 16, {{{white.data(), white.size()}}}};
  std::optional<Executor> executor;
  const auto set = [&] {
    return Status(
        executor->SetPicture(0, picture, {.antialias = true}).status().code(),
        "");
  };
  FailEachAllocation({[&] { executor.emplace(*model.NewExecutor()); }, set,
                      [&](bool succeeded) {
                        if (!succeeded) {
                          ASSERT_THAT(set(), IsOk());
                        }
                        EXPECT_THAT(
                            RunFor(*executor, {}),
                            testing::Each(testing::DoubleNear(1, 1e-5)));
                      }});
}

// Input 0 grows by one copy of input 1 in each run.
ValueIds GrowingCache(Net& net) {
  const ValueId cache = net.Input({kDynamic});
  const ValueId twice = net.Relu(net.Input({kDynamic}));
  return {net.Concat({cache, net.Add(twice, net.Relu(twice))}, 0),
          net.Dense(net.Reshape(twice, {1, -1, 1}), 2)};
}

TEST(FailedBufferTest, ACarriedInputSurvivesWhileBuffersShrinkAndGrow) {
  BufferPolicy eager;
  ASSERT_THAT(eager.set_shrink_after(1), IsOk());
  const Model model = NewModel(GrowingCache);
  const Array many = Noise({1000});
  const Array one = Floats({2});
  std::optional<Executor> executor;
  FailEachAllocation(
      {[&] {
         executor.emplace(*model.NewExecutor(
             {.buffer_policy = eager, .carry = {{"out0", "in0"}}}));
         executor->SetInput(1, many.view());
         executor->Run();
         executor->SetInput(1, one.view());
       },
       [&] { return executor->Run(); },
       [&](bool succeeded) {
         const std::vector<double> cache = RunFor(*executor, {});
         EXPECT_EQ(cache.size(), succeeded ? 1002 : 1001);
         EXPECT_EQ(cache.back(), 4);
       }});
}

TEST(FailedBufferTest, AListIsLeftEmptyOrWhole) {
  const Array sample = Noise({5, 3});
  const std::vector<TensorView> samples = {sample.view(), sample.view()};
  TensorList list;
  FailEachAllocation({[&] { list = TensorList(); },
                      [&] { return list.Assign(samples); },
                      [&](bool succeeded) {
                        EXPECT_EQ(list.size(), succeeded ? 2 : 0);
                        ASSERT_THAT(list.Assign(samples), IsOk());
                        EXPECT_TRUE(Array::CopyOf(list[1]) == sample);
                      }});
}

// Large buffers are mapped, and so do not pass through `operator new`.
TEST(FailedBufferTest, AFailedMappingIsAnError) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer needs the address space";
  Executor executor = NewExecutor(GrowingCache);
  const std::vector<Array> large = {Floats({1}), Noise({1 << 20})};
  rlimit before = {};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
  const rlimit tight = {MappedBytes() + (1 << 20), before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  const Result<std::vector<Array>> refused = test::Run(executor, large);
  ASSERT_EQ(setrlimit(RLIMIT_AS, &before), 0);
  EXPECT_THAT(refused, FailsWith(StatusCode::kResourceExhausted, "of memory"));
  EXPECT_THAT(test::Run(executor, large), IsOk());
}

}  // namespace
}  // namespace weebill::test
