#ifndef WEEBILL_EXAMPLES_SEARCH_TOKENIZER_H_
#define WEEBILL_EXAMPLES_SEARCH_TOKENIZER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace search {

struct Token {
  int64_t id;
  size_t offset;  // Where its word starts in the text.
};

// BERT's uncased WordPiece. Text that looks like "[SEP]" is only text.
class Tokenizer {
 public:
  // The vocabulary has a piece on each line. Throws if it lacks the markers.
  explicit Tokenizer(const std::string& vocabulary);

  // Takes UTF-8, and skips bytes that are not.
  std::vector<Token> Encode(std::string_view text) const;

  // The markers that go around each sample.
  int64_t start_id() const { return start_id_; }
  int64_t end_id() const { return end_id_; }

 private:
  struct Word {
    std::string text;
    size_t letters = 0;
    size_t offset = 0;
  };

  int64_t MarkerId(const std::string& marker) const;
  // Leaves the word empty.
  void AppendPieces(Word& word, std::vector<Token>& tokens) const;

  std::unordered_map<std::string, int64_t> ids_;
  int64_t unknown_id_;
  int64_t start_id_;
  int64_t end_id_;
};

}  // namespace search

#endif  // WEEBILL_EXAMPLES_SEARCH_TOKENIZER_H_
