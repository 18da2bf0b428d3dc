// The Python tests check this model against ONNX Runtime.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <span>
#include <vector>

#include "weebill/model.h"

namespace weebill {
namespace {

using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

// Feeds the tokens in pieces of these lengths, and returns all their logits.
std::vector<float> Decode(Executor& executor, std::span<const int64_t> tokens,
                          const std::vector<int64_t>& lengths) {
  std::vector<float> logits;
  for (const int64_t length : lengths) {
    EXPECT_TRUE(executor.SetInput("tokens", {tokens, {1, length}}).ok());
    const Status status = executor.Run();
    EXPECT_TRUE(status.ok()) << status.message();
    const auto piece = executor.Output("logits")->elements<float>();
    logits.insert(logits.end(), piece.begin(), piece.end());
    tokens = tokens.subspan(length);
  }
  return logits;
}

TEST(OnnxDecoder, CacheStartsEmptyAndGrows) {
  const Result<Model> model =
      Model::Load("tests/formats/onnx/decoder/decoder.onnx");
  ASSERT_TRUE(model.ok()) << model.status().message();
  Result<Executor> executor = model->NewExecutor(
      {.carry = {{"keys", "past_keys"}, {"values", "past_values"}}});
  ASSERT_TRUE(executor.ok());
  const std::vector<int64_t> tokens = {3, 1, 4, 1, 5, 9, 2, 6};
  const std::vector<float> at_once = Decode(*executor, tokens, {8});

  ASSERT_TRUE(executor->ResetState().ok());
  EXPECT_THAT(Decode(*executor, tokens, {3, 1, 1, 2, 1}),
              Pointwise(FloatNear(1e-5), at_once));
  EXPECT_EQ(executor->Output("keys")->shape(), Shape({1, 2, 8, 4}));

  // The empty cache takes its batch from the tokens.
  ASSERT_TRUE(executor->ResetState().ok());
  ASSERT_TRUE(executor->SetInput("tokens", {tokens, {4, 2}}).ok());
  ASSERT_TRUE(executor->Run().ok());
  EXPECT_EQ(executor->Output("keys")->shape(), Shape({4, 2, 2, 4}));
}

TEST(OnnxExternalData, NeedsAPath) {
  // A graph whose output "w" is a float in the file "f".
  constexpr char kFile[] =
      "\x08\x08\x42\x02\x10\x0d\x3a\x1d\x62\x03\x0a\x01w"
      "\x2a\x16\x10\x01\x42\x01w\x70\x01\x6a\x0d\x0a\x08location\x12\x01"
      "f";
  const Result<Model> model =
      Model::Load(std::as_bytes(std::span(kFile, sizeof(kFile) - 1)));
  EXPECT_THAT(model.status().message(), HasSubstr("loaded by its path"));
}

}  // namespace
}  // namespace weebill
