#include "tokenizer.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace search {
namespace {

constexpr size_t kLongestWord = 100;
constexpr UChar32 kReplacementCharacter = 0xFFFD;

bool IsIgnored(UChar32 letter) {
  if (letter == '\t' || letter == '\n' || letter == '\r') return false;
  constexpr uint32_t kIgnored =
      U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK | U_GC_MN_MASK;
  return letter == kReplacementCharacter ||
         (U_GET_GC_MASK(letter) & kIgnored) != 0;
}

// Punctuation and Chinese characters are each a word of their own.
bool StandsAlone(UChar32 letter) {
  if (letter < 128) return std::ispunct(letter) != 0;
  constexpr std::pair<UChar32, UChar32> kIdeographs[] = {
      {0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
      {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
      {0x2F800, 0x2FA1F}};
  return u_ispunct(letter) ||
         std::ranges::any_of(kIdeographs, [&](const auto& range) {
           return letter >= range.first && letter <= range.second;
         });
}

// Calls `visit(letter, offset)` with letters in lower case, without accents.
template <typename Visit>
void ForEachPlainLetter(std::string_view text, Visit visit) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* decomposer = icu::Normalizer2::getNFDInstance(status);
  const std::span bytes(text);
  const icu::LocalUTextPointer letters(
      utext_openUTF8(nullptr, bytes.data(), std::ssize(bytes), &status));
  if (U_FAILURE(status)) throw std::runtime_error(u_errorName(status));
  icu::UnicodeString parts;
  for (;;) {
    const int64_t offset = utext_getNativeIndex(letters.getAlias());
    const UChar32 letter = utext_next32(letters.getAlias());
    if (letter == U_SENTINEL) return;
    if (!decomposer->getDecomposition(letter, parts)) parts = letter;
    for (int32_t i = 0; i < parts.length(); i = parts.moveIndex32(i, 1)) {
      const UChar32 part = parts.char32At(i);
      if (!IsIgnored(part)) visit(u_tolower(part), offset);
    }
  }
}

}  // namespace

Tokenizer::Tokenizer(const std::string& vocabulary) {
  std::istringstream lines(vocabulary);
  int64_t id = 0;
  for (std::string piece; std::getline(lines, piece);) ids_[piece] = id++;
  unknown_id_ = MarkerId("[UNK]");
  start_id_ = MarkerId("[CLS]");
  end_id_ = MarkerId("[SEP]");
}

int64_t Tokenizer::MarkerId(const std::string& marker) const {
  const auto found = ids_.find(marker);
  if (found == ids_.end()) {
    throw std::runtime_error("the vocabulary has no line " + marker);
  }
  return found->second;
}

std::vector<Token> Tokenizer::Encode(std::string_view text) const {
  std::vector<Token> tokens;
  Word word;
  ForEachPlainLetter(text, [&](UChar32 letter, size_t offset) {
    if (u_isUWhiteSpace(letter)) return AppendPieces(word, tokens);
    const bool alone = StandsAlone(letter);
    if (alone) AppendPieces(word, tokens);
    if (word.letters++ == 0) word.offset = offset;
    icu::UnicodeString(letter).toUTF8String(word.text);
    if (alone) AppendPieces(word, tokens);
  });
  AppendPieces(word, tokens);
  return tokens;
}

// Takes the longest piece each time. A word that cannot be finished is unknown.
void Tokenizer::AppendPieces(Word& word, std::vector<Token>& tokens) const {
  const size_t before = tokens.size();
  size_t begin = 0;
  size_t end = word.letters > kLongestWord ? 0 : word.text.size();
  while (begin < end) {
    const auto piece = ids_.find((begin > 0 ? "##" : "") +
                                 word.text.substr(begin, end - begin));
    if (piece == ids_.end()) {
      --end;
    } else {
      tokens.push_back({piece->second, word.offset});
      begin = std::exchange(end, word.text.size());
    }
  }
  if (begin < word.text.size()) {
    tokens.resize(before);
    tokens.push_back({unknown_id_, word.offset});
  }
  word = {};
}

}  // namespace search
