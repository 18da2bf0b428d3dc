// Custom operators in models of each format. tests/engine/models/make.py says
// what each model computes.

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/engine/models/files.h"
#include "tests/support/net.h"
#include "weebill/convert.h"
#include "weebill/log.h"

namespace weebill::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum StatusCode;
using Outputs = std::span<const OutputTensor>;

constexpr char kName[] = "com.example.Op";

std::span<float> FloatsIn(const OutputTensor& tensor) {
  return {static_cast<float*>(tensor.data), tensor.bytes / sizeof(float)};
}

Status SameShape(const CustomCall& call, std::span<OutputType> outputs) {
  outputs[0] = {call.inputs[0].type(), call.inputs[0].shape()};
  return {};
}

Status Double(const CustomCall& call, Outputs outputs) {
  std::ranges::transform(call.inputs[0].elements<float>(),
                         FloatsIn(outputs[0]).begin(),
                         [](float x) { return 2 * x; });
  return {};
}

CustomOperator Doubling() { return {kName, SameShape, Double}; }

// Doubles, with a rule that always gives the same.
CustomOperator Giving(const OutputType& type) {
  return {kName,
          [type](const CustomCall&, std::span<OutputType> outputs) {
            outputs[0] = type;
            return Status();
          },
          Double};
}

// Keeps the positive elements, so its shape comes from data.
CustomOperator Positives() {
  static constexpr auto kIsPositive = [](float x) { return x > 0; };
  return {kName,
          [](const CustomCall& call, std::span<OutputType> outputs) {
            const TensorView& x = call.inputs[0];
            outputs[0].shape = {
                x.data() == nullptr
                    ? kDynamic
                    : std::ranges::count_if(x.elements<float>(), kIsPositive)};
            return Status();
          },
          [](const CustomCall& call, Outputs outputs) {
            std::ranges::copy_if(call.inputs[0].elements<float>(),
                                 FloatsIn(outputs[0]).begin(), kIsPositive);
            return Status();
          }};
}

Result<Model> LoadWith(const std::string& path, const CustomOperator& op) {
  return Model::Load(path, {.custom_operators = {op}});
}

// It throws if it fails.
Executor Start(const Result<Model>& model,
               const ExecutorOptions& options = {}) {
  if (!model) throw std::runtime_error(model.status().message());
  Result<Executor> executor = model->NewExecutor(options);
  if (!executor) throw std::runtime_error(executor.status().message());
  return *std::move(executor);
}

Array Rows(const std::vector<float>& values) {
  return Floats({std::ssize(values) / 2, 2}, values);
}

std::vector<double> RunOnce(const Result<Model>& model, const Array& input) {
  Executor executor = Start(model);
  return RunFor(executor, {input});
}

// The parameter is a file's ending.
class CustomTest : public testing::TestWithParam<const char*> {
 protected:
  void TearDown() override { SetLogCallback(nullptr); }

  // The model's path, and that of its conversion.
  std::vector<std::string> BothOf(const std::string& source,
                                  const CustomOperator& op) const {
    EXPECT_THAT(Convert(source, converted, {{.custom_operators = {op}}}),
                IsOk());
    return {source, converted};
  }

  const std::string path = ModelFile(std::string("custom.") + GetParam());
  const ScratchFolder folder;
  const std::string converted = folder.path() + "/custom.wbm";
};

INSTANTIATE_TEST_SUITE_P(, CustomTest, testing::Values("onnx", "tflite"),
                         [](const auto& info) { return info.param; });

TEST_P(CustomTest, OneThatIsNotRegisteredIsNamed) {
  for (const std::string& file : BothOf(path, Doubling())) {
    const Result<Model> model = LoadWith(file, {"other", SameShape, Double});
    EXPECT_THAT(model, FailsWith(kUnsupported, kName));
    EXPECT_THAT(model, FailsWith(kUnsupported, "register a custom operator"));
  }
}

TEST_P(CustomTest, ACopiedExtentStaysTheInputs) {
  for (const std::string& file : BothOf(path, Doubling())) {
    for (const Isa isa : {Isa::kReference, Isa::kPortable}) {
      const Result<Model> model =
          Model::Load(file, {.isa = isa, .custom_operators = {Doubling()}});
      Executor executor = Start(model);
      EXPECT_EQ(model->outputs()[0].shape[0].expression,
                model->inputs()[0].shape[0].expression);
      EXPECT_THAT(OperatorsOf(*model), testing::Contains(kName));
      EXPECT_THAT(RunFor(executor, {Rows({1, 2})}), ElementsAre(-1, -3));
      EXPECT_THAT(RunFor(executor, {Rows({})}), IsEmpty());
      EXPECT_THAT(RunFor(executor, {Rows({1, 2, 3, 4})}),
                  ElementsAre(-1, -3, -5, -7));
    }
  }
}

TEST_P(CustomTest, SeesAttributes) {
  CustomOperator op = Doubling();
  std::vector<Attribute> seen;
  op.run = [&](const CustomCall& call, Outputs outputs) {
    seen.assign(call.attributes.begin(), call.attributes.end());
    return Double(call, outputs);
  };
  const auto none = IsEmpty();
  for (const std::string& file : BothOf(path, op)) {
    seen.clear();
    RunOnce(LoadWith(file, op), Rows({1, 2}));
    EXPECT_THAT(
        seen,
        ElementsAre(FieldsAre("axes", ElementsAre(1, -2, 1LL << 40), none, ""),
                    FieldsAre("depth", ElementsAre(7), none, ""),
                    FieldsAre("factor", none, ElementsAre(2.5), ""),
                    FieldsAre("mode", none, none, "fast"),
                    FieldsAre("weights", none, ElementsAre(0.5, -1.5), "")));
  }
}

TEST_P(CustomTest, HasSeveralInputsAndOutputs) {
  const CustomOperator op = {
      kName,
      [](const CustomCall& call, std::span<OutputType> outputs) {
        EXPECT_EQ(call.inputs[1].shape(), Shape({0}));
        // A constant has its data even at load.
        const auto sizes = call.inputs[2].elements<int32_t>();
        outputs[1] = {ElementType::kInt32, {sizes[0], sizes[1]}};
        return SameShape(call, outputs);
      },
      [](const CustomCall& call, Outputs outputs) {
        auto* numbers = static_cast<int32_t*>(outputs[1].data);
        std::iota(numbers, numbers + outputs[1].shape.element_count(), 5);
        return Double(call, outputs);
      }};
  const std::string ports = std::string("custom_ports.") + GetParam();
  for (const std::string& file : BothOf(ModelFile(ports), op)) {
    Executor executor = Start(LoadWith(file, op));
    EXPECT_EQ(executor.entry_point().outputs[1].shape[0].size, 3);
    EXPECT_THAT(RunFor(executor, {Rows({1, 2})}), ElementsAre(2, 4));
    EXPECT_THAT(Array::CopyOf(*executor.Output(1)).values(),
                ElementsAre(5, 6, 7));
  }
}

TEST_P(CustomTest, AMultipleOfAnExtentIsFoundInTheRun) {
  CustomOperator op = Doubling();
  op.shape_rule = [](const CustomCall& call, std::span<OutputType> outputs) {
    outputs[0].shape = {2 * call.inputs[0].shape()[0]};
    return Status();
  };
  Executor executor = Start(LoadWith(path, op));
  EXPECT_THAT(RunFor(executor, {Rows({1, 2})}), ElementsAre(-1, -3));
  EXPECT_EQ(RunFor(executor, {Rows({1, 2, 3, 4})}).size(), 4);
  EXPECT_EQ(executor.Output(0)->shape(), Shape({4}));
}

TEST_P(CustomTest, AShapeMayComeFromData) {
  for (const std::string& file : BothOf(path, Positives())) {
    const Result<Model> model = LoadWith(file, Positives());
    Executor executor = Start(model);
    EXPECT_THAT(RunFor(executor, {Rows({-1, 2, -3, -4})}),
                ElementsAre(2, 4, 5));
    EXPECT_THAT(RunFor(executor, {Rows({1, 2, 3, 4})}), IsEmpty());
    EXPECT_THAT(RunFor(executor, {Rows({})}), IsEmpty());
    EXPECT_THAT(RunFor(executor, {Rows({1, -2, 3, 4})}), ElementsAre(3));
    EXPECT_THAT(model->NewExecutor(
                    {.largest_shapes = {{"x", {2, 2}}}, .realtime = true}),
                FailsWith(kUnsupported, "takes a size from data"));
  }
}

TEST_P(CustomTest, AFailedRunLeavesTheExecutorUsable) {
  std::function<Status()> trouble;
  for (const bool in_rule : {false, true}) {
    trouble = [] { return Status(); };
    const CustomOperator op = {
        kName,
        [&](const CustomCall& call, std::span<OutputType> outputs) {
          SameShape(call, outputs);
          return in_rule ? trouble() : Status();
        },
        [&](const CustomCall& call, Outputs outputs) {
          Double(call, outputs);
          return in_rule ? Status() : trouble();
        }};
    Executor executor = Start(LoadWith(path, op), {.threads = 2});
    const auto expect = [&](std::function<Status()> now, StatusCode code,
                            const std::string& text) {
      std::swap(trouble, now);
      const std::string message = std::string("the ") +
                                  (in_rule ? "shape rule" : "run function") +
                                  " of 'com.example.Op': " + text;
      EXPECT_THAT(test::Run(executor, {Rows({1, 2})}),
                  FailsWith(code, message));
      if (in_rule) {
        EXPECT_THAT(LoadWith(path, op), FailsWith(code, message));
      }
      std::swap(trouble, now);
      EXPECT_THAT(RunFor(executor, {Rows({1, 2})}), ElementsAre(-1, -3));
    };
    expect([] { return Status(kNotFound, "no table"); }, kNotFound, "no table");
    expect([]() -> Status { throw std::logic_error("bug"); }, kInternal, "bug");
    expect([]() -> Status { throw std::bad_alloc(); }, kResourceExhausted,
           "out of memory");
    // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
    expect([]() -> Status { throw 1; }, kInternal, "an exception");
  }
}

TEST_P(CustomTest, AnImpossibleOutputFailsTheLoad) {
  EXPECT_THAT(LoadWith(path, Giving({ElementType::kInt4})),
              FailsWith(kInvalidArgument, "int4"));
  EXPECT_THAT(LoadWith(path, Giving({.shape = {1, 1, 1, 1, 1, 1, 1, 1, 1}})),
              FailsWith(kInvalidArgument, "more than 8 axes"));
  EXPECT_FALSE(LoadWith(path, Giving({.shape = {INT64_MAX, 2}})).ok());
}

TEST_P(CustomTest, ARuleThatChangesItsMindNeverReachesTheRunFunction) {
  OutputType given;
  const CustomOperator op = {
      kName,
      [&](const CustomCall&, std::span<OutputType> outputs) {
        outputs[0] = given;
        return Status();
      },
      [](const CustomCall&, Outputs) { return Status(kInternal, "it ran"); }};
  const auto run = [&](const Shape& at_load, const OutputType& in_run) {
    given = {.shape = at_load};
    Executor executor = Start(LoadWith(path, op));
    given = in_run;
    return test::Run(executor, {Rows({1, 2})});
  };
  EXPECT_THAT(run({2}, {.shape = {3}}),
              FailsWith(kInvalidArgument, "but gave float32[2] before"));
  EXPECT_THAT(run({2}, {ElementType::kInt64, {2}}),
              FailsWith(kInvalidArgument, "gives int64[2]"));
  EXPECT_THAT(run({kDynamic}, {.shape = {2, 2}}),
              FailsWith(kInvalidArgument, "another rank"));
  EXPECT_THAT(run({kDynamic}, {.shape = {kDynamic}}),
              FailsWith(kInvalidArgument, "negative extent"));
  EXPECT_THAT(run({kDynamic, 4}, {.shape = {1 << 30, 4}}),
              FailsWith(kResourceExhausted, "limit"));
}

TEST_P(CustomTest, AConvertedFileNeedsTheRuleThatMadeIt) {
  BothOf(path, Doubling());
  EXPECT_THAT(LoadWith(converted, Positives()),
              FailsWith(kInvalidArgument, "convert it again"));
}

TEST_P(CustomTest, TheCacheKeepsNoFunctionAndFollowsANewRule) {
  std::string log;
  SetLogCallback([&](LogLevel, const std::string& line) { log += line; });
  const auto run = [&](const CustomOperator& op, const char* news) {
    log.clear();
    const Result<Model> model = Model::Load(
        path, {.cache_dir = folder.path(), .custom_operators = {op}});
    EXPECT_THAT(log, HasSubstr(news));
    return RunOnce(model, Rows({-1, 2}));
  };
  const CustomOperator zeroing = {kName, SameShape,
                                  [](const CustomCall&, Outputs outputs) {
                                    std::ranges::fill(FloatsIn(outputs[0]), 0);
                                    return Status();
                                  }};
  EXPECT_THAT(run(Doubling(), "wrote the model"), ElementsAre(3, -3));
  EXPECT_THAT(run(zeroing, "read the model"), ElementsAre(1, 1));
  EXPECT_THAT(run(Positives(), "wrote the model"), ElementsAre(2));
  EXPECT_THAT(run(Positives(), "read the model"), ElementsAre(2));
  EXPECT_THAT(Model::Load(path, {.cache_dir = folder.path()}),
              FailsWith(kUnsupported, kName));
}

TEST_P(CustomTest, RunsOnAListOfSamplesOverThreads) {
  std::vector<Array> arrays;
  std::vector<TensorView> views;
  for (int rows = 0; rows < 40; ++rows) {
    arrays.push_back(Rows(std::vector<float>(2 * rows, -rows)));
    views.push_back(arrays.back().view());
  }
  TensorList samples;
  ASSERT_THAT(samples.Assign(views), IsOk());
  std::vector<TensorList> results;
  Executor executor = Start(LoadWith(path, Positives()), {.threads = 3});
  ASSERT_THAT(executor.Run({&samples}, results), IsOk());
  for (int rows = 0; rows < 40; ++rows) {
    EXPECT_EQ(Array::CopyOf(results[0][rows]).values(),
              std::vector<double>(2 * rows, rows + 1));
  }
}

TEST(CustomOperatorTest, NeedsBothFunctionsAndANameOfItsOwn) {
  const std::string path = ModelFile("sums.onnx");
  for (const CustomOperator& op : {CustomOperator{"", SameShape, Double},
                                   {kName, nullptr, Double},
                                   {kName, SameShape, nullptr}}) {
    EXPECT_THAT(LoadWith(path, op), FailsWith(kInvalidArgument, "needs a"));
  }
  EXPECT_THAT(Model::Load(path, {.custom_operators = {Doubling(), Doubling()}}),
              FailsWith(kInvalidArgument, "registered twice"));
}

TEST(CustomOperatorTest, ItsFunctionsLastAsLongAsAnExecutor) {
  auto token = std::make_shared<int>();
  const std::weak_ptr<int> watch = token;
  std::optional<Executor> executor = Start(LoadWith(
      ModelFile("custom.onnx"),
      {kName, SameShape,
       [token = std::move(token)](const CustomCall& call, Outputs outputs) {
         return Double(call, outputs);
       }}));
  EXPECT_FALSE(watch.expired());
  executor.reset();
  EXPECT_TRUE(watch.expired());
}

TEST(CustomOperatorTest, SeesStoredNumbersAndTheirScales) {
  const CustomOperator op = {
      kName, SameShape, [](const CustomCall& call, Outputs outputs) {
        EXPECT_THAT(Array::CopyOf(call.inputs[0]).values(),
                    ElementsAre(98, 100, 140));
        EXPECT_THAT(call.input_scales[0], FieldsAre(0.5, 100));
        EXPECT_THAT(call.output_scales[0], FieldsAre(0.25, 10));
        EXPECT_EQ(call.options.size(), 3);
        EXPECT_TRUE(call.attributes.empty());
        std::memcpy(outputs[0].data, call.inputs[0].data(), outputs[0].bytes);
        return Status();
      }};
  const std::string path = ModelFile("custom_quantized.tflite");
  const ScratchFolder folder;
  for (const std::string& cache : {std::string(), folder.path()}) {
    const Result<Model> model =
        Model::Load(path, {.cache_dir = cache, .custom_operators = {op}});
    EXPECT_THAT(RunOnce(model, Floats({-1, 0, 20})),
                ElementsAre(22, 22.5, 32.5));
    EXPECT_THAT(model->cache_status(), IsOk());
  }
  EXPECT_THAT(LoadWith(path, Giving({ElementType::kFloat32, {3}})),
              FailsWith(kInvalidArgument, "uint8"));
}

TEST(CustomOperatorTest, SeesTheFilesOwnLayout) {
  CustomOperator op = Doubling();
  op.run = [](const CustomCall& call, Outputs outputs) {
    EXPECT_EQ(call.inputs[0].shape(), Shape({1, 2, 1, 3}));
    const std::span<const float> x = call.inputs[0].elements<float>();
    std::partial_sum(x.begin(), x.end(), FloatsIn(outputs[0]).begin());
    return Status();
  };
  EXPECT_THAT(RunOnce(LoadWith(ModelFile("custom_nchw.onnx"), op),
                      Floats({1, 2, 1, 3}, {1, 2, 3, 4, 5, 6})),
              ElementsAre(16, 18, 21, 4, 9, 15));
}

TEST(CustomOperatorTest, IsNotFoldedAtLoad) {
  int runs = 0;
  CustomOperator op = Doubling();
  op.run = [&](const CustomCall& call, Outputs outputs) {
    ++runs;
    return Double(call, outputs);
  };
  Executor executor = Start(LoadWith(ModelFile("custom_constant.onnx"), op));
  for (int run = 1; run <= 2; ++run) {
    EXPECT_THAT(RunFor(executor, {}), ElementsAre(2, 4));
    EXPECT_EQ(runs, run);
  }
}

TEST(CustomOperatorTest, TakesThePlaceOfTheFilesOwnFunction) {
  const std::string path = ModelFile("custom_function.onnx");
  EXPECT_THAT(RunOnce(Model::Load(path), Rows({1, 2})), ElementsAre(-1, -2));
  EXPECT_THAT(RunOnce(LoadWith(path, Doubling()), Rows({1, 2})),
              ElementsAre(2, 4));
}

TEST(CustomOperatorTest, RunsInALoopThatCanBeCancelled) {
  std::optional<Executor> executor;
  float last = 0;
  const CustomOperator op = {kName, SameShape,
                             [&](const CustomCall& call, Outputs outputs) {
                               last = call.inputs[0].elements<float>()[0] +
                                      call.inputs[1].elements<float>()[0];
                               FloatsIn(outputs[0])[0] = last;
                               if (last == 10) executor->Cancel();
                               return Status();
                             }};
  executor = Start(LoadWith(ModelFile("custom_loop.onnx"), op));
  const auto steps = [](int64_t count) {
    return Array::Of(graph::ElementType::kInt64, {}, std::vector{count});
  };
  EXPECT_THAT(test::Run(*executor, {steps(1000)}),
              FailsWith(kCancelled, "cancelled"));
  EXPECT_EQ(last, 10);
  EXPECT_THAT(RunFor(*executor, {steps(4)}), ElementsAre(4));
}

TEST(CustomOperatorTest, WhatCannotReachOneIsRefused) {
  EXPECT_THAT(LoadWith(ModelFile("custom_tensor_attribute.onnx"), Doubling()),
              FailsWith(kUnsupported, "the attribute 'table'"));
  EXPECT_THAT(LoadWith(ModelFile("custom_too_wide.onnx"), Doubling()),
              FailsWith(kUnsupported, "up to 32"));
}

}  // namespace
}  // namespace weebill::test
