// These run from the project's root, on its own models.

#include <cstdio>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "tests/engine/allocations.h"
#include "tests/engine/samples.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

constexpr char kModel[] = "models/fashion_f32.tflite";

std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// The model is gone before the run, so the executor must keep it alive.
std::vector<double> Scores(Result<Model> model) {
  EXPECT_THAT(model, IsOk());
  if (!model.ok()) return {};
  const std::vector<Array> inputs = InputsFor(*model, 1);
  Executor executor = *model->NewExecutor();
  model = Status();
  return RunFor(executor, inputs);
}

TEST(LoadTest, APathBytesAndPartOfAFileGiveOneResult) {
  const std::vector<double> expected = Scores(Model::Load(kModel));
  ASSERT_EQ(expected.size(), 10);
  const std::string contents = ReadFile(kModel);
  for (const size_t offset : {0, 1, 4, 5000}) {
    const std::string padded = std::string(offset, 'x') + contents + "trailer";
    const auto bytes =
        std::as_bytes(std::span(padded)).subspan(offset, contents.size());
    EXPECT_EQ(Scores(Model::Load(bytes)), expected);

    std::FILE* file = std::tmpfile();
    ASSERT_EQ(std::fwrite(padded.data(), 1, padded.size(), file),
              padded.size());
    ASSERT_EQ(std::fflush(file), 0);
    const auto start = static_cast<int64_t>(offset);
    const auto length = static_cast<int64_t>(contents.size());
    EXPECT_THAT(Model::Load(fileno(file), start, length + 8),
                FailsWith(StatusCode::kInvalidArgument, "do not lie within"));
    Result<Model> model = Model::Load(fileno(file), start, length);
    std::fclose(file);
    EXPECT_EQ(Scores(std::move(model)), expected);
  }
}

TEST(LoadTest, WhatIsNoModelIsNamed) {
  EXPECT_THAT(Model::Load("models/none.tflite"),
              FailsWith(StatusCode::kNotFound, "none.tflite"));
  EXPECT_THAT(Model::Load("models"),
              FailsWith(StatusCode::kInvalidArgument, "folder"));
  EXPECT_THAT(Model::Load(std::span<const std::byte>()),
              FailsWith(StatusCode::kInvalidArgument, "empty"));
}

Status LoadAndRun(const char* path, const Limits& limits) {
  const Result<Model> model = Model::Load(path, {.limits = limits});
  if (!model.ok()) return model.status();
  Result<Executor> executor = model->NewExecutor();
  if (!executor.ok()) return executor.status();
  return Run(*executor, InputsFor(*model, 4)).status();
}

TEST(LoadTest, LimitsAreKeptInEveryFormat) {
  const auto past = [](const char* text) {
    return FailsWith(StatusCode::kResourceExhausted, text);
  };
  for (const char* path : kSamples) {
    SCOPED_TRACE(path);
    EXPECT_THAT(LoadAndRun(path, {.max_nodes = 3}), past("3 nodes"));
    EXPECT_THAT(LoadAndRun(path, {.max_memory_bytes = 20}), past(" 20"));
  }
  for (const char* path : {kControlSample, kTosaSample, kLoopSample}) {
    SCOPED_TRACE(path);
    EXPECT_THAT(LoadAndRun(path, {.max_nesting = 0}), past("nested"));
  }
  EXPECT_THAT(LoadAndRun("tests/formats/native/version1/float16.wbm",
                         {.max_folded_bytes = 2}),
              past("of 2 bytes"));
  for (const char* path : {kModel, kDecoderSample, kTosaSample}) {
    // With its inputs fixed, a model folds.
    const Model model = *Model::Load(path);
    const std::vector<Array> inputs = InputsFor(model, 1);
    LoadOptions options = {.limits = {.max_folded_bytes = 2}};
    for (size_t i = 0; i < inputs.size(); ++i) {
      options.constants.emplace(model.inputs()[i].name, inputs[i].view());
    }
    EXPECT_THAT(Model::Load(path, options), past("of 2 bytes")) << path;
  }
  EXPECT_THAT(Model::Load(kModel, {.limits = {.max_memory_bytes = 1000}}),
              FailsWith(StatusCode::kResourceExhausted, "limit of 1000"));
}

TEST(LoadTest, ASecondRunAllocatesNothing) {
  for (const char* path : {kModel, "models/fashion_int8.tflite"}) {
    const Model model = *Model::Load(path, {.float_inputs = true});
    const std::vector<Array> inputs = InputsFor(model, 1);
    for (const int threads : {1, 2}) {
      Executor executor = *model.NewExecutor({.threads = threads});
      RunFor(executor, inputs);
      bool ok = false;
      EXPECT_EQ(CountAllocations([&] { ok = executor.Run().ok(); }), 0);
      EXPECT_TRUE(ok);
    }
  }
}

}  // namespace
}  // namespace weebill::test
