#include "runner/text.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <iomanip>
#include <iostream>

namespace weebill::runner {
namespace {

// One long name should not push every other row's columns off the screen.
constexpr size_t kWidestColumn = 40;

// Control characters, line separators, and marks that reorder text.
bool SteersTerminal(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
         (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The bytes of the first character, or 0 if it must be escaped.
size_t PrintableLength(std::string_view text) {
  const uint8_t lead = text[0];
  const int length = std::countl_one(lead);
  if (length == 0) return SteersTerminal(lead) ? 0 : 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = (code << 6) | (next & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  const bool is_valid =
      code >= kSmallest[length - 2] && code <= 0x10ffff && !is_surrogate;
  return is_valid && !SteersTerminal(code) ? length : 0;
}

}  // namespace

std::string Printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string printable;
  while (!text.empty()) {
    const size_t length = PrintableLength(text);
    if (length == 0) {
      const uint8_t byte = text[0];
      printable += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
    printable += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return printable;
}

std::string Quoted(std::string_view name) {
  return "'" + Printable(name) + "'";
}

std::string Fixed(double value, int decimals) {
  return Cat(std::fixed, std::setprecision(decimals), value);
}

std::string BytesText(size_t bytes) {
  constexpr double kKibi = 1024;
  if (bytes < kKibi) return Cat(bytes, " B");
  if (bytes < kKibi * kKibi) return Fixed(bytes / kKibi, 1) + " KiB";
  return Fixed(bytes / kKibi / kKibi, 2) + " MiB";
}

std::string ShapeText(std::span<const int64_t> extents) {
  return "[" + Join(extents, std::identity()) + "]";
}

std::string TypeText(const TensorInfo& tensor) {
  const std::string extents = Join(tensor.shape, [](const Dimension& dim) {
    return dim.is_dynamic() ? "?" + Printable(dim.expression) : Cat(dim.size);
  });
  return Cat(ElementTypeName(tensor.type), " [", extents, "]");
}

std::string SizesText(const TensorInfo& tensor) {
  const auto size = [](const Dimension& dimension) { return dimension.size; };
  return tensor.shape.empty() ? "scalar" : Join(tensor.shape, size, "x");
}

std::string ShapesText(const InputShapes& shapes) {
  return Join(shapes, [](const auto& named) {
    return Quoted(named.first) + " " + named.second.ToString();
  });
}

void PrintLine(std::string_view line) { std::cout << Printable(line) << '\n'; }

std::vector<std::string> AlignedLines(const Table& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::clamp(row[i].size(), widths[i], kWidestColumn);
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      line.append(widths[i] - std::min(widths[i], row[i].size()) + 2, ' ');
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

void PrintTable(const Table& rows, int indent) {
  for (const std::string& line : AlignedLines(rows)) {
    PrintLine(std::string(indent, ' ') + line);
  }
}

void Note(std::string_view message) {
  // Later lines are indented, so that none can pass for a message of its own.
  std::istringstream lines{std::string(message)};
  const char* prefix = "weebill: ";
  for (std::string line; std::getline(lines, line); prefix = "  ") {
    std::cerr << prefix << Printable(line) << '\n';
  }
}

}  // namespace weebill::runner
