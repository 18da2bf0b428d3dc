// What C adds to custom operators. tests/engine/custom/ has the rest.

#include <cstring>
#include <functional>
#include <span>

#include "tests/engine/allocations.h"
#include "tests/engine/c/calls.h"

namespace weebill::test::c {
namespace {

using testing::ElementsAre;

// Its operator starts as one that doubles, and a test may replace either part.
class CCustomTest : public testing::Test {
 protected:
  void SetUp() override {
    op.name = "com.example.Op";
    op.user_data = this;
    op.shape_rule = [](void* self, const weebill_custom_call* call,
                       weebill_output_type* outputs) {
      return static_cast<CCustomTest*>(self)->rule(*call, outputs);
    };
    op.run = [](void* self, const weebill_custom_call* call,
                const weebill_output_tensor* outputs) {
      return static_cast<CCustomTest*>(self)->run(*call, outputs);
    };
    options.custom_operators = &op;
    options.custom_operator_count = 1;
  }

  // With the matrix [[1, 2]] bound.
  ExecutorHandle StartOn(const char* name,
                         const weebill_executor_options* how = nullptr) {
    ExecutorHandle executor = Start(Load(ModelFile(name), &options), how);
    const weebill_tensor x = {WEEBILL_FLOAT32, {2, {1, 2}}, row.data(), 8};
    Must(weebill_executor_set_input(executor.get(), 0, &x));
    return executor;
  }

  std::function<weebill_status(const weebill_custom_call&,
                               weebill_output_type*)>
      rule = [](const auto& call, auto* outputs) {
        outputs[0] = {call.inputs[0].type, call.inputs[0].shape};
        return WEEBILL_OK;
      };
  std::function<weebill_status(const weebill_custom_call&,
                               const weebill_output_tensor*)>
      run = [](const auto& call, auto* outputs) {
        const auto* x = static_cast<const float*>(call.inputs[0].data);
        for (size_t i = 0; i < outputs[0].bytes / sizeof(float); ++i) {
          static_cast<float*>(outputs[0].data)[i] = 2 * x[i];
        }
        return WEEBILL_OK;
      };
  const std::vector<float> row = {1, 2};
  weebill_custom_operator op = Started(weebill_custom_operator_init);
  weebill_load_options options = Started(weebill_load_options_init);
};

TEST_F(CCustomTest, SeesAttributes) {
  run = [doubling = run](const weebill_custom_call& call, auto* outputs) {
    EXPECT_EQ(call.struct_size, sizeof call);
    std::vector<std::string> seen;
    for (const weebill_attribute& each :
         std::span(call.attributes, call.attribute_count)) {
      EXPECT_EQ(each.text[each.text_bytes], 0);
      seen.push_back(testing::PrintToString(
          std::tuple(std::string(each.name),
                     std::vector(each.ints, each.ints + each.int_count),
                     std::vector(each.floats, each.floats + each.float_count),
                     std::string(each.text))));
    }
    EXPECT_THAT(seen,
                ElementsAre(R"(("axes", { 1, -2, 1099511627776 }, {}, ""))",
                            R"(("depth", { 7 }, {}, ""))",
                            R"(("factor", {}, { 2.5 }, ""))",
                            R"(("mode", {}, {}, "fast"))",
                            R"(("weights", {}, { 0.5, -1.5 }, ""))"));
    return doubling(call, outputs);
  };
  for (const char* name : {"custom.onnx", "custom.tflite"}) {
    EXPECT_THAT(RunOn(StartOn(name), {}), ElementsAre(-1, -3));
  }
}

TEST_F(CCustomTest, SeesScalesAndOptions) {
  run = [](const weebill_custom_call& call, auto* outputs) {
    EXPECT_EQ(
        std::string(static_cast<const char*>(call.options), call.options_bytes),
        std::string("a\0c", 3));
    EXPECT_THAT(call.input_scales[0], testing::FieldsAre(0.5, 100));
    EXPECT_THAT(call.output_scales[0], testing::FieldsAre(0.25, 10));
    EXPECT_EQ(outputs[0].type, WEEBILL_UINT8);
    std::memcpy(outputs[0].data, call.inputs[0].data, outputs[0].bytes);
    return WEEBILL_OK;
  };
  const ModelHandle model =
      Load(ModelFile("custom_quantized.tflite"), &options);
  EXPECT_THAT(RunOn(Start(model), {{-1, 0, 20}}), ElementsAre(22, 22.5, 32.5));
}

TEST_F(CCustomTest, HasSeveralInputsAndOutputs) {
  rule = [](const weebill_custom_call& call, auto* outputs) {
    EXPECT_EQ(call.input_count, 3);
    EXPECT_EQ(call.output_count, 2);
    EXPECT_THAT(ExtentsOf(call.inputs[1].shape), ElementsAre(0));
    const int64_t rows = call.inputs[0].shape.extents[0];
    outputs[0] = {WEEBILL_FLOAT32,
                  {1, {rows < 0 ? int64_t{WEEBILL_DYNAMIC} : 2 * rows}}};
    outputs[1] = {WEEBILL_INT32, {0}};
    return WEEBILL_OK;
  };
  run = [doubling = run](const weebill_custom_call& call, auto* outputs) {
    std::memcpy(outputs[1].data, call.inputs[2].data, outputs[1].bytes);
    return doubling(call, outputs);
  };
  const ExecutorHandle executor = StartOn("custom_ports.onnx");
  EXPECT_THAT(RunOn(executor, {}), ElementsAre(2, 4));
  EXPECT_EQ(*static_cast<const int32_t*>(OutputOf(executor, 1).data), 3);
}

TEST_F(CCustomTest, AnInputOutlivesTheQuestionOfAShape) {
  rule = [](const weebill_custom_call& call, auto* outputs) {
    outputs[0] = {WEEBILL_FLOAT32, call.inputs[0].shape};
    if (call.inputs[0].data == nullptr) {
      outputs[0].shape.extents[0] = WEEBILL_DYNAMIC;
    }
    return WEEBILL_OK;
  };
  const ExecutorHandle executor = StartOn("custom.onnx");
  EXPECT_THAT(RunOn(executor, {}), ElementsAre(-1, -3));
  EXPECT_GT(UsageOf(executor).crossing_bytes, 0);
}

TEST_F(CCustomTest, AFailureKeepsItsStatusAndText) {
  const ExecutorHandle executor = StartOn("custom.onnx");
  const auto doubling = run;
  run = [](auto&, auto*) {
    return weebill_fail(WEEBILL_UNSUPPORTED, "no GPU");
  };
  EXPECT_THAT(weebill_executor_run(executor.get()),
              Fails(WEEBILL_UNSUPPORTED,
                    "the run function of 'com.example.Op': no GPU"));
  run = [](auto&, auto*) { return WEEBILL_NOT_FOUND; };
  EXPECT_THAT(weebill_executor_run(executor.get()),
              Fails(WEEBILL_NOT_FOUND, "it returned the status 2"));
  run = [](auto&, auto*) { return -1; };
  EXPECT_THAT(weebill_executor_run(executor.get()),
              Fails(WEEBILL_INTERNAL, "it returned the status -1"));
  run = [&](auto&, auto*) {
    const weebill_status status = weebill_executor_run(executor.get());
    return weebill_fail(status, weebill_last_error());
  };
  EXPECT_THAT(weebill_executor_run(executor.get()),
              Fails(WEEBILL_BUSY, "'com.example.Op': the executor is busy"));
  run = doubling;
  EXPECT_THAT(RunOn(executor, {}), ElementsAre(-1, -3));
}

TEST_F(CCustomTest, AWrongRuleFailsTheLoad) {
  const auto load_with = [&](weebill_output_type type) {
    rule = [type](auto&, auto* outputs) {
      outputs[0] = type;
      return WEEBILL_OK;
    };
    return TryLoad(ModelFile("custom.onnx"), &options);
  };
  EXPECT_THAT(load_with({WEEBILL_FLOAT32, {9}}), IsInvalid("rank 9"));
  EXPECT_THAT(load_with({256, {0}}), IsInvalid("the type unknown"));
  rule = [](auto&, auto*) { return weebill_fail(WEEBILL_UNSUPPORTED, "odd"); };
  EXPECT_THAT(
      TryLoad(ModelFile("custom.onnx"), &options),
      Fails(WEEBILL_UNSUPPORTED, "the shape rule of 'com.example.Op': odd"));
  op.run = nullptr;
  EXPECT_THAT(TryLoad(ModelFile("custom.onnx"), &options),
              IsInvalid("a run function"));
  op.name = nullptr;
  EXPECT_THAT(TryLoad(ModelFile("custom.onnx"), &options),
              IsInvalid("`name` is null"));
}

TEST_F(CCustomTest, RunsInRealTime) {
  const weebill_named_shape largest = {"x", {2, {4, 2}}};
  auto how = Started(weebill_executor_options_init);
  how.realtime = true;
  how.largest_shapes = &largest;
  how.largest_shape_count = 1;
  const ExecutorHandle executor = StartOn("custom.onnx", &how);
  EXPECT_EQ(CountAllocations([&] { weebill_executor_run(executor.get()); }), 0);
  EXPECT_THAT(FloatsOf(OutputOf(executor, 0)), ElementsAre(-1, -3));
}

}  // namespace
}  // namespace weebill::test::c
