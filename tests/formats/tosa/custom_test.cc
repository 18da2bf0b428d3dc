// CUSTOM needs an app's functions, which the runner does not have.

#include <algorithm>
#include <span>
#include <vector>

#include "schema/tosa/graph_generated.h"
#include "tests/support/net.h"
#include "weebill/model.h"

namespace weebill::test {
namespace {

namespace fb = schema::tosa;

// y = com.example.Times(x), for two floats, with the one option byte 3.
Result<Model> LoadTimes(const LoadOptions& options) {
  flatbuffers::FlatBufferBuilder out;
  const std::vector<int> shape = {2};
  const std::vector<uint8_t> factor = {3};
  const std::vector inputs = {out.CreateString("x")};
  const std::vector outputs = {out.CreateString("y")};
  const std::vector tensors = {
      fb::CreateTensorDirect(out, "x", &shape, fb::DType::FP32),
      fb::CreateTensorDirect(out, "y", &shape, fb::DType::FP32)};
  const std::vector operators = {fb::CreateOperatorDirect(
      out, fb::Op::CUSTOM, fb::Attribute::CUSTOM,
      fb::CreateCustomDirect(out, "Times", "com.example", &factor).Union(),
      &inputs, &outputs)};
  const std::vector blocks = {fb::CreateBlockDirect(
      out, "main", &operators, &tensors, &inputs, &outputs)};
  const std::vector regions = {fb::CreateRegionDirect(out, "main", &blocks)};
  fb::FinishGraphBuffer(
      out,
      fb::CreateGraphDirect(out, fb::CreateVersion(out, 1, 0, 0), &regions));
  return Model::Load(
      std::as_bytes(std::span(out.GetBufferPointer(), out.GetSize())), options);
}

LoadOptions WithTimes(const Shape& result) {
  const auto rule = [result](const CustomCall&, std::span<OutputType> outputs) {
    outputs[0].shape = result;
    return Status();
  };
  const auto run = [](const CustomCall& call,
                      std::span<const OutputTensor> outputs) {
    const int factor = std::to_integer<int>(call.options[0]);
    std::ranges::transform(call.inputs[0].elements<float>(),
                           static_cast<float*>(outputs[0].data),
                           [&](float x) { return x * factor; });
    return Status();
  };
  return {.custom_operators = {{"com.example.Times", rule, run}}};
}

TEST(TosaCustom, RunsTheAppsOperatorWithItsAttributes) {
  const Result<Model> model = LoadTimes(WithTimes({2}));
  ASSERT_THAT(model, IsOk());
  Executor executor = *model->NewExecutor();
  const std::vector<float> x = {1, -2};
  ASSERT_THAT(executor.SetInput("x", {x, {2}}), IsOk());
  ASSERT_THAT(executor.Run(), IsOk());
  const std::span<const float> y = executor.Output("y")->elements<float>();
  EXPECT_THAT(std::vector(y.begin(), y.end()), testing::ElementsAre(3, -6));
}

TEST(TosaCustom, MustBeRegistered) {
  EXPECT_THAT(LoadTimes({}),
              FailsWith(StatusCode::kUnsupported,
                        "'com.example.Times' is not supported; an app can"));
}

TEST(TosaCustom, MustGiveTheDeclaredShape) {
  EXPECT_THAT(LoadTimes(WithTimes({3})),
              FailsWith(StatusCode::kInvalidArgument, "but is declared as"));
}

}  // namespace
}  // namespace weebill::test
