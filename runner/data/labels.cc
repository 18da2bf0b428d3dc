#include "runner/data/labels.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>

#include "runner/data/files.h"
#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

constexpr size_t kTopCount = 5;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string Trimmed(std::string_view line) {
  constexpr char kBlanks[] = " \t";
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return std::string(line.substr(0, line.find_last_not_of(kBlanks) + 1));
}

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
  const std::string bytes = ReadFile(path);
  if (bytes.find('\0') != std::string::npos) {
    throw Failure(Cat(path, " is UTF-16 or not text; save it as UTF-8"));
  }
  std::string_view text = bytes;
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  std::vector<std::string> labels;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    labels.push_back(Trimmed(text.substr(0, end)));
    text.remove_prefix(end);
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  if (labels.empty()) throw Failure(Cat(path, " has no labels"));
  return labels;
}

std::vector<Ranking> TopFive(const Array& output, const TensorInfo& info,
                             const std::vector<std::string>& labels) {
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
