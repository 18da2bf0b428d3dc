#ifndef WEEBILL_FORMATS_DOC_TEXT_H_
#define WEEBILL_FORMATS_DOC_TEXT_H_

#include <string_view>

namespace weebill::formats {

// Text in the tables of lowerings that only docs/operators.md shows. The
// library that goes into an app is built without it.
class DocText {
 public:
#ifdef WEEBILL_WITHOUT_DOC_TEXT
  constexpr DocText(const char* /*text*/ = "") {}
  static std::string_view view() { return {}; }
#else
  constexpr DocText(const char* text = "") : text_(text) {}
  std::string_view view() const { return text_; }

 private:
  const char* text_;
#endif
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_DOC_TEXT_H_
