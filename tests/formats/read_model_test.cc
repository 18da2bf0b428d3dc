// What the runner cannot reach. The Python tests cover the rest.

#include "formats/read_model.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>
#include <string>
#include <vector>

namespace weebill::formats {
namespace {

using ::testing::HasSubstr;

// A committed model, so many bytes past an aligned address.
graph::Constant Export(const std::string& name, size_t offset = 0) {
  std::ifstream file("tests/formats/tflite/keras_exports/" + name + ".tflite",
                     std::ios::binary);
  std::vector<char> bytes(offset);
  bytes.insert(bytes.end(), std::istreambuf_iterator<char>(file), {});
  const graph::Constant whole = graph::Constant::From(std::move(bytes));
  return {{whole.data, whole.as<char>().data() + offset}, whole.bytes - offset};
}

TEST(ReadModel, TakesAFileOfAnyAlignment) {
  const auto expected = ReadModel(Export("attention_f32"), {});
  ASSERT_TRUE(expected.ok()) << expected.status();
  const auto& wanted = expected->entry_points[0].graph.values;
  for (const size_t offset : {1, 2, 4}) {
    const auto module = ReadModel(Export("attention_f32", offset), {});
    ASSERT_TRUE(module.ok()) << module.status();
    const auto& values = module->entry_points[0].graph.values;
    ASSERT_EQ(values.size(), wanted.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (!wanted[i].constant) continue;
      const auto bytes = values[i].constant->as<char>();
      EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes.data()) %
                    graph::ElementSize(values[i].type.element),
                0);
      EXPECT_TRUE(std::ranges::equal(bytes, wanted[i].constant->as<char>()));
    }
  }
}

TEST(ReadModel, GivesAValidGraphWithUniqueNames) {
  for (const char* name :
       {"convolutional_int8", "attention_dynrange", "gru_f32"}) {
    const auto module = ReadModel(Export(name), {});
    ASSERT_TRUE(module.ok()) << module.status();
    const graph::Graph& graph = module->entry_points[0].graph;
    EXPECT_EQ(graph::Validate(graph), absl::OkStatus());
    std::set<std::string> names;
    for (const graph::Value& value : graph.values) {
      EXPECT_TRUE(names.insert(value.name).second) << value.name;
    }
  }
}

TEST(ReadModel, ChoosesTypicalExtents) {
  const auto module = ReadModel(Export("convolutional_f32"),
                                {.shapes = {{"x", {-1, -1, 8, -1}}}});
  ASSERT_TRUE(module.ok()) << module.status();
  std::string symbols;
  for (const auto& [name, typical] : module->symbols) {
    symbols += name + "=" + std::to_string(typical) + " ";
  }
  EXPECT_EQ(symbols, "n=1 h=64 c=3 ");
}

TEST(ReadModel, KeepsToItsLimits) {
  const auto expect_refused = [](const ops::BuildLimits& limits,
                                 const char* text) {
    // Misaligned weights must be copied, which counts as folding.
    const auto module = ReadModel(Export("gru_f32", 1), {.limits = limits});
    EXPECT_EQ(module.status().code(), absl::StatusCode::kResourceExhausted);
    EXPECT_THAT(module.status().ToString(), HasSubstr(text));
  };
  expect_refused({.max_folded_bytes = 100}, "100 bytes");
  expect_refused({.max_nodes = 10}, "10 nodes");
  expect_refused({.max_nesting = 0}, "nested");
}

}  // namespace
}  // namespace weebill::formats
