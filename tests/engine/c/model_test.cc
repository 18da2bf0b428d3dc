#include "weebill/model.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>

#include "tests/engine/c/calls.h"

namespace weebill::test::c {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StrEq;

constexpr char kFashion[] = "models/fashion_f32.tflite";

TEST(CLibraryTest, NamesItselfAndItsTypes) {
  EXPECT_STREQ(weebill_version(), Version());
  const std::array<std::pair<const char*, size_t>, 13> types = {
      {{"float32", 4},
       {"float16", 2},
       {"float64", 8},
       {"int8", 1},
       {"uint8", 1},
       {"int16", 2},
       {"uint16", 2},
       {"int32", 4},
       {"uint32", 4},
       {"int64", 8},
       {"uint64", 8},
       {"bool", 1},
       {"complex64", 8}}};
  for (int type = 0; type < types.size(); ++type) {
    EXPECT_STREQ(weebill_element_type_name(type), types[type].first);
    EXPECT_EQ(weebill_element_size(type), types[type].second);
  }
  for (const int type : {-1, WEEBILL_COMPLEX64 + 1}) {
    EXPECT_STREQ(weebill_element_type_name(type), "unknown");
    EXPECT_EQ(weebill_element_size(type), 0);
  }
}

TEST(CLibraryTest, CountsElements) {
  const auto count = [](weebill_shape shape) {
    return weebill_shape_element_count(&shape);
  };
  EXPECT_EQ(count({0}), 1);
  EXPECT_EQ(count({2, {3, 4, 5}}), 12);
  EXPECT_EQ(count({2, {-3, -4}}), 0);
  EXPECT_EQ(count({2, {INT64_MAX, 3}}), 0);
  EXPECT_EQ(count({9}), 0);
  EXPECT_EQ(count({-1}), 0);
}

TEST(CModelTest, LoadsFromBytesAndFromPartOfAFile) {
  std::ifstream source(ModelFile("signatures.tflite"), std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(source), {});
  weebill_model* model = nullptr;
  Must(weebill_model_load_bytes(bytes.data(), bytes.size(), nullptr, &model));
  EXPECT_THAT(RunOn(Start(ModelHandle(model)), {{1, 2}, {3, 4}}),
              ElementsAre(4, 6));
  EXPECT_EQ(weebill_model_load_bytes(bytes.data(), 40, nullptr, &model),
            WEEBILL_INVALID_ARGUMENT);
  EXPECT_THAT(weebill_model_load_bytes(nullptr, 0, nullptr, &model),
              IsInvalid("empty"));

  const ScratchFolder folder;
  const std::string archive = folder.path() + "/archive";
  std::ofstream(archive, std::ios::binary) << "first" << bytes << "last";
  const int file = open(archive.c_str(), O_RDONLY);
  EXPECT_EQ(weebill_model_load_descriptor(file, 5, 1 << 20, nullptr, &model),
            WEEBILL_INVALID_ARGUMENT);
  Must(weebill_model_load_descriptor(file, 5, std::ssize(bytes), nullptr,
                                     &model));
  close(file);
  EXPECT_THAT(RunOn(Start(ModelHandle(model)), {{1, 2}, {5, 6}}),
              ElementsAre(6, 8));
  EXPECT_NE(weebill_model_load_descriptor(-1, 0, 9, nullptr, &model),
            WEEBILL_OK);
}

TEST(CModelTest, DescribesAndFindsEntryPoints) {
  const ModelHandle model = Load(ModelFile("signatures.tflite"));
  ASSERT_EQ(weebill_model_entry_point_count(model.get()), 2);
  EXPECT_EQ(weebill_model_entry_point(model.get(), 2), nullptr);
  EXPECT_THAT(weebill_last_error(), HasSubstr("no entry point 2"));
  size_t index = 9;
  Must(weebill_model_find_entry_point(model.get(), "count", &index));
  const weebill_entry_point& count = *weebill_model_entry_point(model.get(), 1);
  EXPECT_EQ(index, 1);
  EXPECT_EQ(count.index, 1);
  EXPECT_STREQ(count.outputs[0]->name, "total");
  EXPECT_THAT(weebill_model_find_entry_point(model.get(), "sub", &index),
              Fails(WEEBILL_NOT_FOUND, "'sub'; the model has 'add', 'count'"));

  const weebill_entry_point& add = FirstEntry(model);
  EXPECT_EQ(add.struct_size, sizeof add);
  EXPECT_STREQ(add.name, "add");
  ASSERT_EQ(add.input_count, 2);
  ASSERT_EQ(add.output_count, 1);
  EXPECT_STREQ(add.inputs[1]->name, "b");
  EXPECT_STREQ(add.inputs[1]->tensor_name, "second");
  for (const char* name : {"b", "second"}) {
    index = 9;
    Must(weebill_entry_point_find_input(&add, name, &index));
    EXPECT_EQ(index, 1);
  }
  Must(weebill_entry_point_find_output(&add, "third", &index));
  EXPECT_EQ(index, 0);
  EXPECT_THAT(weebill_entry_point_find_output(&add, "a", &index),
              Fails(WEEBILL_NOT_FOUND, "no output 'a'"));
}

TEST(CModelTest, DescribesDynamicDimensions) {
  const ModelHandle model = Load(ModelFile("sums.onnx"));
  const weebill_tensor_info& evens = *FirstEntry(model).outputs[1];
  EXPECT_THAT(ExtentsOf(evens.shape), ElementsAre(WEEBILL_DYNAMIC));
  EXPECT_STREQ(evens.expressions[0], "(n+1)/2");
  EXPECT_EQ(evens.scale_count + evens.mean_count + evens.label_count, 0);
}

TEST(CModelTest, DescribesQuantizationAndMetadata) {
  const ModelHandle model = Load(ModelFile("labelled.tflite"));
  const weebill_tensor_info& in = *FirstEntry(model).inputs[0];
  EXPECT_EQ(in.struct_size, sizeof in);
  EXPECT_EQ(in.type, WEEBILL_UINT8);
  EXPECT_EQ(in.layout, WEEBILL_NHWC);
  EXPECT_THAT(ExtentsOf(in.shape), ElementsAre(1, 1, 1, 3));
  EXPECT_STREQ(in.expressions[3], "3");
  EXPECT_THAT(std::tuple(in.scales, in.scale_count), ElementsAre(0.5));
  EXPECT_THAT(std::tuple(in.zero_points, in.zero_point_count),
              ElementsAre(100));
  EXPECT_THAT(std::tuple(in.mean, in.mean_count), ElementsAre(1, 2, 3));
  EXPECT_THAT(std::tuple(in.deviation, in.deviation_count),
              ElementsAre(4, 5, 6));
  const weebill_tensor_info& out = *FirstEntry(model).outputs[0];
  EXPECT_THAT(std::vector(out.labels, out.labels + out.label_count),
              ElementsAre(StrEq("red"), StrEq("green"), StrEq("blue")));
}

class CLoadTest : public testing::Test {
 protected:
  weebill_load_options options = Started(weebill_load_options_init);
};

TEST_F(CLoadTest, InstructionSet) {
  options.isa = "portable";
  options.fp16_arithmetic = true;
  options.threads = 2;
  const ModelHandle model = Load(kFashion, &options);
  EXPECT_STREQ(weebill_model_isa(model.get()), "portable");
  EXPECT_FALSE(weebill_model_fp16_arithmetic(model.get()));
  EXPECT_EQ(weebill_model_weight_bytes(model.get()),
            Model::Load(kFashion, {.isa = Isa::kPortable})->weight_bytes());
  options.threads = 0;
  EXPECT_THAT(TryLoad(kFashion, &options), IsInvalid("thread"));
  options.isa = "mmx";
  EXPECT_THAT(TryLoad(kFashion, &options),
              IsInvalid("'mmx', but must be one of: reference portable"));
}

TEST_F(CLoadTest, Requirements) {
  EXPECT_EQ(weebill_model_requirement_count(Load(kFashion).get()), 0);
  const ModelHandle model = Load(ModelFile("sigmoid.tosa"));
  EXPECT_EQ(weebill_model_requirement_count(model.get()), 1);
  EXPECT_STREQ(weebill_model_requirement(model.get(), 0), "PRO-FP");
  EXPECT_EQ(weebill_model_requirement(model.get(), 1), nullptr);
  EXPECT_THAT(weebill_last_error(), HasSubstr("no requirement 1"));
}

TEST_F(CLoadTest, Shapes) {
  std::array<weebill_named_shape, 2> shapes = {{{"x", {1, {5}}}, {"x", {1}}}};
  options.shapes = shapes.data();
  options.shape_count = 1;
  const ModelHandle pinned = Load(ModelFile("sums.onnx"), &options);
  EXPECT_THAT(ExtentsOf(FirstEntry(pinned).outputs[1]->shape), ElementsAre(3));
  options.shape_count = 2;
  EXPECT_THAT(TryLoad(ModelFile("sums.onnx"), &options),
              IsInvalid("'x' is given twice"));

  shapes = {{{"a", {1, {WEEBILL_DYNAMIC}}}, {"b", {1, {WEEBILL_DYNAMIC}}}}};
  EXPECT_THAT(RunOn(Start(Load(ModelFile("signatures.tflite"), &options)),
                    {{1, 2, 3}, {4, 5, 6}}),
              ElementsAre(5, 7, 9));
}

TEST_F(CLoadTest, ConstantsAreCopied) {
  std::vector<float> values = {10, 20};
  const weebill_named_tensor constant = {"a", TensorOf(values)};
  options.constants = &constant;
  options.constant_count = 1;
  const ModelHandle model = Load(ModelFile("signatures.tflite"), &options);
  values[0] = 0;
  EXPECT_THAT(RunOn(Start(model), {{1, 2}}), ElementsAre(11, 22));
}

TEST_F(CLoadTest, Outputs) {
  const char* name = "once";
  options.outputs = &name;
  options.output_count = 1;
  EXPECT_THAT(RunOn(Start(Load(ModelFile("sums.onnx"), &options)), {{1, 2, 3}}),
              ElementsAre(1, 3, 6));
}

TEST_F(CLoadTest, Layouts) {
  weebill_named_layout layout = {"pixel", WEEBILL_NCHW};
  options.layouts = &layout;
  options.layout_count = 1;
  const ModelHandle model = Load(ModelFile("labelled.tflite"), &options);
  const weebill_tensor_info& input = *FirstEntry(model).inputs[0];
  EXPECT_EQ(input.layout, WEEBILL_NCHW);
  EXPECT_THAT(ExtentsOf(input.shape), ElementsAre(1, 3, 1, 1));
  layout.layout = 2;
  EXPECT_THAT(TryLoad(ModelFile("labelled.tflite"), &options),
              IsInvalid("a layout is 2"));
}

TEST_F(CLoadTest, FloatEdges) {
  for (const bool inputs : {false, true}) {
    options.float_inputs = inputs;
    options.float_outputs = !inputs;
    const ModelHandle model = Load(ModelFile("labelled.tflite"), &options);
    EXPECT_EQ(FirstEntry(model).inputs[0]->type == WEEBILL_FLOAT32, inputs);
    EXPECT_EQ(FirstEntry(model).outputs[0]->type == WEEBILL_FLOAT32, !inputs);
  }
}

TEST_F(CLoadTest, Limits) {
  EXPECT_EQ(options.max_memory_bytes, Limits().max_memory_bytes);
  EXPECT_EQ(options.max_folded_bytes, Limits().max_folded_bytes);
  EXPECT_EQ(options.max_nodes, Limits().max_nodes);
  EXPECT_EQ(options.max_nesting, Limits().max_nesting);
  const auto load_with = [&](auto limit, int value, const std::string& path) {
    weebill_load_options limited = options;
    limited.*limit = value;
    return TryLoad(path, &limited);
  };
  using Options = weebill_load_options;
  EXPECT_THAT(load_with(&Options::max_memory_bytes, 1234, kFashion),
              Fails(WEEBILL_RESOURCE_EXHAUSTED, "1234"));
  EXPECT_THAT(load_with(&Options::max_nodes, 2, kFashion),
              Fails(WEEBILL_RESOURCE_EXHAUSTED, "nodes"));
  EXPECT_THAT(load_with(&Options::max_nesting, 0, ModelFile("counter.onnx")),
              Fails(WEEBILL_RESOURCE_EXHAUSTED, "nest"));

  const std::vector<float> values(10'000);
  const weebill_named_tensor constant = {"x", TensorOf(values)};
  options.constants = &constant;
  options.constant_count = 1;
  EXPECT_THAT(load_with(&Options::max_folded_bytes, 99, ModelFile("sums.onnx")),
              Fails(WEEBILL_RESOURCE_EXHAUSTED, "99"));
}

TEST_F(CLoadTest, Conversion) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/a.wbm";
  const char* name = "once";
  options.outputs = &name;
  options.output_count = 1;
  auto conversion = Started(weebill_convert_options_init);
  conversion.load = &options;
  Must(weebill_convert(ModelFile("sums.onnx").c_str(), path.c_str(),
                       &conversion));
  EXPECT_THAT(weebill_convert("missing.onnx", path.c_str(), nullptr),
              Fails(WEEBILL_NOT_FOUND, "missing.onnx"));
  EXPECT_THAT(RunOn(Start(Load(path)), {{1, 2, 3}}), ElementsAre(1, 3, 6));

  Must(weebill_convert(kFashion, path.c_str(), nullptr));
  const uintmax_t whole = std::filesystem::file_size(path);
  conversion.load = nullptr;
  conversion.float16_weights = true;
  Must(weebill_convert(kFashion, path.c_str(), &conversion));
  EXPECT_LT(std::filesystem::file_size(path), whole * 2 / 3);
}

class CLogTest : public CLoadTest {
 protected:
  using Lines = std::vector<std::pair<weebill_log_level, std::string>>;

  void SetUp() override {
    weebill_set_log_callback(
        [](void* lines, weebill_log_level level, const char* message) {
          static_cast<Lines*>(lines)->emplace_back(level, message);
        },
        &lines);
  }
  void TearDown() override { weebill_set_log_callback(nullptr, nullptr); }

  auto Logged(weebill_log_level level, const std::string& text) {
    return testing::Contains(Pair(level, HasSubstr(text)));
  }

  Lines lines;
};

TEST_F(CLogTest, TellsTheInstructionSetUntilItIsSilenced) {
  const ModelHandle model = Load(kFashion);
  EXPECT_THAT(lines,
              ElementsAre(Pair(WEEBILL_LOG_INFO,
                               HasSubstr(weebill_model_isa(model.get())))));
  weebill_set_log_callback(nullptr, nullptr);
  Load(kFashion);
  EXPECT_EQ(lines.size(), 1);
}

TEST_F(CLogTest, WarnsOfWhatIsSlow) {
  options.isa = "portable";
  options.fp16_arithmetic = true;
  Load(ModelFile("sums.onnx"), &options);
  EXPECT_THAT(lines, Logged(WEEBILL_LOG_WARNING, "slow reference loop"));
  EXPECT_THAT(lines, Logged(WEEBILL_LOG_WARNING, "fp16"));
}

TEST_F(CLogTest, TellsOfTheCache) {
  const ScratchFolder folder;
  options.cache_dir = folder.path().c_str();
  for (const char* news : {"wrote the model", "read the model"}) {
    lines.clear();
    EXPECT_THAT(weebill_model_cache_status(Load(kFashion, &options).get()),
                Succeeds());
    EXPECT_THAT(lines, Logged(WEEBILL_LOG_INFO, news));
  }
  const std::string file = folder.path() + "/file";
  std::ofstream(file) << "no folder";
  options.cache_dir = file.c_str();
  EXPECT_NE(weebill_model_cache_status(Load(kFashion, &options).get()),
            WEEBILL_OK);
  EXPECT_THAT(weebill_last_error(), HasSubstr(file));
  EXPECT_THAT(lines, Logged(WEEBILL_LOG_WARNING, "could not be cached"));
}

TEST_F(CLogTest, ACallbackMayRemoveItselfAndLoad) {
  int calls = 0;
  weebill_set_log_callback(
      [](void* calls, weebill_log_level, const char*) {
        weebill_set_log_callback(nullptr, nullptr);
        Load(kFashion);
        ++*static_cast<int*>(calls);
      },
      &calls);
  Load(ModelFile("sums.onnx"));
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace weebill::test::c
