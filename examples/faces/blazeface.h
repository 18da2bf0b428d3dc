#ifndef WEEBILL_EXAMPLES_FACES_BLAZEFACE_H_
#define WEEBILL_EXAMPLES_FACES_BLAZEFACE_H_

// Reads the outputs of the short-range BlazeFace detector.

#include <span>
#include <vector>

#include "weebill/picture.h"

namespace faces {

inline constexpr int kDetectorSize = 128;
inline constexpr int kAnchors = 896;
// A box's centre and size, and six points of which the eyes come first.
inline constexpr int kNumbersPerAnchor = 16;

// In the pixels of the detector's input. Left and right are the viewer's.
struct Detection {
  float score = 0;
  weebill::Box box;
  weebill::Point left_eye;
  weebill::Point right_eye;
};

// One for each face, the most certain first.
std::vector<Detection> ReadDetections(std::span<const float> numbers,
                                      std::span<const float> logits);

float Sigmoid(float logit);

}  // namespace faces

#endif  // WEEBILL_EXAMPLES_FACES_BLAZEFACE_H_
