#ifndef WEEBILL_OPS_REFERENCE_DETECTION_SUPPRESSION_H_
#define WEEBILL_OPS_REFERENCE_DETECTION_SUPPRESSION_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ops/reference/indexing/ranking.h"
#include "ops/reference/watch.h"

namespace weebill::ops::reference {

struct SuppressionRule {
  int64_t max_boxes;
  float score_threshold;
  float overlap_threshold;  // Of intersection over union.
  // Whether a box stays when its score or overlap just equals the threshold.
  bool stays_at_threshold;
  // If positive, a smaller overlap lowers a score, by a Gaussian this wide.
  float sigma = 0;
};

// Chooses boxes, best first, passing over those that overlap a chosen one. Of
// equal scores the earlier comes first, and NaN is never chosen.
class Suppressor {
 public:
  static size_t ScratchBytes(int64_t count) {
    return count * (sizeof(Ranked) + 2 * sizeof(int64_t) + sizeof(float));
  }

  // A box is two opposite corners: y, x, y, x.
  Suppressor(const float* boxes, int64_t count, void* scratch, Watch& watch);

  // For the caller to fill. `Choose` may lower them.
  float* scores() const { return scores_; }

  // Returns indices, which last until the next call. There are none if the
  // watch has stopped it.
  std::span<const int64_t> Choose(const SuppressionRule& rule);

 private:
  const float* boxes_;
  int64_t count_;
  Watch& watch_;
  Ranked* heap_;
  int64_t* chosen_;
  int64_t* compared_;  // For each box, how many chosen ones it has met.
  float* scores_;
};

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_DETECTION_SUPPRESSION_H_
