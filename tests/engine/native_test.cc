// What the runner cannot reach of .wbm files. These run from the project's
// root.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "weebill/convert.h"
#include "weebill/model.h"

namespace weebill::test {
namespace {

std::string ContentsOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string Frozen(const std::string& name) {
  return ContentsOf("tests/formats/native/version1/" + name + ".wbm");
}

std::span<const std::byte> BytesOf(const std::string& text) {
  return std::as_bytes(std::span(text));
}

// The bytes of the first output, for inputs of small numbers. Dynamic extents
// are 2.
Result<std::string> FirstOutput(const Result<Model>& model) {
  if (!model) return model.status();
  Result<Executor> executor =
      model->NewExecutor({.timeout = std::chrono::milliseconds(200)});
  if (!executor) return executor.status();
  const std::vector<float> floats(4096, 0.25F);
  const std::vector<int64_t> zeros(floats.size() / 2);
  for (size_t i = 0; i < model->inputs().size(); ++i) {
    const TensorInfo& input = model->inputs()[i];
    std::vector<int64_t> shape;
    shape.reserve(input.shape.size());
    for (const Dimension& dimension : input.shape) {
      shape.push_back(dimension.is_dynamic() ? 2 : dimension.size);
    }
    const void* data = zeros.data();
    if (input.type != ElementType::kInt32) data = floats.data();
    const Status status = executor->SetInput(
        i, {input.type, shape, data, floats.size() * sizeof(float)});
    if (!status.ok()) return status;
  }
  if (Status status = executor->Run(); !status.ok()) return status;
  const Result<TensorView> output = executor->Output(0);
  if (!output) return output.status();
  EXPECT_EQ(output->bytes(),
            ElementSize(output->type()) * output->shape().element_count());
  return std::string(static_cast<const char*>(output->data()), output->bytes());
}

std::string GoodOutput(const Result<Model>& model) {
  const Result<std::string> output = FirstOutput(model);
  EXPECT_TRUE(output.ok()) << output.status().message();
  return output ? *output : "";
}

class NativeTest : public testing::TestWithParam<const char*> {};

TEST_P(NativeTest, LoadsFromBytesAndDescriptorsOfAnyAlignment) {
  const std::string contents = Frozen(GetParam());
  const std::string expected = GoodOutput(Model::Load(BytesOf(contents)));
  for (const int offset : {1, 4, 4100}) {
    const std::string padded = std::string(offset, 'x') + contents + "trailer";
    EXPECT_EQ(GoodOutput(Model::Load(BytesOf(padded).subspan(offset))),
              expected);
    std::FILE* file = std::tmpfile();
    std::fwrite(padded.data(), 1, padded.size(), file);
    std::fflush(file);
    const Result<Model> model =
        Model::Load(fileno(file), offset, std::ssize(contents));
    std::fclose(file);
    EXPECT_EQ(GoodOutput(model), expected);
  }
}

// The sanitizers judge this. Most changes are small, as indices and enums are.
TEST_P(NativeTest, DamagedTablesAreRefusedOrHarmless) {
  const std::string contents = Frozen(GetParam());
  uint32_t table_bytes = 0;
  std::memcpy(&table_bytes, &contents[12], sizeof table_bytes);
  std::mt19937 random(table_bytes);
  const LoadOptions options = {.limits = {.max_memory_bytes = 1 << 22}};
  int loaded = 0;
  constexpr int kTries = 300;
  for (int i = 0; i < kTries; ++i) {
    std::string damaged = contents;
    char& byte = damaged[random() % table_bytes / 4 * 4 + (i % 4 == 0 ? 3 : 0)];
    byte = static_cast<char>(i % 4 == 0 ? random() : byte + random() % 5 - 2);
    const Result<Model> model = Model::Load(BytesOf(damaged), options);
    EXPECT_NE(FirstOutput(model).status().code(), StatusCode::kInternal);
    loaded += model.ok() ? 1 : 0;
  }
  EXPECT_GT(loaded, 0);
  EXPECT_LT(loaded, kTries);
}

INSTANTIATE_TEST_SUITE_P(Samples, NativeTest,
                         testing::Values("products", "integer_panels",
                                         "float16", "control",
                                         "attention_f32"));

TEST(NativeWeightsTest, WrongSumsAreHarmless) {
  std::string file = Frozen("integer_panels");
  uint32_t table_bytes = 0;
  std::memcpy(&table_bytes, &file[12], sizeof table_bytes);
  for (const char byte : {'\x7f', '\x80'}) {
    std::fill(file.begin() + table_bytes, file.end(), byte);
    EXPECT_FALSE(GoodOutput(Model::Load(BytesOf(file))).empty());
  }
}

TEST(NativeWeightsTest, EightExecutorsUseTheFilesOwnPanels) {
  std::string file = Frozen("products");
  const Result<Model> model = Model::Load(BytesOf(file));
  const std::string before = GoodOutput(model);
  std::vector<Executor> executors;
  for (int i = 0; i < 8; ++i) {
    executors.push_back(*model->NewExecutor());
    EXPECT_EQ(executors[i].MemoryUsage()->weight_bytes, model->weight_bytes());
  }
  // The last panel is the last product's. A copy would not see this.
  std::fill(file.end() - 1024, file.end(), 0);
  EXPECT_NE(GoodOutput(model), before);
}

TEST(NativeWeightsTest, BorrowedBytesAreCachedToo) {
  std::string folder = testing::TempDir() + "weebill-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const std::string source = ContentsOf("models/fashion_f32.tflite");
  const std::string expected = GoodOutput(Model::Load(BytesOf(source)));
  for (int load = 0; load < 2; ++load) {
    const Result<Model> model =
        Model::Load(BytesOf(source), {.threads = 2, .cache_dir = folder});
    EXPECT_EQ(GoodOutput(model), expected);
    EXPECT_TRUE(model->cache_status().ok());
  }
  const std::string path = folder + "/converted.wbm";
  ASSERT_TRUE(Convert("models/fashion_f32.tflite", path).ok());
  EXPECT_EQ(GoodOutput(Model::Load(path)), expected);
  EXPECT_EQ(std::filesystem::remove_all(folder), 3);
}

}  // namespace
}  // namespace weebill::test
