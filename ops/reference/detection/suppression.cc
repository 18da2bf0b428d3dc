#include "ops/reference/detection/suppression.h"

#include <algorithm>
#include <cmath>

namespace weebill::ops::reference {
namespace {

float Area(const float* box) {
  return std::abs(box[2] - box[0]) * std::abs(box[3] - box[1]);
}

// The length that two boxes share along y (0) or x (1).
float Shared(const float* a, const float* b, int axis) {
  const auto [a_low, a_high] = std::minmax(a[axis], a[axis + 2]);
  const auto [b_low, b_high] = std::minmax(b[axis], b[axis + 2]);
  return std::max(std::min(a_high, b_high) - std::max(a_low, b_low), 0.0f);
}

float Overlap(const float* a, const float* b) {
  const float intersection = Shared(a, b, 0) * Shared(a, b, 1);
  if (!(intersection > 0)) return 0;
  return intersection / (Area(a) + Area(b) - intersection);
}

bool Passes(const SuppressionRule& rule, float score) {
  return rule.stays_at_threshold ? score >= rule.score_threshold
                                 : score > rule.score_threshold;
}

bool Suppresses(const SuppressionRule& rule, float overlap) {
  return rule.stays_at_threshold ? overlap > rule.overlap_threshold
                                 : overlap >= rule.overlap_threshold;
}

}  // namespace

Suppressor::Suppressor(const float* boxes, int64_t count, void* scratch,
                       Watch& watch)
    : boxes_(boxes),
      count_(count),
      watch_(watch),
      heap_(static_cast<Ranked*>(scratch)),
      chosen_(reinterpret_cast<int64_t*>(heap_ + count)),
      compared_(chosen_ + count),
      scores_(reinterpret_cast<float*>(compared_ + count)) {}

std::span<const int64_t> Suppressor::Choose(const SuppressionRule& rule) {
  const auto later = [](const Ranked& a, const Ranked& b) { return b < a; };
  Ranked* end = heap_;
  for (int64_t box = 0; box < count_; ++box) {
    if (Passes(rule, scores_[box])) *end++ = {RankKey(scores_[box]), box};
    compared_[box] = 0;
  }
  std::make_heap(heap_, end, later);
  int64_t chosen = 0;
  while (end != heap_ && chosen < rule.max_boxes) {
    if (watch_.MustStop(8 * chosen)) return {};
    std::pop_heap(heap_, end--, later);
    const int64_t box = end->index;
    float& score = scores_[box];
    const float before = score;
    bool stays = true;
    for (int64_t i = chosen - 1; i >= compared_[box] && stays; --i) {
      const float overlap = Overlap(boxes_ + 4 * box, boxes_ + 4 * chosen_[i]);
      if (rule.sigma > 0) {
        score *= std::exp(-0.5f / rule.sigma * overlap * overlap);
      }
      stays = !Suppresses(rule, overlap) && Passes(rule, score);
    }
    if (!stays) continue;
    if (score == before) {
      chosen_[chosen++] = box;
    } else {
      // With its lower score it waits for another turn.
      compared_[box] = chosen;
      *end++ = {RankKey(score), box};
      std::push_heap(heap_, end, later);
    }
  }
  return {chosen_, static_cast<size_t>(chosen)};
}

}  // namespace weebill::ops::reference
