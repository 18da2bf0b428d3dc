#include "runner/data/labels.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "runner/data/files.h"
#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

constexpr size_t kTopCount = 5;

size_t ClassCount(const Array& output, const TensorInfo& info) {
  size_t count = 1;
  for (const int64_t extent :
       std::span(output.extents()).last(info.shape.size())) {
    if (extent != 1) count = extent;
  }
  return count;
}

Ranking Rank(const Array& output, size_t first, const TensorInfo& info,
             std::span<const std::string> labels) {
  // Sorted by this, ties go to the lower index and NaN comes last.
  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < labels.size(); ++i) {
    const double score = Dequantized(output, first + i, info);
    order.emplace_back(std::isnan(score) ? INFINITY : -score, i);
  }
  const size_t count = std::min(kTopCount, order.size());
  std::partial_sort(order.begin(), order.begin() + count, order.end());
  Ranking ranking;
  for (const auto& [key, i] : std::span(order).first(count)) {
    ranking.push_back({static_cast<int64_t>(i), labels[i],
                       Dequantized(output, first + i, info)});
  }
  return ranking;
}

}  // namespace

std::vector<std::string> ReadLabels(const std::string& path) {
  std::vector<std::string> labels = ReadLines(path);
  if (labels.empty()) throw Failure(Cat(path, " has no labels"));
  return labels;
}

std::vector<Ranking> TopFive(const Array& output, const TensorInfo& info,
                             const std::vector<std::string>& labels) {
  if (labels.empty()) return {};
  const size_t classes = ClassCount(output, info);
  // ImageNet's list comes with a class 0 that only some models have.
  const bool has_spare = labels.size() == classes + 1 &&
                         (labels[0] == "background" || labels[0] == "dummy");
  if (labels.size() != classes && !has_spare) return {};
  std::vector<Ranking> rankings;
  for (size_t first = 0; first < output.size(); first += classes) {
    rankings.push_back(
        Rank(output, first, info, std::span(labels).last(classes)));
  }
  return rankings;
}

}  // namespace weebill::runner
