#ifndef WEEBILL_EXAMPLES_SEARCH_PASSAGES_H_
#define WEEBILL_EXAMPLES_SEARCH_PASSAGES_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer.h"

namespace search {

struct Passage {
  std::filesystem::path file;
  int64_t line;
  std::string text;
  std::vector<int64_t> ids;  // With the markers at both ends.
};

// Cuts a text into paragraphs. Short ones are joined to the next, and long ones
// are cut between lines or words.
std::vector<Passage> CutIntoPassages(std::string_view text,
                                     const Tokenizer& tokenizer);

// Those of all text files in a folder and below it, hidden ones aside. Says on
// standard error which other files it skips.
std::vector<Passage> ReadPassages(const std::filesystem::path& folder,
                                  const Tokenizer& tokenizer);

// One line that is safe to show on a terminal.
std::string OnOneLine(std::string_view text);

}  // namespace search

#endif  // WEEBILL_EXAMPLES_SEARCH_PASSAGES_H_
