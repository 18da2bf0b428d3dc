#include "passages.h"

#include <algorithm>
#include <iostream>
#include <span>
#include <stdexcept>
#include <utility>

#include "text_file.h"

namespace search {
namespace {

namespace fs = std::filesystem;

// MiniLM was trained on samples of up to 128 tokens, two of them markers.
constexpr size_t kMostTokens = 126;
// Fewer, as in a heading, say too little alone.
constexpr size_t kFewestTokens = 16;

enum class Gap { kNone, kWord, kLine, kParagraph };

Gap GapBetween(const Token& a, const Token& b, std::string_view text) {
  if (a.offset == b.offset) return Gap::kNone;
  const auto lines =
      std::ranges::count(text.substr(a.offset, b.offset - a.offset), '\n');
  if (lines == 0) return Gap::kWord;
  return lines == 1 ? Gap::kLine : Gap::kParagraph;
}

// The first paragraph's end, or else the last of the widest gaps.
size_t FirstPassageLength(std::span<const Token> tokens,
                          std::string_view text) {
  Gap widest = Gap::kNone;
  size_t length = 0;
  for (size_t i = kFewestTokens; i <= kMostTokens && i < tokens.size(); ++i) {
    const Gap gap = GapBetween(tokens[i - 1], tokens[i], text);
    if (gap == Gap::kParagraph) return i;
    if (gap >= widest) length = i;
    widest = std::max(widest, gap);
  }
  return tokens.size() <= kMostTokens ? tokens.size() : length;
}

std::vector<fs::path> VisibleFiles(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::skip_permission_denied);
       entry != fs::end(entry); ++entry) {
    std::error_code broken_link;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(broken_link)) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<Passage> CutIntoPassages(std::string_view text,
                                     const Tokenizer& tokenizer) {
  const std::vector<Token> tokens = tokenizer.Encode(text);
  std::vector<Passage> passages;
  int64_t line = 1;
  size_t counted = 0;
  for (std::span<const Token> rest = tokens; !rest.empty();) {
    const size_t length = FirstPassageLength(rest, text);
    const size_t begin = rest[0].offset;
    const size_t end = length < rest.size() ? rest[length].offset : text.size();
    line += std::ranges::count(text.substr(counted, begin - counted), '\n');
    counted = begin;
    Passage passage = {.line = line,
                       .text = std::string(text.substr(begin, end - begin)),
                       .ids = {tokenizer.start_id()}};
    for (const Token& token : rest.first(length))
      passage.ids.push_back(token.id);
    passage.ids.push_back(tokenizer.end_id());
    passages.push_back(std::move(passage));
    rest = rest.subspan(length);
  }
  return passages;
}

std::vector<Passage> ReadPassages(const fs::path& folder,
                                  const Tokenizer& tokenizer) {
  std::vector<Passage> passages;
  for (const fs::path& file : VisibleFiles(folder)) {
    try {
      for (Passage& passage : CutIntoPassages(ReadText(file), tokenizer)) {
        passage.file = file;
        passages.push_back(std::move(passage));
      }
    } catch (const std::runtime_error& error) {
      std::cerr << "skipped: " << OnOneLine(error.what()) << "\n";
    }
  }
  return passages;
}

std::string OnOneLine(std::string_view text) {
  std::string line;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // In UTF-8, the second block of control codes is C2 80 to C2 9F.
    const bool wide_control = byte == 0xC2 && i + 1 < text.size() &&
                              static_cast<unsigned char>(text[i + 1]) < 0xA0;
    if (wide_control) ++i;
    if (byte > ' ' && byte != 0x7F && !wide_control) {
      line += text[i];
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace search
