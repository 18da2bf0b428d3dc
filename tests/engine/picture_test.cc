#include "weebill/picture.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "tests/engine/allocations.h"
#include "tests/support/guarded_array.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

TensorInfo ImageInput(const std::vector<int64_t>& shape,
                      ElementType type = ElementType::kFloat32) {
  TensorInfo input = {.name = "image", .type = type};
  for (const int64_t size : shape) input.shape.push_back({size});
  return input;
}

// One call of `FillPicture`, which is right until a test changes it.
struct PictureCall {
  static constexpr uint8_t kPixels[] = {1, 2, 3, 4, 5, 6};

  Result<PictureTransform> operator()() {
    return FillPicture(input, picture, options, values.data(),
                       values.size() * sizeof(float));
  }

  TensorInfo input = ImageInput({1, kDynamic, kDynamic, 1});
  Picture picture = {PixelFormat::kGrey, 3, 2, {{{kPixels, 6}}}};
  PictureOptions options = {.normalization = Normalization()};
  std::vector<float> values = std::vector<float>(6);
};

TEST(PictureTest, TurnsClockwiseAndThenMirrors) {
  const auto filled = [](int rotation, bool mirror) {
    PictureCall call;
    call.options.rotation = rotation;
    call.options.mirror = mirror;
    const Result<PictureTransform> back = call();
    EXPECT_EQ(back->width, rotation % 180 == 0 ? 3 : 2);
    // The first pixel's value says where it came from.
    const Point from = back->ToFrame(Point{0.5F, 0.5F});
    EXPECT_EQ(call.values[0], (from.y - 0.5F) * 3 + from.x + 0.5F);
    return call.values;
  };
  EXPECT_THAT(filled(0, true), ElementsAre(3, 2, 1, 6, 5, 4));
  EXPECT_THAT(filled(90, false), ElementsAre(4, 1, 5, 2, 6, 3));
  EXPECT_THAT(filled(90, true), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(filled(180, false), ElementsAre(6, 5, 4, 3, 2, 1));
  EXPECT_THAT(filled(-90, false), ElementsAre(3, 6, 2, 5, 1, 4));
}

TEST(PictureTest, ABoxGoesBackThroughALetterbox) {
  PictureCall call;
  call.values.resize(60);
  call.options = {
      .rotation = 90, .width = 10, .height = 6, .fit = Fit::kLetterbox};
  EXPECT_THAT(call()->ToFrame(Box{3, 0, 5, 4}), FieldsAre(0, 1, 2, 2));
}

TEST(PictureTest, OneDynamicSideFollowsTheOther) {
  PictureCall call;
  call.values.resize(24);
  call.options.height = 4;
  EXPECT_EQ(call()->width, 6);
}

TEST(PictureTest, TakesTheModelsNormalizationAndThenQuantizes) {
  PictureCall call;
  call.options = {};
  call.input = ImageInput({3, 2, 3}, ElementType::kInt8);
  call.input.layout = ImageLayout::kNchw;
  call.input.mean = {2, 0, 100};
  call.input.deviation = {4};
  call.input.quantization = {{0.125F}, {-10}};
  ASSERT_THAT(call(), IsOk());
  const auto* stored = reinterpret_cast<const int8_t*>(call.values.data());
  EXPECT_THAT(std::vector({stored[0], stored[5], stored[6], stored[12]}),
              ElementsAre(-12, -2, -8, -128));
}

TEST(PictureTest, SaysWhatIsWrong) {
  struct Mistake {
    const char* message;
    std::function<void(PictureCall&)> make;
  };
  using C = PictureCall&;
  const Mistake mistakes[] = {
      {"picture is 0x2", [](C c) { c.picture.width = 0; }},
      {"from 1 to 32768", [](C c) { c.picture.height = INT_MAX; }},
      {"format is 8", [](C c) { c.picture.format = PixelFormat{8}; }},
      {"encoding is -1", [](C c) { c.picture.encoding = YuvEncoding{-1}; }},
      {"fit is 3", [](C c) { c.options.fit = Fit{3}; }},
      {"plane 0 is null", [](C c) { c.picture.planes[0].data = nullptr; }},
      {"5 bytes, but needs 6", [](C c) { c.picture.planes[0].bytes = 5; }},
      {"row stride of -3", [](C c) { c.picture.planes[0].row_stride = -3; }},
      {"row stride of 2", [](C c) { c.picture.planes[0].row_stride = 2; }},
      {"stride of -1", [](C c) { c.picture.planes[0].pixel_stride = -1; }},
      {"2 GiB", [](C c) { c.picture.planes[0].pixel_stride = INT_MAX; }},
      {"plane 1 has 0 bytes",
       [](C c) { c.picture.format = PixelFormat::kNv21; }},
      {"plane 2 is null",
       [](C c) {
         c.picture.format = PixelFormat::kYuv420;
         c.picture.planes[1] = c.picture.planes[0];
       }},
      {"multiple of 90", [](C c) { c.options.rotation = INT_MIN; }},
      {"region is 0x0", [](C c) { c.options.region.emplace(); }},
      {"at (nan, 1)", [](C c) { c.options.region = {NAN, 1, 1, 1}; }},
      {"angle inf", [](C c) { c.options.region = {1, 1, 1, 1, INFINITY}; }},
      {"1e+30x1", [](C c) { c.options.region = {1, 1, 1e30F, 1}; }},
      {"width is 40000", [](C c) { c.options.region = {1, 1, 4e4F, 1}; }},
      {"height is -1", [](C c) { c.options.height = -1; }},
      {"model takes 2",
       [](C c) {
         c.input = ImageInput({2, 3, 1});
         c.options.height = 3;
       }},
      {"height is 0", [](C c) { c.input = ImageInput({0, 3, 1}); }},
      {"2 axes", [](C c) { c.input = ImageInput({1, 6}); }},
      {"batch of 2", [](C c) { c.input = ImageInput({2, 2, 3, 1}); }},
      {"4 channels", [](C c) { c.input = ImageInput({1, 2, 2, 4}); }},
      {"deviation 0", [](C c) { c.options.normalization->deviation = {}; }},
      {"mean nan", [](C c) { c.options.normalization->mean = {NAN}; }},
      {"scale 0", [](C c) { c.input.quantization.scales = {0}; }},
      {"needs 24 bytes", [](C c) { c.values.pop_back(); }},
      {"overlaps", [](C c) { c.picture.planes[0].data = &c.values[2]; }},
  };
  for (const Mistake& mistake : mistakes) {
    PictureCall call;
    mistake.make(call);
    EXPECT_THAT(call(),
                FailsWith(StatusCode::kInvalidArgument, mistake.message));
  }
  PictureCall call;
  call.input.type = ElementType::kInt16;
  EXPECT_THAT(call(), FailsWith(StatusCode::kUnsupported, "int16"));
}

// Tiny frames of every format, in the fewest bytes that are accepted, and
// regions from the smallest to the largest.
TEST(PictureTest, NeverReadsOutsideThePlanes) {
  std::mt19937 random(1);
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  const auto length = [&] {
    return std::array{1e-40F, 0.3F, 2.0F, 7.0F, 30.0F, 1e6F}[below(6)];
  };
  for (int round = 0; round < 400; ++round) {
    PictureCall call;
    call.input = ImageInput({2 + below(20), 2 + below(20), 3});
    call.values.assign(size_t{3} * 21 * 21, 0);
    call.picture = {static_cast<PixelFormat>(below(8)), 1 + below(9),
                    1 + below(9)};
    const float shift = length();
    call.options = {Region{length() - shift, length(), length(), length(),
                           static_cast<float>(15 * below(24))},
                    90 * below(4), below(2) == 0};
    call.options.fit = static_cast<Fit>(below(3));
    call.options.antialias = below(2) == 0;
    call.options.repeat_edges = below(2) == 0;
    call.options.padding = {128, 128, 128};
    call.options.normalization.emplace();

    const std::vector<uint8_t> roomy(size_t{4} * 9 * 9);
    Plane& plane = call.picture.planes[0] = {roomy.data(), 1};
    while (plane.bytes < roomy.size() && !call().ok()) ++plane.bytes;
    const GuardedArray<uint8_t> tight(
        plane.bytes, below(3) == 0 ? Guard::kStart : Guard::kEnd);
    std::ranges::fill(tight, 128);
    plane.data = tight.data();
    const Result<PictureTransform> back = call();
    ASSERT_THAT(back, IsOk());
    call.values.resize(size_t{3} * back->width * back->height);
    ASSERT_THAT(call.values, Each(FloatNear(128, 0.01F))) << round;
  }
}

class SetPictureTest : public testing::Test {
 protected:
  static Executor Identity(const ExecutorOptions& options = {}) {
    const auto recipe = [](Net& net) {
      return ValueIds{net.Relu(net.Input({1, kDynamic, kDynamic, 1}))};
    };
    return *NewModel(recipe, {.limits = {.max_memory_bytes = 1 << 20}})
                .NewExecutor(options);
  }

  Status Set(Executor& executor, int width) {
    call.options.width = width;
    return executor.SetPicture(0, call.picture, call.options).status();
  }

  static std::vector<float> Outcome(Executor& executor) {
    if (!executor.Run().ok()) return {};
    const std::span values = executor.Output(0)->elements<float>();
    return {values.begin(), values.end()};
  }

  PictureCall call;
};

TEST_F(SetPictureTest, AllocatesNothingOnceItHasRoom) {
  Executor executor = Identity();
  ASSERT_THAT(Set(executor, 30), IsOk());
  EXPECT_EQ(executor.MemoryUsage()->state_bytes, 30 * 20 * sizeof(float));
  call.options.antialias = true;
  EXPECT_EQ(CountAllocations([&] {
              for (const int width : {30, 12, 3}) Set(executor, width);
            }),
            0);
  EXPECT_THAT(Outcome(executor), Pointwise(testing::Eq(), call.kPixels));
}

TEST_F(SetPictureTest, TheBindingOutlastsFailuresAndTrimming) {
  Executor executor = Identity();
  ASSERT_THAT(Set(executor, 3), IsOk());
  EXPECT_FALSE(Set(executor, -1).ok());
  EXPECT_THAT(Set(executor, 1000),
              FailsWith(StatusCode::kResourceExhausted, "limit"));
  executor.Trim();
  EXPECT_THAT(Outcome(executor), Pointwise(testing::Eq(), call.kPixels));

  ASSERT_THAT(executor.SetInput(0, {call.values, {1, 2, 3, 1}}), IsOk());
  executor.Trim();
  EXPECT_EQ(executor.MemoryUsage()->state_bytes, 0);
}

TEST_F(SetPictureTest, WorksInARealtimeExecutor) {
  const std::string input = Identity().entry_point().inputs[0].name;
  Executor executor =
      Identity({.largest_shapes = {{input, {1, 4, 4, 1}}}, .realtime = true});
  ASSERT_THAT(Set(executor, 3), IsOk());
  EXPECT_TRUE(RunsWithoutSystemCalls(
      [&] { return Set(executor, 3).ok() && executor.Run().ok(); }));
}

}  // namespace
}  // namespace weebill::test
