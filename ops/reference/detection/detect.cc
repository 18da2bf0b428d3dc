#include "ops/reference/detection/detect.h"

#include <algorithm>
#include <cmath>

#include "ops/reference/detection/suppression.h"

namespace weebill::ops::reference {
namespace {

// Entries for ranking the classes of one box, or the boxes of all classes.
int64_t RankingRoom(const schema::DetectT& attrs, int64_t anchors) {
  if (!attrs.per_class) return attrs.classes;
  return std::min<int64_t>(attrs.max_detections, anchors * attrs.classes) +
         anchors;
}

// The work on one image of the batch.
class Detector {
 public:
  Detector(const schema::DetectT& attrs, std::span<const Tensor* const> inputs,
           std::span<const Tensor* const> outputs, int64_t image, void* scratch,
           Watch& watch)
      : attrs_(attrs),
        codes_(*inputs[0]),
        class_scores_(*inputs[1]),
        anchors_(*inputs[2]),
        outputs_(outputs),
        image_(image),
        watch_(watch),
        count_(anchors_.shape[0]),
        ranking_(static_cast<Ranked*>(scratch)),
        boxes_(reinterpret_cast<float*>(ranking_ + RankingRoom(attrs, count_))),
        suppressor_(boxes_, count_, boxes_ + 4 * count_, watch) {}

  // Returns the number of detections.
  int64_t Run() {
    DecodeBoxes();
    return attrs_.per_class ? ChooseInEachClass() : ChooseByBestClass();
  }

 private:
  // A code moves its anchor's centre, and scales its size by an exponential.
  void DecodeBoxes() {
    const double shifts[] = {attrs_.y_scale, attrs_.x_scale};
    const double growths[] = {attrs_.height_scale, attrs_.width_scale};
    for (int64_t box = 0; box < count_; ++box) {
      const float* code =
          codes_.as<float>() + (image_ * count_ + box) * codes_.shape[2];
      const float* anchor = anchors_.as<float>() + 4 * box;
      for (int axis = 0; axis < 2; ++axis) {
        const float size = anchor[axis + 2];
        const float centre = code[axis] / shifts[axis] * size + anchor[axis];
        const float half = std::exp(code[axis + 2] / growths[axis]) * size / 2;
        boxes_[4 * box + axis] = centre - half;
        boxes_[4 * box + axis + 2] = centre + half;
      }
    }
  }

  // Where a box's scores start, past any for the background.
  int64_t FirstScore(int64_t box) const {
    return (image_ * count_ + box + 1) * class_scores_.shape[2] -
           attrs_.classes;
  }

  float Score(int64_t box, int64_t label) const {
    return class_scores_.as<float>()[FirstScore(box) + label];
  }

  std::span<const int64_t> Suppress(int64_t max_boxes) {
    return suppressor_.Choose(
        {max_boxes, attrs_.score_threshold, attrs_.overlap_threshold, true});
  }

  void Report(int64_t slot, int64_t box, int64_t label) const {
    slot += image_ * outputs_[0]->shape[1];
    std::copy_n(boxes_ + 4 * box, 4, outputs_[0]->as<float>() + 4 * slot);
    outputs_[1]->as<float>()[slot] = label;
    outputs_[2]->as<float>()[slot] = Score(box, label);
  }

  int64_t ChooseByBestClass() {
    for (int64_t box = 0; box < count_; ++box) {
      const float* row = class_scores_.as<float>() + FirstScore(box);
      // Two maxima at a time, since each waits for the one before.
      float even = -std::numeric_limits<float>::infinity();
      float odd = std::max(even, row[attrs_.classes - 1]);
      for (int64_t label = 0; label + 1 < attrs_.classes; label += 2) {
        even = std::max(even, row[label]);
        odd = std::max(odd, row[label + 1]);
      }
      suppressor_.scores()[box] = std::max(even, odd);
    }
    const int labels = std::min(attrs_.classes_per_detection, attrs_.classes);
    int64_t found = 0;
    for (const int64_t box : Suppress(attrs_.max_detections)) {
      SelectTop(class_scores_, FirstScore(box), attrs_.classes, labels,
                ranking_);
      for (int i = 0; i < labels; ++i) {
        Report(found * attrs_.classes_per_detection + i, box,
               ranking_[i].index);
      }
      ++found;
    }
    return found;
  }

  int64_t ChooseInEachClass() {
    const int most =
        std::min(attrs_.detections_per_class, attrs_.max_detections);
    int64_t found = 0;
    for (int64_t label = 0; label < attrs_.classes && count_ > 0; ++label) {
      for (int64_t box = 0; box < count_; ++box) {
        suppressor_.scores()[box] = Score(box, label);
      }
      for (const int64_t box : Suppress(most)) {
        ranking_[found++] = {RankKey(suppressor_.scores()[box]),
                             label * count_ + box};
      }
      if (watch_.MustStop(16 * found)) return 0;
      std::sort(ranking_, ranking_ + found);
      found = std::min<int64_t>(found, attrs_.max_detections);
    }
    for (int64_t i = 0; i < found; ++i) {
      Report(i, ranking_[i].index % count_, ranking_[i].index / count_);
    }
    return found;
  }

  const schema::DetectT& attrs_;
  const Tensor& codes_;
  const Tensor& class_scores_;
  const Tensor& anchors_;
  std::span<const Tensor* const> outputs_;
  int64_t image_;
  Watch& watch_;
  int64_t count_;  // Of boxes.
  // These lie in scratch, in this order.
  Ranked* ranking_;
  float* boxes_;
  Suppressor suppressor_;
};

}  // namespace

size_t DetectScratchBytes(const schema::DetectT& attrs, int64_t anchors) {
  return RankingRoom(attrs, anchors) * sizeof(Ranked) +
         Suppressor::ScratchBytes(anchors) + 4 * anchors * sizeof(float);
}

void Detect(const schema::DetectT& attrs, std::span<const Tensor* const> inputs,
            std::span<const Tensor* const> outputs, void* scratch,
            Watch watch) {
  for (const Tensor* output : outputs) {
    std::fill_n(output->as<float>(), output->size(), 0.0f);
  }
  for (int64_t image = 0; image < inputs[0]->shape[0]; ++image) {
    outputs[3]->as<float>()[image] =
        Detector(attrs, inputs, outputs, image, scratch, watch).Run();
  }
}

}  // namespace weebill::ops::reference
