#ifndef WEEBILL_EXAMPLES_FACES_FACE_FINDER_H_
#define WEEBILL_EXAMPLES_FACES_FACE_FINDER_H_

#include <array>
#include <string>
#include <vector>

#include "weebill/executor.h"
#include "weebill/picture.h"

namespace faces {

inline constexpr int kLandmarks = 468;

// In the frame's pixels.
struct Face {
  float score = 0;
  weebill::Box box;
  weebill::Region crop;  // What the landmark model saw.
  std::array<weebill::Point, 4> crop_corners;
  std::array<weebill::Point, kLandmarks> landmarks;
};

// Both calls throw `std::runtime_error` if they fail.
class FaceFinder {
 public:
  FaceFinder(const std::string& detector_path,
             const std::string& landmarker_path);

  // `rotation` is the clockwise turn that makes the frame upright.
  std::vector<Face> Find(const weebill::Picture& frame, int rotation);

 private:
  // Returns whether the second model sees a face there too.
  bool AddLandmarks(const weebill::Picture& frame, Face& face);

  weebill::Executor detector_;
  weebill::Executor landmarker_;
};

}  // namespace faces

#endif  // WEEBILL_EXAMPLES_FACES_FACE_FINDER_H_
