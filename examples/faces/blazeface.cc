#include "blazeface.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>

namespace faces {
namespace {

using weebill::Box;
using weebill::Point;

constexpr float kLeastScore = 0.5F;
// Boxes that share more of their union are taken for one face.
constexpr float kSameFaceOverlap = 0.3F;

// Each lies in the middle of a cell, in one of two grids.
std::vector<Point> Anchors() {
  struct Grid {
    int cell_size;
    int anchors_per_cell;
  };
  std::vector<Point> anchors;
  for (const auto [size, count] : {Grid{8, 2}, Grid{16, 6}}) {
    for (int y = size / 2; y < kDetectorSize; y += size) {
      for (int x = size / 2; x < kDetectorSize; x += size) {
        anchors.insert(anchors.end(), count,
                       {static_cast<float>(x), static_cast<float>(y)});
      }
    }
  }
  return anchors;
}

Detection Decode(float score, Point anchor, std::span<const float> numbers) {
  const auto point = [&](int first) {
    return Point{anchor.x + numbers[first], anchor.y + numbers[first + 1]};
  };
  const Point center = point(0);
  return {score,
          {center.x - numbers[2] / 2, center.y - numbers[3] / 2,
           center.x + numbers[2] / 2, center.y + numbers[3] / 2},
          point(4),
          point(6)};
}

float Area(const Box& box) {
  return std::max(box.right - box.left, 0.0F) *
         std::max(box.bottom - box.top, 0.0F);
}

bool IsSameFace(const Box& a, const Box& b) {
  const float shared =
      Area({std::max(a.left, b.left), std::max(a.top, b.top),
            std::min(a.right, b.right), std::min(a.bottom, b.bottom)});
  return shared > kSameFaceOverlap * (Area(a) + Area(b) - shared);
}

// A mean by score is steadier from frame to frame than the best one alone.
Detection Merge(std::span<const Detection> group) {
  Detection mean = group.front();
  float total = 0;
  for (const Detection& next : group) {
    total += next.score;
    const auto approach = [&](float& value, float target) {
      value = std::lerp(value, target, next.score / total);
    };
    for (const auto side : {&Box::left, &Box::top, &Box::right, &Box::bottom}) {
      approach(mean.box.*side, next.box.*side);
    }
    for (const auto axis : {&Point::x, &Point::y}) {
      approach(mean.left_eye.*axis, next.left_eye.*axis);
      approach(mean.right_eye.*axis, next.right_eye.*axis);
    }
  }
  return mean;
}

}  // namespace

float Sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

std::vector<Detection> ReadDetections(std::span<const float> numbers,
                                      std::span<const float> logits) {
  static const std::vector<Point> anchors = Anchors();
  std::vector<Detection> candidates;
  for (size_t i = 0; i < anchors.size(); ++i) {
    const float score = Sigmoid(logits[i]);
    const Detection candidate =
        Decode(score, anchors[i], numbers.subspan(i * kNumbersPerAnchor));
    if (score >= kLeastScore && Area(candidate.box) > 0) {
      candidates.push_back(candidate);
    }
  }
  std::ranges::sort(candidates, std::ranges::greater(), &Detection::score);

  std::vector<Detection> detections;
  while (!candidates.empty()) {
    const auto is_the_best_face = [best =
                                       candidates[0].box](const Detection& d) {
      return IsSameFace(best, d.box);
    };
    std::vector<Detection> group = {candidates[0]};
    candidates.erase(candidates.begin());
    std::ranges::copy_if(candidates, std::back_inserter(group),
                         is_the_best_face);
    std::erase_if(candidates, is_the_best_face);
    detections.push_back(Merge(group));
  }
  return detections;
}

}  // namespace faces
