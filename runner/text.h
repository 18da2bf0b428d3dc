#ifndef WEEBILL_RUNNER_TEXT_H_
#define WEEBILL_RUNNER_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "weebill/executor.h"

namespace weebill::runner {

template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// Joins what `describe` makes of each item.
template <typename Items, typename Describe>
std::string Join(const Items& items, Describe describe,
                 std::string_view separator = ", ") {
  std::ostringstream text;
  std::string_view before;
  for (const auto& item : items) {
    text << before << describe(item);
    before = separator;
  }
  return text.str();
}

// Writes as \xNN each byte that is not UTF-8, or could steer a terminal.
std::string Printable(std::string_view text);
// Printable, and in quotes.
std::string Quoted(std::string_view name);

std::string Fixed(double value, int decimals);
// Such as "5.7 MiB".
std::string BytesText(size_t bytes);
// Such as "[1, 224, 224, 3]".
std::string ShapeText(std::span<const int64_t> extents);
// Such as "float32 [1, ?(h+1)/2]", where "?" marks a dynamic dimension.
std::string TypeText(const TensorInfo& tensor);

// Such as "1x224x224x3".
std::string SizesText(const TensorInfo& tensor);
// Such as "'image' [1, 28, 28, 1]".
std::string ShapesText(const InputShapes& shapes);

using Table = std::vector<std::vector<std::string>>;

// A line for each row, with the columns lined up.
std::vector<std::string> AlignedLines(const Table& rows);

// These escape what they print. Results go to standard output, and notes to
// standard error.
void PrintLine(std::string_view line = "");
void PrintTable(const Table& rows, int indent);
void Note(std::string_view message);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_TEXT_H_
