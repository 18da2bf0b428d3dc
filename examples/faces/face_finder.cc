#include "face_finder.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <stdexcept>
#include <utility>

#include "blazeface.h"
#include "weebill/model.h"

namespace faces {
namespace {

using weebill::Normalization;
using weebill::PictureTransform;
using weebill::Point;

void Check(const weebill::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename T>
T Take(weebill::Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

weebill::Executor Open(const std::string& path) {
  return Take(Take(weebill::Model::Load(path)).NewExecutor());
}

std::span<const float> Floats(const weebill::Executor& executor, int output,
                              int count, const std::string& expected_model) {
  const std::span floats = Take(executor.Output(output)).elements<float>();
  if (std::ssize(floats) != count) {
    throw std::runtime_error(
        "a model's output has " + std::to_string(floats.size()) +
        " floats, but " + expected_model + " gives " + std::to_string(count));
  }
  return floats;
}

// A square around the face, with a margin, and turned so the eyes are level.
weebill::Region CropAround(const weebill::Box& box, Point left_eye,
                           Point right_eye) {
  const float size =
      1.5F * std::max(box.right - box.left, box.bottom - box.top);
  const float radians =
      std::atan2(right_eye.y - left_eye.y, right_eye.x - left_eye.x);
  return {(box.left + box.right) / 2, (box.top + box.bottom) / 2, size, size,
          radians * 180 / std::numbers::pi_v<float>};
}

}  // namespace

FaceFinder::FaceFinder(const std::string& detector_path,
                       const std::string& landmarker_path)
    : detector_(Open(detector_path)), landmarker_(Open(landmarker_path)) {}

std::vector<Face> FaceFinder::Find(const weebill::Picture& frame,
                                   int rotation) {
  const weebill::PictureOptions options = {
      .rotation = rotation,
      .fit = weebill::Fit::kLetterbox,
      .normalization = Normalization::ToRange(-1, 1)};
  const PictureTransform back = Take(detector_.SetPicture(0, frame, options));
  Check(detector_.Run());

  const std::string model = "the short-range BlazeFace";
  const auto numbers =
      Floats(detector_, 0, kAnchors * kNumbersPerAnchor, model);
  const auto logits = Floats(detector_, 1, kAnchors, model);
  std::vector<Face> faces;
  for (const Detection& found : ReadDetections(numbers, logits)) {
    Face face = {found.score, back.ToFrame(found.box)};
    face.crop = CropAround(face.box, back.ToFrame(found.left_eye),
                           back.ToFrame(found.right_eye));
    if (AddLandmarks(frame, face)) faces.push_back(face);
  }
  return faces;
}

bool FaceFinder::AddLandmarks(const weebill::Picture& frame, Face& face) {
  // The crop's angle is in the frame as stored, so it includes any rotation.
  const weebill::PictureOptions options = {
      .region = face.crop,
      .repeat_edges = true,
      .normalization = Normalization::ToRange(0, 1)};
  const PictureTransform back = Take(landmarker_.SetPicture(0, frame, options));
  Check(landmarker_.Run());

  const std::string model = "the face landmark model";
  const auto xyz = Floats(landmarker_, 0, 3 * kLandmarks, model);
  for (size_t i = 0; i < kLandmarks; ++i) {
    face.landmarks[i] = back.ToFrame(Point{xyz[3 * i], xyz[3 * i + 1]});
  }
  const auto width = static_cast<float>(back.width);
  const auto height = static_cast<float>(back.height);
  face.crop_corners = {{{0, 0}, {width, 0}, {width, height}, {0, height}}};
  for (Point& corner : face.crop_corners) corner = back.ToFrame(corner);
  return Sigmoid(Floats(landmarker_, 1, 1, model)[0]) >= 0.5F;
}

}  // namespace faces
