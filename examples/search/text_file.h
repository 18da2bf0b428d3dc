#ifndef WEEBILL_EXAMPLES_SEARCH_TEXT_FILE_H_
#define WEEBILL_EXAMPLES_SEARCH_TEXT_FILE_H_

#include <filesystem>
#include <string>

namespace search {

// The text as UTF-8, with "\n" between lines. The file is UTF-8, unless a byte
// order mark says otherwise. Throws if it cannot be read, or is not such text.
std::string ReadText(const std::filesystem::path& path);

}  // namespace search

#endif  // WEEBILL_EXAMPLES_SEARCH_TEXT_FILE_H_
