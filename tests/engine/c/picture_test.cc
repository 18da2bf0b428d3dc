// That each field reaches the C++ API, whose own tests check the pixels.

#include "weebill/picture.h"

#include <array>
#include <random>
#include <utility>

#include "tests/engine/c/calls.h"
#include "weebill/model.h"

namespace weebill::test::c {
namespace {

class CPictureTest : public testing::Test {
 protected:
  void SetUp() override {
    std::mt19937 random(1);
    for (uint8_t& byte : bytes) byte = random();
  }

  // Expects both calls of C to give what C++ gives, and returns that.
  std::vector<float> ExpectSame() {
    std::vector<float> expected(kMostElements);
    const size_t room = kMostElements * sizeof(float);
    const Result<PictureTransform> back = FillPicture(
        in_cpp.inputs()[0], cpp_picture, cpp_options, expected.data(), room);
    if (!back) throw std::runtime_error(back.status().message());

    std::vector<float> filled(kMostElements);
    std::array<weebill_picture_transform, 2> transforms;
    Must(weebill_fill_picture(FirstEntry(model).inputs[0], &picture, &options,
                              filled.data(), room, &transforms[0]));
    EXPECT_EQ(filled, expected);
    Must(weebill_executor_set_picture(executor.get(), 0, &picture, &options,
                                      &transforms[1]));
    std::vector<float> bound = RunOn(executor, {});
    for (float& value : bound) value = -value;  // As the model did.
    expected.resize(back->width * back->height * 3);
    EXPECT_EQ(bound, expected);
    for (const weebill_picture_transform& transform : transforms) {
      EXPECT_EQ(std::to_array(transform.matrix), back->matrix);
      EXPECT_EQ(transform.width, back->width);
      EXPECT_EQ(transform.height, back->height);
    }
    return expected;
  }

  static constexpr size_t kMostElements = 1024;
  const ModelHandle model = Load(ModelFile("image.onnx"));
  const ExecutorHandle executor = Start(model);
  const Model in_cpp = *Model::Load(ModelFile("image.onnx"));
  std::array<uint8_t, 1024> bytes;
  weebill_picture picture = {WEEBILL_PIXEL_RGB, 0, 12, 8, {{&bytes, 1024}}};
  Picture cpp_picture = {PixelFormat::kRgb, 12, 8, {{{&bytes, 1024}}}};
  weebill_picture_options options = Started(weebill_picture_options_init);
  PictureOptions cpp_options;
};

TEST_F(CPictureTest, EachOptionCounts) {
  std::vector<float> last = ExpectSame();
  const auto change = [&](auto& field, const auto& value, auto& cpp_field,
                          const auto& cpp_value) {
    field = value;
    cpp_field = cpp_value;
    const std::vector<float> now = ExpectSame();
    EXPECT_NE(now, last);
    last = now;
  };
  const weebill_region region = {5, 3, 14, 9, 20};
  const weebill_normalization scaling = {{1, 2, 3}, {4, 5, 6}};
  change(options.region, &region, cpp_options.region, Region{5, 3, 14, 9, 20});
  change(options.rotation, 90, cpp_options.rotation, 90);
  change(options.mirror, true, cpp_options.mirror, true);
  change(options.width, 5, cpp_options.width, 5);
  change(options.height, 4, cpp_options.height, 4);
  change(options.fit, WEEBILL_FIT_CROP, cpp_options.fit, Fit::kCrop);
  change(options.fit, WEEBILL_FIT_LETTERBOX, cpp_options.fit, Fit::kLetterbox);
  change(options.antialias, true, cpp_options.antialias, true);
  for (int i = 0; i < 3; ++i) {
    change(options.padding[i], 50 + i, cpp_options.padding[i], 50 + i);
  }
  change(options.repeat_edges, true, cpp_options.repeat_edges, true);
  change(options.channel_order, WEEBILL_CHANNELS_BGR, cpp_options.channel_order,
         ChannelOrder::kBgr);
  change(options.normalization, &scaling, cpp_options.normalization,
         Normalization{{1, 2, 3}, {4, 5, 6}});
}

TEST_F(CPictureTest, FormatsEncodingsAndPlanes) {
  using enum PixelFormat;
  for (const auto& [format, cpp_format] : {std::pair(WEEBILL_PIXEL_BGR, kBgr),
                                           {WEEBILL_PIXEL_RGBA, kRgba},
                                           {WEEBILL_PIXEL_BGRA, kBgra},
                                           {WEEBILL_PIXEL_GREY, kGrey},
                                           {WEEBILL_PIXEL_NV12, kNv12},
                                           {WEEBILL_PIXEL_NV21, kNv21},
                                           {WEEBILL_PIXEL_YUV420, kYuv420}}) {
    picture.format = format;
    cpp_picture.format = cpp_format;
    ExpectSame();
  }
  for (size_t i = 0; i < 3; ++i) {
    picture.planes[i] = {&bytes[300 * i], 300, 30, 2};
    cpp_picture.planes[i] = {&bytes[300 * i], 300, 30, 2};
  }
  using enum YuvEncoding;
  for (const auto& [encoding, cpp_encoding] :
       {std::pair(WEEBILL_YUV_BT601_VIDEO, kBt601Video),
        {WEEBILL_YUV_BT709_FULL, kBt709Full},
        {WEEBILL_YUV_BT709_VIDEO, kBt709Video}}) {
    picture.encoding = encoding;
    cpp_picture.encoding = cpp_encoding;
    ExpectSame();
  }
}

TEST_F(CPictureTest, TheModelsMetadataScalesIt) {
  const ModelHandle labelled = Load(ModelFile("labelled.tflite"));
  const std::array<uint8_t, 3> pixel = {41, 102, 183};
  picture = {WEEBILL_PIXEL_RGB, 0, 1, 1, {{&pixel, 3}}};
  std::array<uint8_t, 3> stored = {};
  Must(weebill_fill_picture(FirstEntry(labelled).inputs[0], &picture, nullptr,
                            &stored, 3, nullptr));
  EXPECT_THAT(stored, testing::ElementsAre(120, 140, 160));
}

TEST_F(CPictureTest, NormalizesToARange) {
  const weebill_normalization range = weebill_normalization_to_range(-2, 3);
  EXPECT_THAT(range.mean, testing::Each(102));
  EXPECT_THAT(range.deviation, testing::Each(51));
}

TEST_F(CPictureTest, TakesPointsAndBoxesBackToTheFrame) {
  // The 12 x 8 frame is turned a quarter and halved: its bottom left corner
  // becomes the input's origin.
  options.rotation = 90;
  options.width = 4;
  weebill_picture_transform back;
  Must(weebill_executor_set_picture(executor.get(), 0, &picture, &options,
                                    &back));
  EXPECT_THAT(weebill_picture_transform_point_to_frame(&back, {1, 2}),
              testing::FieldsAre(4, 6));
  EXPECT_THAT(weebill_picture_transform_box_to_frame(&back, {1, 2, 3, 5}),
              testing::FieldsAre(4, 2, 10, 6));
}

TEST_F(CPictureTest, WrongNumbersAreRefused) {
  const auto set = [&] {
    return weebill_executor_set_picture(executor.get(), 0, &picture, &options,
                                        nullptr);
  };
  picture.format = WEEBILL_PIXEL_NV12;
  for (int32_t* field : {&picture.format, &picture.encoding, &options.fit,
                         &options.channel_order, &options.rotation}) {
    for (const int32_t wrong : {-77, 77}) {
      const int32_t before = std::exchange(*field, wrong);
      EXPECT_EQ(set(), WEEBILL_INVALID_ARGUMENT);
      *field = before;
    }
  }
  EXPECT_THAT(set(), Succeeds());
  float little = 0;
  EXPECT_THAT(weebill_fill_picture(FirstEntry(model).inputs[0], &picture,
                                   nullptr, &little, sizeof little, nullptr),
              IsInvalid("bytes"));
  picture.planes[0].bytes = 100;
  EXPECT_THAT(set(), IsInvalid("bytes"));
}

}  // namespace
}  // namespace weebill::test::c
