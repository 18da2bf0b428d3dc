// Finds the faces in a picture, prints where they are, and draws them.

#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "canvas.h"
#include "face_finder.h"

namespace faces {
namespace {

void Print(const Face& face) {
  constexpr int kNoseTip = 1;
  const weebill::Point nose = face.landmarks[kNoseTip];
  std::cout << "score " << face.score << ", box " << face.box.left << " "
            << face.box.top << " " << face.box.right << " " << face.box.bottom
            << ", angle " << face.crop.angle << ", nose " << nose.x << " "
            << nose.y << "\n";
}

void Draw(const Face& face, Canvas& canvas) {
  constexpr Color kBlue = {0, 128, 255};
  constexpr Color kYellow = {255, 255, 0};
  constexpr Color kGreen = {0, 255, 0};
  const auto [left, top, right, bottom] = face.box;
  canvas.DrawOutline(
      {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}}, kBlue);
  canvas.DrawOutline(face.crop_corners, kYellow);
  for (const weebill::Point point : face.landmarks) {
    canvas.DrawDot(point, kGreen);
  }
}

int Main(std::vector<std::string> arguments) {
  const std::map<std::string, int> rotations = {
      {"0", 0}, {"90", 90}, {"180", 180}, {"270", 270}};
  if (arguments.size() == 5) arguments.emplace_back("0");
  if (arguments.size() != 6 || !rotations.contains(arguments[5])) {
    std::cerr << "usage: weebill_faces DETECTOR LANDMARK_MODEL PICTURE "
                 "RESULT.png [0|90|180|270]\n";
    return 2;
  }
  FaceFinder finder(arguments[1], arguments[2]);
  Canvas canvas(arguments[3]);
  const std::vector<Face> faces =
      finder.Find(canvas.AsPicture(), rotations.at(arguments[5]));
  if (faces.empty()) std::cerr << "no face was found\n";
  for (const Face& face : faces) {
    Print(face);
    Draw(face, canvas);
  }
  canvas.WritePng(arguments[4]);
  return 0;
}

}  // namespace
}  // namespace faces

int main(int argc, char** argv) {
  try {
    return faces::Main({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "weebill_faces: " << error.what() << "\n";
    return 1;
  }
}
